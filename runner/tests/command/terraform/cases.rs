//! The cases that were recorded from Terraform, through the command: each plan is saved, and applied by another process.

use planproof_fixtures::driver::Terraform;
use planproof_fixtures::suite::{Case, Records, case_files, cases_folder};

fn expect_agreement(folder: &str) {
    let command = Terraform::at(env!("CARGO_BIN_EXE_planproof"));
    let (mut count, mut failures) = (0, Vec::new());
    for file in case_files(&cases_folder().join(folder)).unwrap() {
        let records = Records::beside(&file).unwrap();
        for case in Case::load(&file).unwrap().iter().filter(|case| !case.needs_plugins()) {
            let mismatch = records.check(case, &command, &[0]).unwrap();
            failures.extend(mismatch.map(|mismatch| format!("{}: {mismatch}", case.title(&file))));
            count += 1;
        }
    }
    assert!(count > 0 && failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn the_lifecycle_cases_agree() {
    expect_agreement("lifecycle");
}

#[test]
fn the_protocol_cases_agree() {
    expect_agreement("protocol");
}
