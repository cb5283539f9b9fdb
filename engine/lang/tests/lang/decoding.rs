//! Bodies against schemas, where no recorded case can say what is right.

use planproof_lang::decode::{decode, references, span_of};
use planproof_lang::syntax::{Body, parse_body};
use planproof_model::schema::{Attribute, Block, Nested, Nesting};
use planproof_model::{Path, SourceFile, Type, Value};

use crate::support::World;

fn body(text: &str) -> Body {
    parse_body(&SourceFile::new("main.tf", text)).unwrap()
}

/// Blocks named `part`, two deep, each with an argument `key`.
fn parts(nesting: Nesting, key: Type) -> Block {
    let inner = Block::new().with("key", Attribute::new(key).optional());
    Block::new().with("part", Nested::new(nesting, inner.clone().with("part", Nested::new(nesting, inner))))
}

#[test]
fn listed_blocks_with_a_dynamic_argument_form_a_tuple() {
    let value = decode(
        &body("part { key = 1 }\npart { key = [true] }"),
        &parts(Nesting::List, Type::Dynamic),
        &World::default(),
    );
    let blocks = value.unwrap().get("part").unwrap().clone();
    assert!(matches!(blocks.ty(), Type::Tuple(_)));
    assert_eq!(blocks.at(&Path::root().index(1).attr("key")), Some(&Value::tuple([true.into()])));
}

#[test]
fn an_inner_iterator_shadows_an_outer_one_and_neither_is_a_reference() {
    let text = r#"
        dynamic "part" {
          for_each = var.groups
          content {
            dynamic "part" {
              for_each = part.value
              content { key = "${local.prefix}${part.value}" }
            }
          }
        }"#;
    let (body, schema) = (body(text), parts(Nesting::List, Type::String));
    let found: Vec<_> = references(&body, &schema).unwrap().iter().map(ToString::to_string).collect();
    assert_eq!(found, ["var.groups", "local.prefix"]);
    let world = World::with([("var.groups", Value::tuple([Value::tuple(["a".into()])])), ("local.prefix", "-".into())]);
    let path = Path::from("part").index(0).attr("part").index(0).attr("key");
    assert_eq!(decode(&body, &schema, &world).unwrap().at(&path), Some(&"-a".into()));
}

#[test]
fn dynamic_blocks_that_multiply_are_refused() {
    let text = "dynamic \"part\" {\n for_each = var.all\n content {\n dynamic \"part\" {\n for_each = var.all\n \
                content {}\n }\n }\n}";
    let world = World::with([("var.all", Value::tuple((0..60_000).map(Value::from)))]);
    let errors = decode(&body(text), &parts(Nesting::Set, Type::String), &world).unwrap_err();
    assert_eq!(errors.iter().map(|error| &error.summary).collect::<Vec<_>>(), ["Too many dynamic blocks"]);
}

#[test]
fn a_path_leads_to_the_nearest_thing_that_is_written() {
    let text =
        "part {}\npart {\n key = {\n a = 1\n }\n}\ndynamic \"part\" {\n for_each = []\n content {\n key = {}\n }\n}";
    let (body, schema) = (body(text), parts(Nesting::List, Type::map(Type::Number)));
    let line = |at: usize, key: &str| {
        span_of(&body, &schema, &Path::from("part").index(at).attr("key").index(key)).position().0
    };
    assert_eq!([line(0, "a"), line(1, "a"), line(1, "b"), line(7, "a")], [1, 4, 3, 10]);
}
