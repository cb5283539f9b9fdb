use planproof::{Import, Step, Type, Value};

use crate::toy::{Toy, thing, with};

#[test]
fn an_import_is_verified_by_id_by_block_and_by_identity() {
    let mut tf = Toy::new().harness();
    tf.apply(thing(r#"name = "thing-1""#));
    let of = || Import::of("toy_thing.a");
    for import in [of(), of().id("thing-1"), of().id_from("name"), of().by_block(), of().by_identity()] {
        assert!(tf.verify_import(import).trace().calls().iter().any(|call| call.name == "import"));
    }
    tf.try_verify_import(of().id("thing-9")).unwrap_err().expect_error("Cannot import non-existent remote object");
    tf.try_verify_import(of().id_from("zone")).unwrap_err().expect_error("Nothing to import by");
    tf.try_verify_import("toy_thing.b").unwrap_err().expect_error("No such resource instance");
}

#[test]
fn an_attribute_that_import_loses_fails_unless_it_is_ignored() {
    let toy = Toy::new();
    let mut tf = toy.harness();
    tf.apply(thing(r#"zone = "east""#));
    tf.set_provider("toy", toy.on("read", |it| with(&it, "zone", Value::null(Type::String))).factory());
    let import = || Import::of("toy_thing.a");
    tf.try_verify_import(import())
        .unwrap_err()
        .expect_error(r#"toy_thing.a.zone is "east" in the state, but null after import"#);
    tf.verify_import(import().ignore("zone")).expect_value("toy_thing.a.zone", "east");
    tf.try_verify_import(import().ignore("zome")).unwrap_err().expect_error("no attribute \"zome\" to ignore");
}

#[test]
fn ignore_changes_does_not_excuse_a_difference() {
    let toy = Toy::new();
    let mut tf = toy.harness();
    tf.apply(thing("name = \"one\"\nlifecycle { ignore_changes = [name] }"));
    tf.set_provider("toy", toy.on("read", |it| with(&it, "name", "ONE")).factory());
    tf.try_verify_import("toy_thing.a").unwrap_err().expect_error("The imported object differs");
}

#[test]
fn generated_configuration_plans_nothing() {
    let toy = Toy::new();
    toy.harness().destroy_on_drop(false).apply(thing("name = \"$${x}\"\nrule { port = 1 }"));
    let block = "provider \"toy\" {}\nimport {\n  to = toy_thing.a\n  id = \"thing-1\"\n}\n";
    let mut tf = toy.harness();
    let generated = tf.plan(Step::hcl(block).generate_config()).expect_import("toy_thing.a").generated_config();
    tf.plan(Step::hcl(block).file("generated.tf", generated))
        .expect_no_op("toy_thing.a")
        .apply()
        .expect_value("toy_thing.a.name", "${x}");
}
