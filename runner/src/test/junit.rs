//! Results as JUnit XML: a suite for each file, and a case for each run.

use std::error::Error;
use std::path::Path;

use planproof::suite::{FileReport, Messages, Report, Status};
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

pub fn write(report: &Report, path: &Path) -> Result<(), Box<dyn Error>> {
    let mut xml = quick_junit::Report::new("planproof");
    xml.add_test_suites(report.files.iter().map(suite));
    Ok(std::fs::write(path, xml.to_string()?)?)
}

fn suite(file: &FileReport) -> TestSuite {
    let mut suite = TestSuite::new(&file.name);
    for run in &file.runs {
        let mut case = case(file, &run.name, run.status, &run.messages);
        case.set_time(run.duration);
        suite.add_test_case(case);
    }
    // Otherwise a reader that counts cases would take the file for a pass.
    if file.messages.has_errors() {
        suite.add_test_case(case(file, "(set-up and clean-up)", Status::Error, &file.messages));
    }
    suite
}

fn case(file: &FileReport, name: &str, status: Status, messages: &Messages) -> TestCase {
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
    case.set_classname(&file.name);
    case
}
