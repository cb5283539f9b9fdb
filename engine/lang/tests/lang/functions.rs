//! What recorded expressions cannot show of the functions: files, apply time, limits and secrets.

use std::time::{Duration, SystemTime};

use planproof_lang::files::{Files, Memory};
use planproof_lang::terraform_provider::{decode_tfvars, encode_expr, encode_tfvars};
use planproof_lang::{Host, functions, print};
use planproof_model::{Marks, Type, Value};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{World, value};

struct Applying(Memory);

impl Host for Applying {
    fn files(&self) -> &dyn Files {
        &self.0
    }

    fn is_applying(&self) -> bool {
        true
    }

    fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000)
    }

    fn plan_time(&self) -> Option<SystemTime> {
        Some(SystemTime::UNIX_EPOCH)
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        bytes.fill(0);
    }
}

fn at_apply(name: &str, arguments: &[Value]) -> Result<Value, String> {
    functions::call(name, arguments.to_vec(), &Applying(Memory::new())).map_err(|error| error.message)
}

#[test]
fn there_are_119_distinct_functions() {
    let names: std::collections::BTreeSet<_> = functions::names(Default::default()).collect();
    assert_eq!((names.len(), functions::names(Default::default()).count()), (119, 119));
    assert!(names.iter().all(|name| functions::exists(&format!("core::{name}"))));
}

#[test]
fn the_clock_and_randomness_are_the_hosts() {
    assert_eq!(at_apply("timestamp", &[]), Ok("2001-09-09T01:46:40Z".into()));
    assert_eq!(at_apply("plantimestamp", &[]), Ok("1970-01-01T00:00:00Z".into()));
    assert_eq!(at_apply("uuid", &[]), Ok("00000000-0000-0000-0000-000000000000".into()));
    let hash = at_apply("bcrypt", &["secret".into(), 4.into()]).unwrap();
    assert!(hash.as_str().unwrap().starts_with("$2a$04$......................"), "{hash}");
    assert!(at_apply("bcrypt", &["secret".into(), 31.into()]).unwrap_err().contains("limit"));
}

#[test]
fn files_are_read_and_matched() {
    let mut world = World::default();
    for path in ["a.txt", "b.md", ".hidden", "sub/c.txt", "sub/deep/d.txt", "other/e.md"] {
        world.files.insert(path, "hi");
    }
    world.files.insert("sub/binary", [0xff]);
    let cases = [
        (r#"file("sub/../a.txt")"#, r#""hi""#),
        (r#"filebase64("sub/binary")"#, r#""/w==""#),
        (r#"file(sensitive("a.txt"))"#, r#"sensitive("hi")"#),
        (
            r#"[filemd5("a.txt"), filesha1("a.txt"), filesha256("a.txt"), filesha512("a.txt")]"#,
            r#"[md5("hi"), sha1("hi"), sha256("hi"), sha512("hi")]"#,
        ),
        (r#"[filebase64sha256("a.txt"), filebase64sha512("a.txt")]"#, r#"[base64sha256("hi"), base64sha512("hi")]"#),
        (
            r#"[fileexists("a.txt"), fileexists("z"), can(fileexists("sub")), can(file("sub/binary"))]"#,
            "[true, false, false, false]",
        ),
        (r#"fileset(".", "*")"#, r#"toset([".hidden", "a.txt", "b.md"])"#),
        (r#"fileset(".", "**/*.txt")"#, r#"toset(["a.txt", "sub/c.txt", "sub/deep/d.txt"])"#),
        (r#"fileset("sub", "**")"#, r#"toset(["binary", "c.txt", "deep/d.txt"])"#),
        (r#"fileset(".", "{sub,other}/[^c-d].??")"#, r#"toset(["other/e.md"])"#),
        (r#"fileset("sub", "../*.{md,none}")"#, r#"toset(["../b.md"])"#),
    ];
    for (call, expected) in cases {
        assert_eq!(world.evaluate(call).unwrap(), value(expected), "{call}");
    }
}

#[test]
fn huge_results_are_refused_before_they_are_built() {
    let laughs: String = (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9))).collect();
    let world = World::with([
        ("var.deep", "[".repeat(100_000).into()),
        ("var.laughs", format!("a0: &a0 x\n{laughs}").into()),
        ("var.megabyte", "\n".repeat(1 << 20).into()),
    ]);
    for call in [
        "setproduct(range(1000), range(1000), range(1000))",
        r#"format("%99999999999999999999d", 1)"#,
        r#"format("%.2000000f", 1)"#,
        r#"indent(9223372036854775807, "a\nb")"#,
        r#"replace(format("%9999s", ""), " ", var.megabyte)"#,
        r#"replace(format("%99s", ""), "/ /", var.megabyte)"#,
        "join(var.megabyte, range(100))",
        r#"split("", var.megabyte)"#,
        r#"parseint(format("%099999d", 1), 10)"#,
        "jsondecode(var.deep)",
        "yamldecode(var.deep)",
        "yamldecode(var.laughs)",
    ] {
        let error = world.error(call);
        assert!(error.detail.contains("limit") || error.summary == "Value too large", "{call}: {error}");
    }
}

#[test]
fn errors_do_not_show_marked_arguments() {
    for marks in [Marks::SENSITIVE, Marks::EPHEMERAL] {
        let world = World::with([("var.secret", Value::from("(hunter2").marked(marks))]);
        for call in [
            "tonumber(var.secret)",
            "lookup({}, var.secret)",
            "parseint(var.secret, 2)",
            "base64decode(var.secret)",
            "cidrhost(var.secret, 1)",
            r#"regex(var.secret, "")"#,
            r#"timeadd(var.secret, "1h")"#,
            r#"uuidv5(var.secret, "")"#,
            "file(var.secret)",
        ] {
            let error = world.error(call);
            assert!(!error.to_string().contains("hunter"), "{call}: {error}");
        }
    }
}

#[test]
fn the_terraform_provider_encodes_and_decodes() {
    let variables = value(r#"{ a = [{ b = 1, long = "$${x}" }, {}, { "c d" = null }], name = true, z = -1.5 }"#);
    let text = "a = [{\n  b    = 1\n  long = \"$${x}\"\n  }, {}, {\n  \"c d\" = null\n}]\nname = true\nz    = -1.5\n";
    assert_eq!(encode_tfvars(&variables), Ok(text.into()));
    assert_eq!(decode_tfvars(&text.into()), Ok(variables));
    assert!(encode_tfvars(&value(r#"{ "a b" = 1 }"#)).is_err());
    assert!(decode_tfvars(&"a = var.b".into()).is_err());
    let unknown = encode_expr(&Value::tuple([Value::unknown(Type::String)])).unwrap();
    assert_eq!(unknown.refinement().unwrap().prefix, "[");
}

fn literals() -> impl Strategy<Value = Value> {
    let text = || prop_oneof!["[a$%{}\"\\\\\n\r é#:]{0,6}", "for|null|e\u{301}|\u{0}|\u{feff}"];
    let leaf = prop_oneof![
        Just(Value::default()),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        text().prop_map(Value::from)
    ];
    leaf.prop_recursive(3, 16, 4, move |inner| {
        let entries = prop::collection::vec((text(), inner.clone()), 0..4).prop_map(Value::object);
        prop_oneof![prop::collection::vec(inner, 0..4).prop_map(Value::tuple), entries]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn what_is_written_reads_back(original in literals()) {
        let printed = print::expression(&original);
        // As in Terraform, a first key `for` is written bare, and then starts a loop.
        if !printed.split("{\n").any(|inside| inside.trim_start().starts_with("for ")) {
            prop_assert_eq!(&value(&printed), &original);
        }
        for format in ["json", "yaml"] {
            let text = at_apply(&format!("{format}encode"), std::slice::from_ref(&original)).unwrap();
            prop_assert_eq!(at_apply(&format!("{format}decode"), &[text]), Ok(original.clone()));
        }
    }

    #[test]
    fn a_malformed_document_or_pattern_is_a_clear_error(texts in prop::collection::vec(r#"[\[\]{}()!,:\-?&*|>+'"\\%#a1 \n\té]{0,10}"#, 20)) {
        for text in texts {
            for (name, count) in [("yamldecode", 1), ("jsondecode", 1), ("csvdecode", 1), ("format", 2), ("regexall", 2), ("fileset", 2)] {
                let result = at_apply(name, &vec![Value::from(&text); count]);
                prop_assert!(result.map_or_else(|message| !message.is_empty(), |value| value.is_wholly_known()));
            }
        }
    }
}

#[test]
fn a_comma_after_a_yaml_tag_is_an_error_even_before_another_mistake() {
    for document in ["[!a, b]", "[!a, !{ b]", "[!<a,b>, !{ c]", "[\\\"a\\\"!b, !{ c]"] {
        assert_eq!(World::default().error(&format!("yamldecode(\"{document}\")")).summary, "Error in function call");
    }
    assert_eq!(
        value("yamldecode(\"[!<tag:yaml.org,2002:str> 1, 'a!, b', c!,d]\")"),
        value(r#"["1", "a!, b", "c!", "d"]"#)
    );
}
