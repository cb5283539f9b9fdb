//! What only a whole file can show: line breaks, heredocs, positions and encodings.

use planproof_lang::files::Memory;
use planproof_lang::syntax::{Body, parse_body, read_source};
use planproof_lang::{Target, evaluate_constant};
use planproof_model::{SourceFile, Value};

use crate::support::{World, parse, value};

#[track_caller]
fn body(text: &str) -> Body {
    parse_body(&SourceFile::new("main.tf", text)).unwrap()
}

/// The file's attributes as an object.
#[track_caller]
fn attributes(text: &str) -> Value {
    let evaluated = |expr| planproof_lang::evaluate(expr, &World::default()).unwrap();
    Value::object(body(text).attributes.iter().map(|each| (each.name.clone(), evaluated(&each.expr))))
}

#[test]
fn an_empty_heredoc_ends_at_its_own_marker() {
    assert_eq!(attributes("v = <<E\nE\nw = <<E\nb\nE\n"), value(r#"{ v = "", w = "b\n" }"#));
}

#[test]
fn a_line_break_ends_an_attribute_after_a_call_or_a_tuple() {
    let text = "a = {\n  x = [1]\n  -1 = upper(\"b\")\n  \"k${1}\" = 2\n}\nb = [for x in [1] : x\n  if true\n]\n";
    assert_eq!(attributes(text), value(r#"{ a = { x = [1], "-1" = "B", k1 = 2 }, b = [1] }"#));
}

#[test]
fn mistakes_are_reported_on_their_own_line() {
    for (text, summary, line) in [
        ("a = 1\nv = max(1) +\n3\n", "Invalid expression", 2),
        ("v = [1]\n+ 3\n", "Argument or block definition required", 2),
        ("v = var.\na\n", "Invalid attribute name", 1),
        ("a = 1\nv =\n", "Invalid expression", 2),
        ("a = 1\nv = \"a\nb = \"c\"\n", "Invalid multi-line string", 2),
        ("v = {\n  a = 1\n  b\n}\n", "Missing attribute value", 3),
        ("v = [\n  1\n  2\n]\n", "Missing item separator", 3),
        ("a = 1\nv = [(1]\n", "Unbalanced parentheses", 2),
        ("a {\n}\n}\n", "Argument or block definition required", 3),
        ("a = 1\nb \"c\" {\n  d = 1\n", "Unclosed configuration block", 2),
        ("v = <<E\n\n%{ endif }\nE\n", "Unexpected endif directive", 3),
        ("a = 1\nv = <<E\ntext\n", "Unterminated template string", 4),
        ("a = 1\nb = 2\na = 3\n", "Attribute redefined", 3),
        ("a = 1\nb\n", "Argument or block definition required", 2),
        ("a = 1 b = 2\n", "Missing newline after argument", 1),
        ("b \"x\" { c = 1, d = 2 }\n", "Invalid single-argument block definition", 1),
        ("b { c = 1\n}\n", "Invalid single-argument block definition", 1),
        ("b { c { } }\n", "Argument definition required", 1),
        ("b { c }\n", "Argument or block definition required", 1),
        ("b { \"c\" = 1 }\n", "Argument or block definition required", 1),
        ("b {\n c = 1,\n}\n", "Unexpected comma after argument", 2),
        ("b \"x\"\n{\n}\n", "Invalid block definition", 1),
        ("b \"x\" = {\n}\n", "Invalid block definition", 1),
        ("b {\n} c {\n}\n", "Missing newline after block definition", 2),
        ("b {\n \"a\" = 1\n}\n", "Invalid argument name", 2),
        ("a = f(1 2)\n", "Missing argument separator", 1),
        ("a = f(1,,)\n", "Invalid expression", 1),
        ("a = (1 2)\n", "Unbalanced parentheses", 1),
        ("a = b[1 2]\n", "Missing close bracket on index", 1),
        ("a = b.\"c\"\n", "Invalid attribute name", 1),
        ("a = true ? 1\n", "Missing false expression in conditional", 1),
        ("a = [for x y : x]\n", "Invalid 'for' expression", 1),
        ("a = [for x in y x]\n", "Invalid 'for' expression", 1),
        ("a = [for x in y : x => x]\n", "Invalid 'for' expression", 1),
        ("a = {for x in y : x}\n", "Invalid 'for' expression", 1),
        ("a = \"${1 2}\"\n", "Extra characters after interpolation expression", 1),
        ("a = x::y\n", "Missing open parenthesis", 1),
        ("a = 1\nb \"${c}\" {}\n", "Invalid string literal", 2),
        ("a = 1\nb = 'c'\n", "Invalid character", 2),
        ("a = 1\rb = 2\r", "Invalid character", 1),
        ("# note\ra = 1\r", "Invalid character", 1),
        ("a = 1\nb\u{a0}= 2\n", "Invalid character", 2),
        ("a = 1\nb = \u{201c}c\u{201d}\n", "Invalid character", 2),
        ("a = 1\n\u{1b}[32mb = 2\n", "Invalid character", 2),
        ("a = 1\n/* b = 2\n", "Argument or block definition required", 2),
        ("a = 1\nb = \"é\\é\"\n", "Invalid escape sequence", 2),
    ] {
        let errors = parse_body(&SourceFile::new("main.tf", text)).expect_err(text);
        let found = (errors[0].summary.as_str(), errors[0].span.as_ref().unwrap().position().0);
        assert_eq!(found, (summary, line), "{text:?}: {errors}");
    }
}

#[test]
fn a_cause_that_cannot_be_seen_is_named() {
    for (text, cause) in [
        ("a = <<E \nb;\nE\n", "not even a space"),
        ("a = 1\n/* b = 2\n", "needs a closing */"),
        ("# note\ra = 1\r", "carriage return alone"),
        ("a\u{a0}= 1\n", "looks like a space"),
    ] {
        let errors = parse_body(&SourceFile::new("main.tf", text)).unwrap_err();
        assert!(errors[0].help.concat().contains(cause), "{text:?}: {errors:?}");
    }
}

#[test]
fn a_repeated_argument_is_found_among_any_number() {
    let arguments: String = (1..=100).map(|line| format!("a{line} = 1\n")).collect();
    for first in [1, 32, 33, 100] {
        let errors = parse_body(&SourceFile::new("main.tf", format!("{arguments}a{first} = 2\n"))).unwrap_err();
        assert!(errors[0].detail.contains(&format!("already set at main.tf:{first},1-")), "{errors}");
    }
}

#[test]
fn spans_cover_what_was_written() {
    let body = body("thing \"é\" b {\n  a = -1.50 + f(\"x${y}\").z.10 # note\n  b = c ? 1e3 : \"long text\"\n}\n");
    let block = &body.blocks[0];
    assert_eq!(block.span.text(), "thing \"é\" b");
    assert_eq!(block.labels.iter().map(|label| label.text.as_str()).collect::<Vec<_>>(), ["é", "b"]);
    assert_eq!(block.body.attributes[0].expr.span().text(), "-1.50 + f(\"x${y}\").z.10");
    assert_eq!(block.body.attributes[1].span.text(), "b = c ? 1e3 : \"long text\"");
}

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    let clean = "# größe\ngröße = {\n  名前 = \"ü\" // note\n  b = [for x in [1] :\n    x]\n}\nlast = 1\n";
    let expected = value(r#"{ "größe" = { "名前" = "ü", b = [1] }, last = 1 }"#);
    for text in [clean.to_owned(), clean.replace('\n', "\r\n"), format!("\u{feff}{clean}"), clean.trim_end().into()] {
        assert_eq!(attributes(&text), expected, "{text:?}");
    }
    assert_eq!(attributes("v = <<-E\r\n  a\r\n  E\r\n"), value(r#"{ v = "a\r\n" }"#));
}

#[test]
fn another_encoding_is_named_as_the_cause() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    for bytes in [b"a = \"gr\xf6\xdfe\"\n".to_vec(), utf16("\u{feff}a = 1\n"), utf16("a = 1\n"), utf16("# a\nb = 1\n")]
    {
        let source = read_source(&Memory::from_iter([("main.tf", bytes)]), "main.tf".as_ref());
        let error = source.map_or_else(|error| error, |source| parse_body(&source).unwrap_err().remove(0));
        assert_eq!(error.summary, "Invalid character encoding");
        assert!(error.detail.contains("UTF-8"), "{error}");
    }
}

#[test]
fn references_leave_out_bound_names_and_types() {
    let expr = parse("[for k, v in var.m : convert(v.a, string) if data.t.n[0].x[local.i][k] != { a = v }]");
    let references: Vec<String> = expr.references().unwrap().iter().map(ToString::to_string).collect();
    assert_eq!(references, ["var.m", "data.t.n[0].x", "local.i"]);
}

#[test]
fn output_and_run_are_special_only_in_test_files() {
    let target = |file| {
        let expr = planproof_lang::syntax::parse_expression(&SourceFile::new(file, "run.first.id")).unwrap();
        expr.references().unwrap().remove(0).target
    };
    assert_eq!(target("a.tftest.hcl"), Target::Run("first".into()));
    assert!(matches!(target("main.tf"), Target::Resource(_)));
}

#[test]
fn a_lone_expression_may_have_space_and_comments_around_it() {
    let expr = parse("\n  # note\n  var.a \n");
    assert_eq!(expr.as_traversal().unwrap().to_string(), "var.a");
    assert_eq!(evaluate_constant(&parse(" 1 +\n 2 ")).unwrap(), 3.into());
}
