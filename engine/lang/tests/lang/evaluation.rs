//! What the recorded cases cannot show: wording, positions, ephemeral values, and what is asked of the scope.

use std::sync::Arc;

use planproof_lang::files::Memory;
use planproof_lang::{Expr, evaluate, evaluate_constant, evaluate_with};
use planproof_model::schema::{Function, Parameter};
use planproof_model::{Marks, Type, Value};

use crate::support::{World, parse, value};

#[test]
fn an_error_has_terraforms_words_and_points_at_its_cause() {
    for (text, at, summary, detail) in [
        ("lenght([])", "lenght", "Call to unknown function", r#"named "lenght". Did you mean "length"?"#),
        ("{ name = 1 }.nmae", ".nmae", "Unsupported attribute", r#"named "nmae"."#),
        ("[1][1]", "[1]", "Invalid index", "greater than or equal to the length of the collection."),
        ("1 + true", "true", "Invalid operand", "right operand: number required, but have bool."),
        ("upper([])", "[", "Invalid function argument", r#"for "str" parameter: string required, but have tuple."#),
        ("upper(1, 2)", "2", "Too many function arguments", r#"Function "upper" expects only 1 argument(s)."#),
        (
            "true ? [1] : {}",
            "[1] : {}",
            "Inconsistent conditional result types",
            "is tuple, but the 'false' value is object.",
        ),
        (r#""a${null}""#, "null", "Invalid template interpolation value", "a null value in a string template."),
        ("{ a.b = 1 }", "a.b", "Ambiguous attribute key", "to create a string literal."),
        ("var", "var", "Invalid reference", "Instead, access one of its attributes."),
        ("0 / 0", "0 / 0", "Operation failed", "can't divide zero by zero or infinity by infinity."),
    ] {
        let error = World::default().error(text);
        assert_eq!((error.summary.as_str(), error.span.as_ref().unwrap().text()), (summary, at), "{text}");
        assert!(error.detail.ends_with(detail), "{text}: {}", error.detail);
    }
}

#[test]
fn advice_that_terraform_does_not_give_is_kept_out_of_the_detail() {
    assert_eq!(World::default().error("{ name = 1 }.nmae").help, [r#"did you mean "name"?"#]);
}

#[test]
fn no_error_shows_a_sensitive_value() {
    let calls = [
        "tonumber(SECRET)",
        "parseint(SECRET, 10)",
        "cidrhost(SECRET, 1)",
        "cidrsubnets(SECRET, 1)",
        "uuidv5(SECRET, 1)",
        "file(SECRET)",
        "filemd5(SECRET)",
        "templatefile(SECRET, {})",
        "regex(\"(${SECRET}\", 1)",
        "base64decode(SECRET)",
        "replace(1, \"/[${SECRET}/\", 1)",
        "timeadd(SECRET, 1)",
        "timeadd(\"2020-01-01T00:00:00Z\", \"1${SECRET}\")",
        "formatdate(1, SECRET)",
        "yamldecode(\"*${SECRET}\")",
        "yamldecode(\"!${SECRET} []\")",
        "lookup({}, SECRET)",
        "lookup(tomap({}), SECRET)",
        "csvdecode(\"${SECRET},${SECRET}\")",
        "textencodebase64(1, SECRET)",
        "rsadecrypt(SECRET, 1)",
        "jsondecode(\"{\\\"${SECRET}\\\":1,\\\"${SECRET}\\\":true}\")",
        "fileset(\".\", \"[${SECRET}\")",
        "{ for n in [1, 2] : SECRET => n }",
        "try(parseint(SECRET, 10))",
        "cidrhost(\"10.0.0.0/24\", 4242 + length(SECRET))",
    ];
    for call in calls {
        // In a loop over a sensitive collection, the element has no mark of its own.
        let looped = format!("[for s in sensitive([\"hunter\"]) : {}]", call.replace("SECRET", "s"));
        for text in [call.replace("SECRET", "sensitive(\"hunter\")"), looped] {
            let errors = World::default().evaluate(&text).expect_err(&text).to_string();
            assert!(!errors.contains("hunter") && !errors.contains("4248"), "{text}: {errors}");
        }
    }
}

#[test]
fn all_mistakes_in_an_expression_are_reported() {
    assert_eq!(World::default().evaluate("[[][0], {}.a, 1 + true]").unwrap_err().len(), 3);
}

#[test]
fn nothing_swallows_an_undeclared_reference() {
    for text in ["try(var.a, 1)", "can(var.a)", "true ? 1 : var.a", "false && var.a"] {
        assert_eq!(World::default().error(text).summary, "Undeclared", "{text}");
    }
}

#[test]
fn messages_do_not_show_sensitive_values() {
    let mut world = World::with([("var.secret", Value::from("hunter2").marked(Marks::SENSITIVE))]);
    world.files = Memory::from_iter([("t", "${tonumber(s)}")]);
    for text in [
        "{ for s in [1, 2] : var.secret => s }",
        "{ (var.secret) = 1 }.hunter",
        "[for s in split(\",\", var.secret) : tonumber(s)]",
        r#"templatefile("t", { s = var.secret })"#,
        r#"[for t in ["$${${var.secret}}"] : templatestring(t, {})]"#,
    ] {
        let error = world.error(text).to_string();
        assert!(!error.contains("hunter2"), "{error}");
    }
}

#[test]
fn the_ephemeral_mark_follows_a_value() {
    let world = World::with([("var.e", Value::from(1).marked(Marks::EPHEMERAL))]);
    for text in ["var.e + 1", r#""a${var.e}""#, "[0, 1][var.e]", "true ? 0 : var.e", "toset([var.e])", "max(var.e, 2)"]
    {
        assert_eq!(world.evaluate(text).unwrap().marks(), Marks::EPHEMERAL, "{text}");
    }
}

#[test]
fn one_instance_is_read_without_the_whole_resource() {
    let world = World::with([("a.b", value(r#"[{ id = "x" }, { id = "y" }]"#)), ("count.index", 1.into())]);
    assert_eq!(world.evaluate("[a.b[0].id, a.b[count.index].id]").unwrap(), value(r#"["x", "y"]"#));
    assert_eq!(*world.log.borrow(), ["a.b[0]", "count.index", "a.b[1]"]);
}

#[test]
fn a_constant_is_computed_once() {
    let expr = parse("{ a = concat([1], [2]) }");
    let [first, second] = [(); 2].map(|()| evaluate(&expr, &World::default()).unwrap());
    assert!(std::ptr::eq(first.entries().unwrap(), second.entries().unwrap()));
    assert_eq!(evaluate_constant(&expr).unwrap_err()[0].summary, "Function calls not allowed");
}

#[test]
fn bound_names_hide_references() {
    let bound = [("var", value("{ a = 1 }")), ("var", value("{ a = 2 }"))];
    assert_eq!(evaluate_with(&parse("var.a"), &World::default(), &bound).unwrap(), 2.into());
}

#[test]
fn a_json_string_is_read_as_its_place_needs() {
    let string = |text| Expr::json_string(text, parse("0").span().clone());
    assert_eq!(evaluate(&string("${1 + 1}"), &World::default()).unwrap(), 2.into());
    assert_eq!(evaluate_constant(&string("${1 + 1}")).unwrap(), "${1 + 1}".into());
    assert_eq!(string("a.b[0]").as_traversal().unwrap().to_string(), "a.b[0]");
    assert_eq!(string("${var.a}").references().unwrap().len(), 1);
}

#[test]
fn a_provider_function_gets_converted_arguments_without_marks() {
    let function = Function::default()
        .parameters([Parameter::default().name("first").ty(Type::String)])
        .variadic(Parameter::default().name("rest").ty(Type::list(Type::Number)).allow_null(true))
        .returns(Type::Dynamic);
    let mut world = World::with([("var.unknown", Value::unknown(Type::Number))]);
    world.function = Some(Arc::new(function));

    let result = world.evaluate(r#"provider::test::list(1, [sensitive("2")], null)"#).unwrap();
    assert_eq!(result, value(r#"sensitive(["1", tolist([2]), convert(null, list(number))])"#));
    assert!(world.evaluate("provider::test::list(1, [var.unknown])").unwrap().is_unknown());
    assert_eq!(
        world.error("provider::test::list(null)").detail,
        "Invalid value for \"first\" parameter: argument must not be null."
    );
    assert_eq!(world.error("provider::test::list()").summary, "Not enough function arguments");
    assert_eq!(world.log.borrow().iter().filter(|entry| entry.starts_with("list")).count(), 1);
}

#[test]
fn a_template_file_sees_only_its_variables() {
    let templates = [("t/hosts", "%{ for h in hosts ~}\n${h} ${file(\"t/port\")}\n%{ endfor ~}\n"), ("t/port", "80")];
    let world = World { files: Memory::from_iter(templates), ..World::default() };
    let rendered = world.evaluate(r#"templatefile("t/../t/hosts", { hosts = ["a", "b"] })"#).unwrap();
    assert_eq!(rendered, "a 80\nb 80\n".into());
    let error = world.error(r#"[for hosts in [[]] : templatefile("t/hosts", {})]"#);
    assert!(error.detail.contains(r#"does not contain key "hosts", referenced at t/hosts:1,13-18"#), "{error}");
}
