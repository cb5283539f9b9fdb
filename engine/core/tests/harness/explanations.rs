use planproof::explain::{Cause, differences};
use planproof::{Diagnostic, Type, Value};

use crate::toy::{Toy, thing, with};

fn failure(toy: Toy, body: &str) -> String {
    toy.harness().try_apply(thing(body)).unwrap_err().to_string()
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in\n{text}"));
}

fn strings<const N: usize>(items: [&str; N]) -> Value {
    Value::list(Type::String, items.map(Value::from))
}

#[test]
fn a_violation_shows_the_line_both_values_the_call_and_the_cause() {
    let expected = r#"error: Provider produced inconsistent result after apply
 --> main.tf:2:3
  |
2 |   name = "value"
  |   ^^^^ .name: was cty.StringVal("value"), but now cty.StringVal("VALUE")
  |
  = note: `create` returned it for toy_thing.a.name
  = note: .name: "value" became "VALUE"; the two differ only in letter case
  = help: keep the configured spelling, or give the attribute semantic equality (`CaseInsensitive`)"#;
    assert_eq!(failure(Toy::new().on("create", |it| with(&it, "name", "VALUE")), r#"name = "value""#), expected);
}

#[test]
fn a_reordered_list_is_seen_as_a_whole() {
    let text =
        failure(Toy::new().on("create", |it| with(&it, "labels", strings(["a", "b"]))), r#"labels = ["b", "a"]"#);
    assert_says(&text, &[".labels[0]: was", "same elements in a different order", "declare the attribute as a set"]);
}

#[test]
fn a_set_names_its_nearest_element_and_the_field() {
    let drop_port = |it: Value| {
        let rules = it.get("rule").unwrap().map_children(|_, rule| match rule.get("key") == Some(&"b".into()) {
            true => with(rule, "port", Value::null(Type::Number)),
            false => rule.clone(),
        });
        with(&it, "rule", rules)
    };
    let text = failure(
        Toy::new().on("create", drop_port),
        "rule {\nkey = \"a\"\nport = 1\n}\nrule {\nkey = \"b\"\nport = 2\n}",
    );
    assert_says(
        &text,
        &[
            "does not correlate",
            r#"the nearest element is { key = "b", port = null }"#,
            ".rule[...].port: 2 became null",
        ],
    );
}

#[test]
fn a_default_needs_a_computed_attribute() {
    let default = |it: Value| with(&it, "zone", "east");
    assert_says(
        &failure(Toy::new().on("plan", default), ""),
        &["invalid plan", "for a non-computed attribute", "both optional and computed"],
    );
    assert_says(
        &failure(Toy::new().on("create", default), ""),
        &["was null, but now", "server default", "optional and computed"],
    );
}

#[test]
fn a_plan_that_is_not_empty_is_explained() {
    let text =
        failure(Toy::new().on("read", |it| with(&it, "name", r#"{"a":2,"b":1}"#)), r#"name = "{\"b\": 1, \"a\": 2}""#);
    assert_says(
        &text,
        &[
            "The plan after apply is not empty",
            "main.tf:2:",
            "will be updated in-place: .name is",
            "`read` changed it",
            "equivalent JSON",
        ],
    );
    let gone = failure(Toy::new().on("read", |it| Value::null(it.ty().clone())), "");
    assert_says(&gone, &["will be created", "`read` reported the object gone"]);
}

#[test]
fn control_characters_stay_text() {
    let toy = Toy::new().try_on("create", |_| Err(Diagnostic::error("Bad \x1b[31m", "bell \x07")));
    let text = failure(toy, "name = \"\u{202e}\" # \x1b[2J");
    assert_says(&text, &["Bad \\u{1b}[31m", "bell \\u{7}"]);
    assert!(!text.contains(['\x1b', '\x07', '\u{202e}']), "{text:?}");
}

#[test]
fn each_cause_is_recognised() {
    let number = |text: &str| Value::from(text.parse::<planproof::model::Number>().unwrap());
    let cases: [(Value, Value, Option<Cause>); 12] = [
        ("Straße".into(), "STRASSE".into(), Some(Cause::LetterCase)),
        ("a b\n".into(), "a b".into(), Some(Cause::WhiteSpace)),
        ("[1, 2.0]".into(), "[1,2]".into(), Some(Cause::EquivalentJson)),
        ("2020-01-01T01:00:00+01:00".into(), "2020-01-01T00:00:00Z".into(), Some(Cause::EquivalentTime)),
        ("hunter2".into(), "*******".into(), Some(Cause::Masked)),
        (number("0.1"), number("0.10000000149"), Some(Cause::Rounding)),
        (strings(["a", "a", "b"]), strings(["a", "b"]), Some(Cause::Repeats)),
        (strings([]), Value::default(), Some(Cause::NullVersusEmpty)),
        (Value::default(), 0.into(), Some(Cause::NullVersusEmpty)),
        ("a".into(), Value::default(), Some(Cause::Dropped)),
        ("a".into(), "b".into(), None),
        (1.into(), 2.into(), None),
    ];
    for (expected, actual, cause) in cases {
        assert_eq!(differences(&expected, &actual)[0].cause, cause, "{expected} and {actual}");
    }
}

#[test]
fn an_update_that_the_api_ignores_is_not_taken_for_a_default() {
    let toy = Toy::new();
    let mut tf = toy.harness();
    tf.apply(thing(r#"name = "old""#));
    tf.set_provider("toy", toy.on("read", |it| with(&it, "name", "old")).factory());
    let text = tf.try_apply(thing("")).unwrap_err().to_string();
    assert!(text.contains("still finds the value from before the update") && !text.contains("default"), "{text}");
}
