//! Results as JUnit XML: a suite for each file, and a case for each run.

use std::error::Error;
use std::path::Path;

use planproof::suite::{FileReport, Messages, Report, Status};
use planproof::{Diagnostics, leftovers};
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

pub fn write(report: &Report, path: &Path) -> Result<(), Box<dyn Error>> {
    write_suites(report.files.iter().map(suite), path)
}

/// For a run without results, so that an earlier run's do not pass for its own.
pub fn write_errors(errors: Diagnostics, path: &Path) -> Result<(), Box<dyn Error>> {
    let mut suite = TestSuite::new("planproof");
    suite.add_test_case(case("planproof", "(not run)", Status::Error, &errors.into()));
    write_suites([suite], path)
}

fn write_suites(suites: impl IntoIterator<Item = TestSuite>, path: &Path) -> Result<(), Box<dyn Error>> {
    let mut xml = quick_junit::Report::new("planproof");
    xml.add_test_suites(suites);
    Ok(std::fs::write(path, xml.to_string()?)?)
}

fn suite(file: &FileReport) -> TestSuite {
    let mut suite = TestSuite::new(&file.name);
    for run in &file.runs {
        let mut case = case(&file.name, &run.name, run.status, &run.messages);
        case.set_time(run.duration);
        suite.add_test_case(case);
    }
    let said = file.messages.to_string() + &leftovers::describe(&file.left_behind, &file.state_files);
    // Otherwise a reader that counts cases would take the file for a pass, an interrupted one too.
    let is_unexplained = file.status == Status::Error && file.runs.iter().all(|run| run.status <= Status::Pass);
    if file.messages.has_errors() || is_unexplained {
        suite.add_test_case(case(&file.name, "(set-up and clean-up)", Status::Error, &file.messages));
    }
    if !said.is_empty() {
        suite.set_system_err(said);
    }
    suite
}

fn case(file: &str, name: &str, status: Status, messages: &Messages) -> TestCase {
    let mut outcome = match status {
        Status::Pass => TestCaseStatus::success(),
        Status::Skip => TestCaseStatus::skipped(),
        Status::Fail => TestCaseStatus::non_success(NonSuccessKind::Failure),
        _ => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    if let Some(first) = messages.errors().next() {
        outcome.set_message(&first.summary).set_description(messages.to_string());
    }
    let mut case = TestCase::new(name, outcome);
    case.set_classname(file);
    if !messages.has_errors() && !messages.is_empty() {
        case.set_system_err(messages.to_string());
    }
    case
}
