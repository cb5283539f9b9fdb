use planproof::{Diagnostic, Step};

use crate::toy::{Toy, text, thing, with};

const SECRET: &str = "hunter2";

#[track_caller]
fn assert_hidden(shown: impl ToString, still_says: &str) {
    let shown = shown.to_string();
    assert!(!shown.to_lowercase().contains(SECRET) && shown.contains(still_says), "{shown}");
}

#[test]
fn a_violation_names_the_path_and_hides_the_values() {
    let toy = Toy::new().on("create", |it| with(&it, "pin", "HUNTER2"));
    let failure = toy.harness().try_apply(thing(r#"pin = "hunter2""#)).unwrap_err();
    assert_hidden(&failure, ".pin: inconsistent values for sensitive attribute");
    assert_hidden(&failure, "2 |   pin = (sensitive value)");
    assert_hidden(format!("{:?}", failure.diagnostics()), "letter case");
}

#[test]
fn a_value_that_only_the_configuration_calls_sensitive_is_hidden() {
    let config = format!("variable \"v\" {{ sensitive = true }}\n{}", thing(r#"name = "${var.v}!""#));
    for call in ["plan", "create", "read"] {
        let toy = Toy::new().on(call, |it| with(&it, "name", text(&it, "name").to_uppercase()));
        let failure = toy.harness().destroy_on_drop(false).try_apply(Step::hcl(&config).var("v", SECRET)).unwrap_err();
        assert_hidden(&failure, ".name");
        assert_hidden(failure.trace(), "name = (sensitive value)");
    }
}

#[test]
fn quoted_source_never_spells_a_secret() {
    let mistakes = [
        thing(r#"pin = ["hunter2"]"#),
        thing(r#"nonce = "hunter2${var.nope}""#),
        thing("pin = <<EOT\nhunter2 ${local.nope}\nEOT"),
        thing(r#"name = "${sensitive("hunter2")}${nope.x}""#),
        thing(r#"password = "hunter2" oops"#),
        "variable \"v\" {\n  type = number\n  default = \"hunter2\"\n  sensitive = true\n}".into(),
    ];
    for config in mistakes {
        assert_hidden(Toy::new().harness().try_apply(config).unwrap_err(), "(sensitive value)");
    }
    let json = Step::files([("main.tf.json", r#"{"resource": {"toy_thing": {"a": {"pin": "hunter2", "nope": 1}}}}"#)]);
    assert_hidden(Toy::new().harness().try_apply(json).unwrap_err(), r#""nope": 1"#);
}

#[test]
fn a_providers_own_message_is_scrubbed() {
    let toy =
        Toy::new().try_on("create", |it| Err(Diagnostic::error("Refused", format!("bad pin {}", text(&it, "pin")))));
    let failure = toy.harness().try_apply(thing(r#"pin = "hunter2""#)).unwrap_err();
    assert_hidden(&failure, "bad pin (sensitive value)");
    assert_hidden(failure.trace(), "Refused");
}

#[test]
fn plans_traces_and_mismatches_hide_secrets() {
    let mut tf = Toy::new().harness();
    let plan = tf.plan(thing("pin = \"hunter2\"\nnonce = \"hunter2-once\"")).expect_sensitive("toy_thing.a.pin");
    assert_hidden(&plan, "+ pin = (sensitive value)");
    let applied = plan.apply().expect_not_stored("hunter2-once").expect_value("toy_thing.a.pin", SECRET);
    assert_hidden(applied.trace(), "nonce = (sensitive value)");
    assert_hidden(applied.try_expect_value("toy_thing.a.pin", "hunter22").unwrap_err(), "toy_thing.a.pin");
    assert_hidden(format!("{tf:?}"), "toy_thing");
    let output = planproof::Harness::new().apply("output \"o\" {\nvalue = \"hunter2\"\nsensitive = true\n}");
    assert_hidden(format!("{:?}", output.state()), "output.o");
    assert!(applied.try_expect_not_stored(SECRET).is_err());
}
