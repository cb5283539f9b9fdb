//! Input just within each limit works on a test thread's stack, and input past it is refused by name.

use planproof_lang::files::Memory;
use planproof_lang::limits::{MAX_FILE_BYTES, MAX_NESTING, MAX_TOKENS, MAX_VALUE_DEPTH};
use planproof_lang::syntax::{parse_body, read_source};
use planproof_model::{SourceFile, Type, Value};

use crate::support::{World, value};

/// Each wraps an expression that gives a string in one more level.
const NESTINGS: [(&str, &str); 9] = [
    ("(", ")"),
    ("[", "][0]"),
    ("{ a = ", " }.a"),
    ("upper(", ")"),
    ("try(", ")"),
    ("\"a${", "}\""),
    ("false ? 1 : ", ""),
    ("[for x in [1] : ", "][0]"),
    ("\"%{ for x in [1] }%{ if true }${", "}%{ endif }%{ endfor }\""),
];

fn nest((open, close): (&str, &str), inner: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn the_deepest_expressions_evaluate() {
    let longest_chain = format!("tostring({})", ["1"; 129].join(" + "));
    for nesting in NESTINGS {
        let depth = if nesting.0.contains("%{") { MAX_NESTING / 2 } else { MAX_NESTING - 2 };
        let result = value(&nest(nesting, &longest_chain, depth));
        assert!(result.as_str().unwrap().ends_with("129"), "{nesting:?}");
    }
}

#[test]
fn deeper_ones_are_refused() {
    let mut texts: Vec<String> = NESTINGS.into_iter().map(|nesting| nest(nesting, "1", 10_000)).collect();
    texts.push(nest(("-", ""), "1", 10_000));
    texts.push(nest(("", " + 1"), "1", 10_000));
    texts.push(nest(("", "[*]"), "1", 10_000));
    texts.push(format!("\"{}\"", nest(("%{ if true }", "%{ endif }"), "", 10_000)));
    for text in texts {
        assert_eq!(World::default().error(&text).summary, "Nesting too deep", "{}", &text[..40]);
    }
    let blocks = SourceFile::new("main.tf", nest(("a {\n", "}\n"), "", 10_000));
    assert_eq!(parse_body(&blocks).unwrap_err()[0].summary, "Nesting too deep");
}

#[test]
fn long_traversals_and_wide_objects_are_fine() {
    let world = World::with([("var.a", Value::unknown(Default::default()))]);
    assert!(world.evaluate(&format!("var.a{}", ".b[0]".repeat(5_000))).unwrap().is_unknown());
    let keys: String = (0..5_000).map(|number| format!("k{number} = 1\n")).collect();
    assert_eq!(value(&format!("length({{\n{keys}}})")), 5_000.into());
}

/// Evaluates `text` again and again with `var.a` as its last result, as a chain of locals would.
fn grow(start: Value, text: &str) -> (usize, String) {
    let mut world = World::with([("var.a", start)]);
    for round in 0..1_000 {
        match world.evaluate(text) {
            Ok(grown) => world.values[0].1 = grown,
            Err(errors) => return (round, errors[0].to_string()),
        }
    }
    panic!("{text} grows without limit");
}

#[test]
fn values_that_keep_growing_are_stopped() {
    for (start, text, message) in [
        ("1", "[var.a, var.a]", "a value of at most 256 MiB"),
        ("1", "try({ a = var.a, b = var.a }, 1)", "a value of at most 256 MiB"),
        ("1", "[for n in range(100) : var.a]", "a value of at most 256 MiB."),
        ("\"x\"", "\"${var.a}${var.a}${var.a}${var.a}\"", "a string of at most 32 MiB"),
        ("2", "var.a * var.a", "exponent is past the limit"),
    ] {
        let (_, error) = grow(value(start), text);
        assert!(error.contains(message), "{text}: {error}");
    }
    assert_eq!(grow(1.into(), "[var.a]").0, MAX_VALUE_DEPTH);
}

#[test]
fn the_deepest_values_convert_and_compare() {
    let deep = |leaf: Value| (1..MAX_VALUE_DEPTH).fold(leaf, |inner, _| Value::tuple([inner]));
    let world = World::with([("var.a", deep(1.into())), ("var.b", deep("1".into()))]);
    assert_eq!(world.evaluate("toset([var.a, var.b]) == toset([var.b])").unwrap(), true.into());
}

#[test]
fn loops_that_would_run_too_long_are_stopped() {
    let world = World::with([("var.l", Value::tuple((0..500_000).map(Value::from)))]);
    let loops = nest(("[for a in var.l : ", "]"), "a", 11);
    let error = world.error(&format!("can({loops})"));
    assert_eq!(error.summary, "Expression too costly");
}

#[test]
fn reading_a_large_argument_is_work_but_picking_from_it_is_not() {
    let list = Value::list(Type::Number, (0..500_000).map(Value::from));
    let world = World::with([("var.l", list), ("var.s", "x".repeat(4 << 20).into())]);
    let looped = |call| format!("[for n in range(1000) : {call}]");
    for call in ["contains(var.l, 0)", "strcontains(var.s, \"\")"] {
        assert_eq!(world.error(&looped(call)).summary, "Expression too costly", "{call}");
    }
    for call in ["length(var.l)", "element(var.l, n)", "slice(var.l, 0, 1)"] {
        assert!(world.evaluate(&looped(call)).is_ok(), "{call}");
    }
}

#[test]
fn going_through_a_large_value_is_work_however_deep_it_lies() {
    let large = || Value::tuple([Value::list(Type::Number, (0..1_000_000).map(Value::from))]);
    let world = World::with([("var.a", large()), ("var.b", large())]);
    // Each round is charged for the whole, though a first element that differs ends it at once.
    for round in ["[0, var.a] == [1, var.b]", "contains([[0, var.a]], 1)", "true ? [1, var.a] : [\"\", var.b]"] {
        let error = world.error(&format!("[for n in range(1000) : length([{round}])]"));
        assert_eq!(error.summary, "Expression too costly", "{round}");
    }
    assert!(world.evaluate("[for n in range(1000) : var.a == null]").is_ok());
}

#[test]
fn a_file_of_any_size_can_be_hashed() {
    let world = World { files: Memory::from_iter([("a.zip", vec![0; MAX_FILE_BYTES + 1])]), ..World::default() };
    assert_eq!(world.evaluate("filemd5(\"a.zip\")").unwrap(), "cbcda39ca2893010c1d15c51bc633b24".into());
    assert!(world.error("filebase64(\"a.zip\")").detail.contains("limit of 16 MiB"));
}

#[test]
fn a_mistake_in_a_long_loop_is_not_reported_for_every_element() {
    let errors = World::default().evaluate("[for n in range(1000) : [n.a, n.b]]").unwrap_err();
    assert_eq!(errors.len(), 100);
}

#[test]
fn a_mistake_under_many_splats_is_found_once() {
    assert_eq!(World::default().error(&format!("1{}.a", "[*]".repeat(MAX_NESTING))).summary, "Unsupported attribute");
}

#[test]
fn huge_exponents_are_refused() {
    for text in ["1e10001", "1e-10001", "1e99999999999999999999", "tonumber(\"1p999999999\") + 0", "1e9999 * 1e9999"] {
        assert!(World::default().evaluate(text).is_err(), "{text}");
    }
    assert_eq!(value("1e10000 / 1e9999 > 9.99"), true.into());
}

#[test]
fn a_template_cannot_render_itself() {
    let world = World { files: Memory::from_iter([("t", "${templatefile(\"t\", {})}")]), ..World::default() };
    assert!(world.error("templatefile(\"t\", {})").detail.contains("cannot recursively call templatefile"));
}

#[test]
fn a_file_that_is_too_large_is_refused() {
    let text = " ".repeat(MAX_FILE_BYTES + 1);
    let error = read_source(&Memory::from_iter([("main.tf", &text)]), "main.tf".as_ref()).unwrap_err();
    assert!(error.detail.contains("limit of 16 MiB"), "{error}");
    assert_eq!(parse_body(&SourceFile::new("main.tf", text)).unwrap_err()[0].summary, "File too large");
}

#[test]
fn a_file_with_too_many_tokens_is_refused() {
    let text = format!("a = <<E\n{}E\n", "\n".repeat(MAX_TOKENS));
    assert!(parse_body(&SourceFile::new("main.tf", text)).unwrap_err()[0].detail.contains("at most 2000000"));
}
