use planproof::model::schema::{Attribute, Block, Member, Nested, Nesting};
use planproof::{Diagnostic, Migration, MigrationReport, State, Type, Value};

use crate::toy::{Toy, text, thing, with};

fn migration(old: &Toy, new: &Toy) -> Migration {
    Migration::new("toy", old.factory(), new.factory()).step(thing(r#"name = "one""#)).step(thing(r#"name = "two""#))
}

#[track_caller]
fn assert_unsafe(report: MigrationReport, parts: &[&str]) {
    assert!(!report.passed() && report.is_complete(), "{report}");
    parts.iter().for_each(|part| assert!(report.to_string().contains(part), "no {part:?} in\n{report}"));
}

fn upper_case(object: Value) -> Value {
    with(&object, "name", text(&object, "name").to_uppercase())
}

#[test]
fn an_equal_provider_passes_though_the_ids_in_its_requests_differ() {
    let toy = Toy::new();
    let api = toy.api.clone();
    let report = migration(&toy, &toy).requests(move || std::mem::take(&mut api.lock().unwrap().requests)).verify();
    assert_eq!(report.to_string(), "The migration is safe (errors: 0, warnings: 0, tolerated before: 0).");
    assert_eq!(toy.count(), 0);
}

#[test]
fn a_new_provider_that_reads_differently_fails() {
    let old = Toy::new();
    let report = migration(&old, &old.clone().on("read", upper_case)).report();
    assert_unsafe(
        report,
        &["The state changes in migration", r#".name: "one" became "ONE""#, "The plan after migration is not empty"],
    );
    assert_eq!(old.count(), 0);
}

#[test]
fn what_was_tolerated_is_listed_and_now_fails() {
    let new = Toy::new().on("create", |it| with(&it, "labels", Value::list(Type::String, [])));
    let mut old = new.clone().on("plan", |it| with(&it, "labels", Value::list(Type::String, [])));
    old.legacy = true;
    let report = migration(&old, &new).report();
    assert!(report.tolerated()[0].detail.contains(".labels"), "{report}");
    assert_unsafe(report, &["inconsistent result after apply", "when it starts from nothing"]);
}

#[test]
fn different_requests_fail() {
    let old = Toy::new();
    let (api, log) = (old.api.clone(), old.api.clone());
    let new = old.clone().on("update", move |it| {
        log.lock().unwrap().requests.push(format!("touch {}", text(&it, "id")));
        it
    });
    let report = migration(&old, &new).requests(move || std::mem::take(&mut api.lock().unwrap().requests)).report();
    assert_unsafe(report, &["They differ in step 2", "only the new provider sends: touch <toy_thing.a.id>"]);
}

#[test]
fn schemas_are_compared_without_any_step() {
    let string = || Attribute::new(Type::String).optional();
    let cases: [(&str, Member, &str); 6] = [
        ("rule", Attribute::nested(Nesting::Set, Block::new()).optional().into(), "Block turned into an attribute"),
        ("rule", Nested::new(Nesting::List, Block::new()).into(), "toy_thing.rule.port is gone"),
        ("name", Attribute::new(Type::Number).optional().into(), "toy_thing.name was string, and is now number"),
        ("name", Attribute::new(Type::String).required().into(), "is now required"),
        ("pin", string().into(), "is no longer sensitive"),
        ("size", Attribute::new(Type::Number).required().into(), "Required attribute added"),
    ];
    for (name, member, finding) in cases {
        let (old, mut new) = (Toy::new(), Toy::new());
        new.thing.block.insert(name, member);
        let migration = || Migration::new("toy", old.factory(), new.factory());
        assert_unsafe(migration().report(), &[finding]);
        migration().allow(format!("toy_thing.{name}")).verify();
    }
    let (old, mut new) = (Toy::new(), Toy::new());
    new.thing.block = Block::new().with("name", string());
    assert_unsafe(
        Migration::new("toy", old.factory(), new.factory()).report(),
        &["toy_thing.id is gone: SDKv2 adds it"],
    );
}

#[test]
fn a_raised_version_needs_an_upgrader() {
    let (old, mut new) = (Toy::new(), Toy::new());
    new.thing.version = 1;
    Migration::new("toy", old.factory(), new.factory()).verify();
    for wording in ["Unable to Upgrade Resource State", "That is too old"] {
        let new = new.clone().try_on("upgrade", move |_| Err(Diagnostic::error(wording, "")));
        assert_unsafe(
            Migration::new("toy", old.factory(), new.factory()).report(),
            &["toy_thing has no upgrade from version 0"],
        );
    }
}

#[test]
fn a_step_that_the_old_provider_refuses_leaves_nothing_to_compare() {
    let toy = Toy::new();
    let report = migration(&toy, &toy).step(thing("nope = 1")).report();
    assert!(!report.is_complete() && !report.passed() && toy.count() == 0, "{report}");
}

#[test]
fn what_is_allowed_must_exist() {
    let toy = Toy::new();
    let allowing = |subject| Migration::new("toy", toy.factory(), toy.factory()).allow(subject).report();
    assert!(
        ["toy_thing", "toy_thing.rule.port", "function.next", "provider"].into_iter().all(|it| allowing(it).passed())
    );
    for stranger in ["toy_thin", "toy_thing.rule.prot", "data.toy_thing"] {
        let report = allowing(stranger);
        assert!(!report.is_complete() && report.to_string().contains(stranger), "{report}");
    }
}

#[test]
fn a_stopped_check_and_prevent_destroy_leave_nothing() {
    let toy = Toy::new();
    let guarded =
        || Migration::new("toy", toy.factory(), toy.factory()).step(thing("lifecycle { prevent_destroy = true }"));
    guarded().verify();
    let watched = toy.clone();
    let report = guarded().stop_when(move || watched.count() > 0).report();
    assert!(!report.is_complete() && toy.count() == 0, "{report}");
}

#[test]
fn what_cannot_be_destroyed_is_listed_and_saved() {
    let (toy, folder) =
        (Toy::new().try_on("delete", |_| Err(Diagnostic::error("In use", ""))), tempfile::tempdir().unwrap());
    let report = migration(&toy, &toy).leftovers_in(folder.path()).report();
    let saved = report.state_files().iter().map(|file| State::load(file).unwrap().addresses().count());
    assert_eq!((saved.sum::<usize>(), report.left_behind().len()), (toy.count(), toy.count()));
    assert_unsafe(report, &["left behind: toy_thing.a", "terraform destroy"]);
}
