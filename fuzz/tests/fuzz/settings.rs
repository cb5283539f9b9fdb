//! What an author can tell the fuzzer, in Rust and in a file.

use std::path::PathBuf;

use planproof_fuzz::{Exemption, Fuzz, Hooks, Property};
use planproof_sdk::Value;
use tempfile::TempDir;

use crate::spy::{Plain, Spy};
use crate::zoo::{self, Api};

fn file(text: &str) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("fuzz.toml");
    std::fs::write(&path, text).unwrap();
    (folder, path)
}

#[test]
fn a_strategy_and_a_prefix_shape_the_values() {
    let spy = Spy::default();
    spy.fuzz::<Plain>()
        .values("spy_thing.note", "n[0-9]{3}")
        .unset("spy_thing.size")
        .prefix("tf-test-")
        .cases(10)
        .run();
    assert!(
        spy.texts("note").len() > 3 && spy.texts("note").iter().all(|note| note.len() == 4 && note.starts_with('n'))
    );
    assert!(spy.texts("name").iter().all(|name| name.starts_with("tf-test-")));
    assert!(spy.written().iter().all(|object| object.get("size").unwrap().is_null()));
}

#[test]
fn a_file_supplies_values_surrounding_hcl_and_hooks() {
    let (_folder, path) = file(
        r#"
        hcl = 'resource "terraform_data" "parent" { input = "from the parent" }'
        [resource.spy_thing.values]
        note = { expression = "terraform_data.parent.output" }
        size = [7, 13]
        token = "do-not-print-me"
        [hooks.invariant]
        lucky = '''case $1 in *'"size":13'*'do-not-print'*) echo "unlucky: $1"; exit 1; esac'''
        "#,
    );
    let spy = Spy::default();
    let report = spy.fuzz::<Plain>().config_file(path).cases(3).try_run().unwrap();
    assert!(spy.texts("note").contains(&"from the parent".to_owned()));
    assert!(spy.texts("token").contains(&"do-not-print-me".to_owned()));
    assert_eq!(report.findings[0].property, Property::Invariant);
    assert!(report.findings[0].explanation.starts_with("unlucky"), "{report}");
    assert!(!serde_json::to_string(&report).unwrap().contains("do-not-print-me"), "{report}");
}

#[test]
fn mistakes_in_a_file_are_named() {
    for (text, expected) in [
        ("casez = 1", "unknown field `casez`"),
        ("version = 2", "version 2"),
        ("[resource.spy_thin]", r#"Did you mean "spy_thing"?"#),
        ("[resource.spy_thing.values]\nnotes = 'a'", r#"Did you mean "note"?"#),
        ("[resource.spy_thing.values]\nnote = { pattern = '(' }", "in the values of spy_thing, note"),
        ("[resource.spy_thing]\nimport_id = '{nam}'", r#"Did you mean "name"?"#),
        ("[[exempt]]\nproperty = 'empty-plan'", "missing field `reason`"),
        ("[[exempt]]\nproperty = 'empty'\nreason = 'x'", "unknown variant `empty`"),
        ("[[exempt]]\nattribute = 'nam'\nreason = 'x'", "no resource type has the attribute \"nam\""),
        ("[hooks]\ninventory = 'echo nonsense'", "did not print a JSON object"),
        ("call_timeout_seconds = 1\n[hooks]\ninventory = 'sleep 600 & wait'", "did not end within the call timeout"),
    ] {
        let (_folder, path) = file(text);
        let error = Spy::default().fuzz::<Plain>().config_file(path).try_run().unwrap_err().to_string();
        assert!(error.contains(expected), "{text}: {error}");
    }
}

#[test]
fn an_exemption_covers_only_what_it_names() {
    let findings = |target, property| {
        let exemption = Exemption::because("it is documented").of(target).from(property);
        zoo::fuzz("import-incomplete", true).exempt(exemption).cases(3).try_run().unwrap().findings.len()
    };
    assert_eq!(findings("zoo_animal.x", Property::ImportRoundTrip), 0);
    assert_eq!(findings("zoo_animal", Property::ImportRoundTrip), 0);
    assert_eq!(findings("zoo_animal.note", Property::ImportRoundTrip), 1);
    assert_eq!(findings("zoo_animal.x", Property::EmptyPlan), 1);
}

#[test]
fn a_change_that_a_hook_makes_must_be_noticed() {
    let properties = |buggy| {
        let (api, provider) = (Api::default(), zoo::provider("read-ignores-drift", buggy));
        let tampered = api.clone();
        let change = move |object: &Value| {
            tampered.put(zoo::text(object, "id"), |stored| stored.replaced(&["x".into()], "changed".into())).is_ok()
        };
        let fuzz = Fuzz::new(move || provider(api.clone())).hooks(Hooks::new().tamper("edit x", change));
        let report = fuzz.cases(22).try_run().unwrap();
        report.findings.iter().filter(|it| it.summary.contains("edit x")).map(|it| it.property).collect::<Vec<_>>()
    };
    assert_eq!(properties(true), [Property::DriftNoticed]);
    assert_eq!(properties(false), []);
}

#[test]
fn an_upgrade_is_checked_against_the_old_provider() {
    let upgrade = |buggy| {
        let (api, new, old) =
            (Api::default(), zoo::provider("upgrader-missing", buggy), zoo::provider("error-is-gone", false));
        let same_api = api.clone();
        Fuzz::new(move || new(api.clone())).against(move || old(same_api.clone())).jobs(1).cases(4).try_run().unwrap()
    };
    let report = upgrade(true);
    let operations: Vec<String> = report.findings[0].steps.iter().map(|step| step.operation.to_string()).collect();
    assert_eq!((report.findings[0].property, operations.join(" ").as_str()), (Property::Upgrade, "create upgrade"));
    assert!(report.leftovers.is_empty(), "{report}");
    assert!(upgrade(false).findings.is_empty());
}

#[test]
fn a_seed_gives_the_same_cases_and_each_shard_others() {
    let written = |number| {
        let spy = Spy::default();
        spy.fuzz::<Plain>().seed(5).shard(number, 2).cases(5).run();
        (spy.texts("name"), spy.texts("note"))
    };
    let (first, second) = (written(1), written(2));
    assert_eq!(first, written(1));
    assert!(first.1 != second.1 && first.0.iter().all(|name| name.is_empty() || !second.0.contains(name)));
}

#[test]
fn workers_share_the_cases_and_report_a_cause_once() {
    let report = zoo::fuzz("unset-not-cleared", true).jobs(2).cases(33).try_run().unwrap();
    assert_eq!((report.resources[0].cases, report.findings.len()), (33, 1), "{report}");
}
