use planproof::{Action, Harness, Match, Mismatch};

use crate::toy::{Toy, thing};

#[track_caller]
fn assert_mismatch<T: std::fmt::Debug>(result: Result<T, Mismatch>, says: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(says), "{message}");
}

#[test]
fn plan_checks_say_what_they_found() {
    let plan = Toy::new()
        .harness()
        .plan(thing(r#"name = "n""#))
        .expect_action("toy_thing.a", Action::Create)
        .expect_non_empty();
    assert_mismatch(
        plan.try_expect_update("toy_thing.a"),
        "expected toy_thing.a to be updated in place, but it will be created",
    );
    assert_mismatch(plan.try_expect_create("toy_thing.b"), "toy_thing.b is not in the plan, which has: toy_thing.a");
    assert_mismatch(plan.try_expect_known("toy_thing.a.id"), "it is (known after apply)");
    assert_mismatch(plan.try_expect_unknown("toy_thing.a.name"), r#"but it is "n""#);
    assert_mismatch(plan.try_expect_value("toy_thing.a.id", Match::not_null()), "known after apply");
    assert_mismatch(plan.try_expect_value("toy_thing.a.nome", Match::null()), "there is no toy_thing.a.nome");
    assert_mismatch(plan.try_expect_sensitive("toy_thing.a.name"), "to be sensitive");
    assert_mismatch(plan.try_expect_empty(), "toy_thing.a will be created");
    assert_mismatch(plan.try_expect_deferred("toy_thing.a"), "deferred are: none");
    assert_mismatch(plan.try_expect_invocations(["action.x.y"]), "but it invokes none");
    assert_mismatch(plan.try_expect_warning("old"), "there is none");
}

#[test]
fn a_slip_in_an_address_does_not_pass_for_absence() {
    let applied = Toy::new().harness().apply(thing("count = 1"));
    assert_mismatch(applied.try_expect_absent("toy_thing.a"), "the state has toy_thing.a[0]");
    assert_mismatch(applied.try_expect_absent("toy_thng.a[0]"), r#"Did you mean "toy_thing"?"#);
    assert_mismatch(applied.try_expect_value("toy_thing.a[0].nam", "x"), r#"Did you mean "name"?"#);
    applied.expect_absent("toy_thing.a[1]");
}

#[test]
fn a_module_call_can_silence_the_deprecations_inside_it() {
    let output = |why| format!("output \"old\" {{\n value = 1\n deprecated = \"{why}\"\n}}\n");
    let call = |name, more| {
        format!(
            "module \"m\" {{\n source = \"./{name}\"\n {more}\n}}\nresource \"terraform_data\" \"a\" {{ input = module.m.old }}\n"
        )
    };
    let warnings = |more| {
        let files = [
            ("main.tf", call("a", more)),
            ("a/main.tf", call("b", "") + &output("outer")),
            ("a/b/main.tf", output("inner")),
        ];
        let outcome = Harness::new().validate(planproof::Step::files(files));
        outcome.diagnostics().iter().map(|warning| warning.detail.clone()).collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(warnings(""), ["inner".into(), "outer".into()].into());
    assert_eq!(warnings("ignore_nested_deprecations = true"), ["outer".into()].into());
}

#[test]
fn state_checks_say_what_they_found() {
    let applied = Toy::new().harness().apply(thing("") + r#"output "id" { value = toy_thing.a.id }"#);
    applied
        .expect_same("output.id", "toy_thing.a.id")
        .expect_identity("toy_thing.a", Match::object([("id", "thing-1")]));
    assert_mismatch(applied.try_expect_value("output.id", "x"), r#"output.id: expected "x", but it is "thing-1""#);
    assert_mismatch(applied.try_expect_absent("toy_thing.a"), "the state has it");
    assert_mismatch(applied.try_expect_absent("toy thing"), "is not an address");
    assert_mismatch(applied.try_expect_exists("output.url"), "there is: toy_thing.a, output.id");
    assert_mismatch(applied.try_expect_tainted("toy_thing.a"), "to be tainted");
    assert_mismatch(applied.try_expect_progress("action.x.y", ["done"]), "did not run");
    assert_mismatch(applied.try_expect_found("list.x.y", Match::size(0)), "the query has no block");
}

#[test]
fn error_checks_show_the_errors() {
    let failure =
        Toy::new().harness().try_apply(thing("nope = 1")).unwrap_err().expect_error_matching("(?i)^unsupported arg");
    assert_mismatch(failure.try_expect_error("Missing"), "error: Unsupported argument");
}

#[test]
fn matchers_accept_and_refuse() {
    let value = Harness::new()
        .apply(r#"output "v" { value = { list = ["ab", "b"], set = toset(["ab", "b"]), half = 0.5, none = null } }"#)
        .value("output.v");
    let cases: [(&str, Match, bool); 15] = [
        ("list", ["ab", "b"].into(), true),
        ("list", ["b", "ab"].into(), false),
        ("set", ["b", "ab"].into(), true),
        ("set", ["b"].into(), false),
        ("set", Match::contains([Match::regex("b"), "ab".into()]), true),
        ("set", Match::contains(["b", "b"]), false),
        ("list", Match::at(1, "b"), true),
        ("list", Match::at(2, "b"), false),
        ("list", Match::size(2), true),
        ("half", 0.5.into(), true),
        ("half", "0.5".into(), false),
        ("half", Match::size(0), false),
        ("none", Match::null(), true),
        ("none", Match::not_null(), false),
        ("list", Match::at(0, Match::regex("(")), false),
    ];
    for (name, matcher, holds) in cases {
        assert_eq!(matcher.matches(value.get(name).unwrap()), holds, "{name} against {matcher}");
    }
    assert!(Match::having([("half", 0.5)]).matches(&value) && !Match::object([("half", 0.5)]).matches(&value));
}
