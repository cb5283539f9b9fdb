//! A suite as cases of `cargo test`.

use std::process::ExitCode;
use std::sync::Arc;

use libtest_mimic::{Arguments, Trial};

use super::file::FileRun;
use super::{Messages, Status, Suite};

impl Suite {
    /// One case for each test file, named after it. If the files cannot be loaded, a single case fails with the reason.
    pub fn cases(&self) -> Vec<Trial> {
        let (files, suite) = match self.load() {
            Ok((tests, suite)) if !tests.files.is_empty() => (tests.files, suite),
            failed => {
                let why = match failed {
                    Ok((tests, _)) => format!("{}there is no test file", Messages::from(tests.warnings)),
                    Err(errors) => Messages::from(errors).to_string(),
                };
                return vec![Trial::test(self.folder.to_string_lossy(), move || Err(why.into()))];
            }
        };
        let case = |file: super::TestFile| {
            // Cases run in any order, so each is as if a filter had chosen it alone.
            let suite = Self { carried: Arc::default(), ..suite.clone() };
            Trial::test(file.name.clone(), move || {
                let report = FileRun::execute(&suite, &file, &mut |_| {});
                if report.status == Status::Pass { Ok(()) } else { Err(report.into()) }
            })
        };
        files.into_iter().map(case).collect()
    }

    /// The `main` of a test target with `harness = false`. It takes `cargo test`'s filters and options.
    pub fn main(&self) -> ExitCode {
        libtest_mimic::run(&Arguments::from_args(), self.cases()).exit_code()
    }
}
