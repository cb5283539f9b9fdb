//! The files that each release wrote still open whole.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::zoo::{self, family};

fn in_store(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../fixtures/stored").join(name)
}

fn read(path: &Path) -> Value {
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

fn stored(name: &str) -> (PathBuf, Vec<Value>) {
    let path = in_store(name);
    let findings = read(&path)["findings"].as_array().unwrap().clone();
    (path, findings)
}

/// Replays each entry by itself on the kind that it came from, with the whole file as the baseline.
fn expect_each_to_replay_and_match(name: &str, kinds: &[&str]) {
    let (path, entries) = stored(name);
    assert_eq!(entries.len(), kinds.len());
    for (entry, kind) in entries.iter().zip(kinds) {
        let one = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&one, json!({ "version": 1, "findings": [entry] }).to_string()).unwrap();
        let report = zoo::fuzz(kind, true).regressions(&one).baseline(&path).cases(1).try_run().unwrap();
        assert!(report.known.iter().any(|known| json!(known.property) == entry["property"]), "{kind}: {report}");
    }
}

#[test]
fn stored_regressions_replay() {
    let kinds = [
        "set-element-rewritten",
        "unknown-skips-replace",
        "panic-on-empty-block",
        "id-separator-in-name",
        "gone-is-an-error",
        "upgrader-missing",
        "zero-value-not-sent",
        "read-ignores-drift",
        "import-incomplete",
        "error-is-gone",
        "read-lags-create",
        "failed-update-saved",
        "list-misses-objects",
    ];
    expect_each_to_replay_and_match("0.1.0/regressions.json", &kinds);
}

#[test]
fn a_stored_baseline_matches() {
    let kinds = [
        "list-reordered",
        "unknown-not-decodable",
        "json-compared-as-text",
        "computed-forces-replace",
        "delete-error-swallowed",
        "identity-follows-name",
        "secret-in-id",
        "id-separator-in-name",
        "gone-is-an-error",
    ];
    expect_each_to_replay_and_match("0.1.0/baseline.json", &kinds);
}

#[test]
fn stored_regressions_stay_whole_when_one_is_added() {
    for name in ["0.1.0/regressions.json", "0.2.0/regressions.json"] {
        let ((path, before), copy) = (stored(name), tempfile::NamedTempFile::new().unwrap());
        let text = std::fs::read_to_string(path).unwrap();
        // Under other types' names, they are kept without being replayed.
        std::fs::write(&copy, text.replace("zoo_", "zoo_other_")).unwrap();
        zoo::fuzz("null-becomes-zero", true).regressions(&copy).cases(1).try_run().unwrap();
        let after = std::fs::read_to_string(&copy).unwrap().replace("zoo_other_", "zoo_");
        let after: Value = serde_json::from_str(&after).unwrap();
        assert_eq!(after["findings"].as_array().unwrap().split_last().unwrap().1, before);
    }
}

#[test]
fn regressions_with_parents_replay() {
    let (_, entries) = stored("0.2.0/regressions.json");
    assert_eq!(entries.len(), family::KINDS.len());
    for (entry, (kind, property, ..)) in entries.iter().zip(family::KINDS) {
        let out = tempfile::tempdir().unwrap();
        std::fs::write(out.path().join("case.json"), json!({ "version": 2, "findings": [entry] }).to_string()).unwrap();
        let report = family::Api::with_bug(kind).fuzz().replay(out.path()).try_run().unwrap();
        assert!(report.findings.iter().any(|found| found.property == property), "{kind}: {report}");
    }
}

#[test]
fn what_was_learnt_stays_whole_and_is_taken_up() {
    let (out, mut before) = (tempfile::tempdir().unwrap(), read(&in_store("0.2.0/learnt.json")));
    // The run learns nothing about these, so they are only read and written again.
    for name in ["zoo_bowl", "zoo_pen"] {
        before["types"][format!("{name}_other")] = before["types"][name].clone();
    }
    std::fs::write(out.path().join("learnt.json"), before.to_string()).unwrap();
    family::Api::default().fuzz().cases(2).out(&out).run();
    let after = read(&out.path().join("learnt.json"));
    for name in ["zoo_bowl", "zoo_pen"] {
        let (before, after, other) = (&before["types"], &after["types"], format!("{name}_other"));
        assert_eq!(after[&other], before[&other]);
        assert_eq!(after[name]["schema"], before[name]["schema"]);
        assert!(after[name]["swept"].as_u64() >= before[name]["swept"].as_u64(), "{name} started afresh");
    }
}

#[test]
fn a_stored_journal_is_swept() {
    let (api, out) = (family::Api::default(), tempfile::tempdir().unwrap());
    // These get the ids from `id-1` on, of which the journal has the last two.
    planproof::Harness::new().provider("zoo", api.provider()).destroy_on_drop(false).apply(
        r#"resource "zoo_pen" "other" { name = "other" }
           resource "zoo_pen" "a" {
             name       = "rkgfna"
             depends_on = [zoo_pen.other]
           }
           resource "zoo_bowl" "a" {
             name   = "mmzzra"
             pen_id = zoo_pen.a.id
           }"#,
    );
    std::fs::copy(in_store("0.2.0/journal.jsonl"), out.path().join("planproof-journal-a")).unwrap();
    let swept = planproof_fuzz::sweep(Some(out.path()), None, |_: Option<&Path>| Some(api.provider())).unwrap();
    assert_eq!(swept.removed, [r#"zoo_bowl ("id-3")"#, r#"zoo_pen ("id-2")"#]);
    assert_eq!((swept.left.len(), api.count()), (0, 1));
}
