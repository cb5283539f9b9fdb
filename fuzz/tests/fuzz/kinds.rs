//! Every kind in the zoo is found and shrunk, and no mended twin raises an alarm.

use planproof_fuzz::Finding;

use crate::zoo::{self, Kind};

fn find_and_check(kind: &Kind, seed: u64) -> Finding {
    // A warning does not end a run.
    let cases = if kind.may_be_intended { 30 } else { 1000 };
    let report = zoo::fuzz(kind.name, true).seed(seed).cases(cases).fail_fast(true).try_run().unwrap();
    let candidates = if kind.may_be_intended { &report.warnings } else { &report.findings };
    let finding = candidates.iter().find(|finding| finding.property == kind.property).cloned();
    let finding = finding.unwrap_or_else(|| panic!("{} was not found with seed {seed}:\n{report}", kind.name));
    assert!(finding.steps.len() <= kind.shortest + 1, "{} was not shrunk with seed {seed}:\n{finding}", kind.name);
    finding
}

fn check_mended_twins(seed: u64, cases: usize) {
    for kind in zoo::kinds() {
        let report = zoo::fuzz(kind.name, false).seed(seed).cases(cases).try_run().unwrap();
        assert!(report.findings.is_empty() && report.leftovers.is_empty(), "{}:\n{report}", kind.name);
        assert!(report.resources[0].created > cases / 2, "{}:\n{report}", kind.name);
    }
}

/// One test for each group of kinds, so that they run side by side.
macro_rules! found_and_shrunk {
    ($($test:ident: $group:literal,)*) => {$(
        #[test]
        fn $test() {
            zoo::KINDS[$group].iter().for_each(|kind| drop(find_and_check(kind, 0)));
        }
    )*};
}

found_and_shrunk! {
    kinds_that_raise_an_error_are_found_and_shrunk: 0,
    silent_kinds_are_found_and_shrunk: 1,
    kinds_that_need_a_fault_are_found_and_shrunk: 2,
    kinds_in_lists_identities_and_secrets_are_found_and_shrunk: 3,
}

#[test]
fn what_is_carried_in_memory_is_found_and_said_to_need_a_new_provider() {
    let says_so = |kind| find_and_check(kind, 0).summary.contains("only with a new provider");
    assert!(zoo::KINDS[4].iter().all(says_so));
    assert!(!says_so(&zoo::KINDS[0][0]));
    let shortest_run = zoo::fuzz("create-kept-in-memory", true).cases(1).try_run().unwrap();
    assert_eq!(shortest_run.findings.len(), 1, "{shortest_run}");
}

#[test]
fn mended_twins_raise_no_alarm() {
    check_mended_twins(0, 8);
}

#[test]
#[ignore = "prints the table in docs/fuzzing.md; run it in a release build"]
fn cases_needed_on_twenty_seeds() {
    println!("| kind | property | cases | steps | shortest |\n|---|---|---|---|---|");
    for kind in zoo::kinds() {
        let findings: Vec<Finding> = (0..20).map(|seed| find_and_check(kind, seed)).collect();
        let most = |measure: fn(&Finding) -> usize| findings.iter().map(measure).max().unwrap();
        let (cases, steps) = (most(|finding| finding.case), most(|finding| finding.steps.len()));
        println!("| `{}` | `{}` | {cases} | {steps} | {} |", kind.name, kind.property, kind.shortest);
    }
}

#[test]
#[ignore = "takes an hour; run it in a release build"]
fn mended_twins_raise_no_alarm_in_twenty_thousand_cases() {
    for seed in 0..20 {
        check_mended_twins(seed, 1000);
        println!("{} cases on each twin, and no finding", (seed + 1) * 1000);
    }
}
