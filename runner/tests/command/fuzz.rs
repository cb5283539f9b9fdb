//! `planproof fuzz`, as far as it goes without a provider binary.

use crate::project::{Project, expect_exit};

#[test]
fn what_is_no_provider_is_refused_by_name() {
    let project = Project::with(&[("notes.txt", "")]);
    assert!(expect_exit(&mut project.command("fuzz notes.txt"), 2).contains("notes.txt"));

    let printed = project.command("fuzz missing --json").output().unwrap().stdout;
    let report: serde_json::Value = serde_json::from_slice(&printed).unwrap();
    assert!(report["error"].as_str().unwrap().contains("missing"), "{report}");
}

#[test]
fn bad_options_and_files_end_with_status_2() {
    let project = Project::with(&[("fuzz.toml", "sed = 1")]);
    assert!(expect_exit(&mut project.command("fuzz provider --config fuzz.toml"), 2).contains("unknown field `sed`"));
    assert!(expect_exit(&mut project.command("fuzz provider --shard 3/2"), 2).contains("such as 2/4"));
    assert!(expect_exit(&mut project.command("fuzz provider --seconds 0"), 2).contains("above 0"));
}
