//! The files that the first release wrote still replay, and still serve as a baseline.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::zoo;

fn stored(name: &str) -> (PathBuf, Vec<Value>) {
    let path = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../fixtures/stored/0.1.0").join(name);
    let file: Value = serde_json::from_str(&std::fs::read_to_string(&path).unwrap()).unwrap();
    (path, file["findings"].as_array().unwrap().clone())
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
    expect_each_to_replay_and_match("regressions.json", &kinds);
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
    expect_each_to_replay_and_match("baseline.json", &kinds);
}

#[test]
fn stored_regressions_stay_whole_when_one_is_added() {
    let ((path, before), copy) = (stored("regressions.json"), tempfile::NamedTempFile::new().unwrap());
    let text = std::fs::read_to_string(path).unwrap();
    // Under another type's name, they are kept without being replayed.
    std::fs::write(&copy, text.replace("zoo_animal", "zoo_other")).unwrap();
    zoo::fuzz("null-becomes-zero", true).regressions(&copy).cases(1).try_run().unwrap();
    let after = std::fs::read_to_string(&copy).unwrap().replace("zoo_other", "zoo_animal");
    let after: Value = serde_json::from_str(&after).unwrap();
    assert_eq!(after["findings"].as_array().unwrap().split_last().unwrap().1, before);
}
