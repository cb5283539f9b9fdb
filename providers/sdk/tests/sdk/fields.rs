use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use planproof_sdk::*;

use crate::echo::{harness, r, rewriting};

#[derive(Model)]
struct Everything {
    text: String,
    flag: Option<bool>,
    whole: Option<i64>,
    port: Option<u16>,
    bytes: Option<u64>,
    fraction: Option<f64>,
    exact: Option<Number>,
    any: Value,
    list: Option<Vec<Option<String>>>,
    set: Option<BTreeSet<i64>>,
    map: Option<BTreeMap<String, Vec<bool>>>,
    #[attr(rename = "type")]
    nested: Option<Pair>,
    #[attr(object)]
    plain: Option<Pair>,
    by_key: Option<BTreeMap<String, Pair>>,
    #[attr(block)]
    rule: Set<Pair>,
    #[attr(block)]
    timeouts: Timeouts,
}

#[derive(Model)]
struct Pair {
    key: String,
    value: Option<i64>,
}

#[test]
fn every_kind_of_field_comes_back_as_it_went() {
    let mut tf = harness::<Everything>();
    tf.apply(r("text = \"\"")).expect_value("x_r.a.text", "");
    tf.apply(r(r#"
        text = "é"
        flag = false
        whole = -9223372036854775808
        port = 65535
        bytes = 18446744073709551615
        fraction = 0.1234567890123456789012345
        exact = 1e100
        any = { a = [1, "b"] }
        list = ["a", null]
        set = [2, 1]
        map = { "a b" = [true], c = [] }
        type = { key = "k" }
        plain = { key = "k", value = null }
        by_key = { a = { key = "k", value = 1 } }
        rule { key = "b" }
        rule { key = "a" }
        timeouts { create = "1h30m" }
    "#))
        .expect_value("x_r.a.set", [1, 2])
        .expect_value("x_r.a.by_key[\"a\"].value", 1)
        .expect_value("x_r.a.timeouts.create", "1h30m");
}

#[test]
fn a_value_that_its_field_cannot_hold_is_refused_by_validation() {
    for (body, error) in [
        ("whole = 1.5", "Value 1.5 is not an integer"),
        ("whole = 9223372036854775808", "cannot be represented as a 64-bit integer"),
        ("port = -1", "cannot be represented as an unsigned 16-bit integer"),
        ("bytes = 18446744073709551616", "cannot be represented as an unsigned 64-bit integer"),
        ("fraction = 1e400", "cannot be represented as a 64-bit floating point"),
        ("set = [1, null]", "Null Value Not Allowed"),
        ("map = { a = [null] }", "map[\"a\"][0] cannot be null"),
        ("plain = { key = null, value = 1 }", "plain.key cannot be null"),
        ("type = { key = null }", "Must set a configuration value for the type.key attribute"),
        ("by_key = { a = null }", "by_key[\"a\"] cannot be null"),
        ("timeouts { read = \"1 day\" }", "Invalid Attribute Value Time Duration"),
    ] {
        let failure = harness::<Everything>().try_validate(r(&format!("text = \"\"\n{body}"))).expect_err(body);
        failure.expect_error(error);
    }
}

#[test]
fn timeouts_are_read_as_go_reads_durations() {
    let read = |text: &str| {
        let block = Value::object([("create", Value::from(text))]);
        Timeouts::from_value(&block).ok().and_then(|timeouts| timeouts.create())
    };
    for (text, millis) in [("0", 0), ("1.5s", 1500), (".5s", 500), ("30m1h", 5_400_000), ("+2000µs", 2), ("-1h", 0)] {
        assert_eq!(read(text), Some(Duration::from_millis(millis)), "{text}");
    }
    for text in ["", "1", "s", "1d", "1h 30m", "1.2.3s", "3000000h"] {
        assert_eq!(read(text), None, "{text}");
    }
}

#[test]
fn stock_types_compare_meanings() {
    assert_eq!(CaseInsensitive::from("straße ΐ"), "straße ΐ".to_uppercase().into());
    assert_ne!(CaseInsensitive::from("a"), "á".into());
    assert_eq!(Json::from(r#"{"a":1,"b":[]}"#), r#"{ "b": [], "a": 1 }"#.into());
    assert_ne!(Json::from("1"), "1.0".into());
    assert_ne!(Json::from("18446744073709551617"), "18446744073709551618".into());
    assert_eq!(Rfc3339::from("2024-01-31T12:00:00Z"), "2024-01-31T12:00:00.5+00:00".into());
    assert_ne!(Rfc3339::from("2024-01-31T12:00:00Z"), "2024-01-31T13:00:00+01:00".into());
    assert_ne!(Json::from("{"), "[".into());
}

#[derive(Model)]
struct Formats {
    time: Option<Rfc3339>,
    document: Option<Json>,
}

#[test]
fn a_format_is_required_of_the_configuration_but_not_of_the_api() {
    let mut tf = rewriting::<Formats>(|_| "garbled".into());
    for text in ["2024-02-30T12:00:00Z", "2024-01-31 12:00:00Z", "2024-01-31T12:00:00", "2024-01-31T12:00:60Z", "é"] {
        tf.expect_error(r(&format!("time = \"{text}\"")), "Invalid RFC3339 String Value");
    }
    tf.expect_error(r("document = \"{\""), "Invalid JSON String Value");
    tf.expect_error(r("document = \"{}\""), "inconsistent result after apply");
    tf.destroy().expect_absent("x_r.a");
}

#[derive(Model)]
struct Words {
    list: Vec<CaseInsensitive>,
    map: BTreeMap<String, CaseInsensitive>,
    set: Set<Word>,
    #[attr(equality = |prior: String, new: String| prior.len() == new.len())]
    own: String,
}

#[derive(Model)]
struct Word {
    word: CaseInsensitive,
}

#[test]
fn semantic_equality_reaches_into_collections_but_does_not_run_while_planning() {
    let config = |own: &str| {
        r(&format!(
            "list = [\"a\"]\nmap = {{ k = \"b\" }}\nset = [{{ word = \"c\" }}, {{ word = \"D\" }}]\nown = \"{own}\""
        ))
    };
    let mut tf = rewriting::<Words>(str::to_uppercase);
    tf.apply(config("e")).expect_value("x_r.a.list", ["a"]).expect_value("x_r.a.own", "e");
    tf.plan(config("E")).expect_update("x_r.a");
}

#[test]
fn an_object_is_read_around_its_unknowns() {
    #[derive(Model)]
    #[model(validator = check)]
    struct Tagged {
        tags: Vec<String>,
    }
    fn check(config: &Object, cx: &mut Context) -> Result<()> {
        let seen = format!("{:?}", config.get::<Vec<String>>("tags")?);
        cx.warn(
            seen,
            format!("decodes: {}, misspelt: {}", config.decode::<Tagged>().is_ok(), config.get::<bool>("tag").is_ok()),
        );
        Ok(())
    }
    let outcome = harness::<Tagged>().validate(crate::echo::with_later("a", "tags = [later]"));
    outcome.expect_warning("Unknown").expect_warning("decodes: false, misspelt: false");
}

#[test]
fn a_known_timeout_can_be_read_beside_an_unknown_one() {
    let planned = Value::object([("create", "90s".into()), ("delete", Value::unknown(Type::String))]);
    let timeouts = Timeouts::from_value(&planned).expect("it can be read");
    assert_eq!((timeouts.create().map(|limit| limit.as_secs()), timeouts.delete()), (Some(90), None));
}
