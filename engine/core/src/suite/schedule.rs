//! Runs test files side by side where they cannot affect each other, and tells of them in their order.

use std::sync::{Mutex, mpsc};
use std::thread;

use planproof_lang::config::testing::{Subject, TestFile};
use planproof_lang::config::{Config, Resource};

use super::file::FileRun;
use super::{FileReport, Progress, Suite};
use crate::harness::lock;

pub(super) fn run(suite: &Suite, files: &[TestFile], observe: &mut dyn FnMut(Progress<'_>)) -> Vec<FileReport> {
    let cores = thread::available_parallelism().map_or(1, usize::from).min(suite.run_parallelism);
    let carries =
        files.iter().any(|it| it.dialect.rules().tests.overrides_outlive_their_file && !it.overrides.is_empty());
    let has_overrides =
        |file: &TestFile| !file.overrides.is_empty() || file.runs.iter().any(|(run, _)| !run.overrides.is_empty());
    let is_isolated = |file: &TestFile| is_isolated(file) && !(carries && has_overrides(file));
    let mut reports = Vec::new();
    for group in files.chunk_by(|first, second| cores > 1 && is_isolated(first) && is_isolated(second)) {
        if let [file] = group {
            let report = FileRun::execute(suite, file, &mut |event| observe(event.of(&file.name)));
            observe(Progress::Finished(&report));
            reports.push(report);
        } else {
            side_by_side(suite, group, cores, &mut reports, observe);
        }
    }
    reports
}

fn side_by_side(
    suite: &Suite,
    files: &[TestFile],
    cores: usize,
    reports: &mut Vec<FileReport>,
    observe: &mut dyn FnMut(Progress<'_>),
) {
    /// The expressions of a test file are evaluated on the thread that runs it.
    const STACK_BYTES: usize = 16 << 20;
    // Each file's events, and then its report.
    let (senders, receivers): (Vec<_>, Vec<_>) = files.iter().map(|_| mpsc::channel()).unzip();
    let queue = Mutex::new(files.iter().zip(senders));
    let work = || {
        while let Some((file, sender)) = { lock(&queue).next() } {
            let report = FileRun::execute(suite, file, &mut |event| drop(sender.send(Ok(event))));
            _ = sender.send(Err(report));
        }
    };
    thread::scope(|scope| {
        let start = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok();
        if (0..cores.min(files.len())).filter_map(start).count() == 0 {
            work();
        }
        for (file, receiver) in files.iter().zip(receivers) {
            for message in receiver {
                match message {
                    Ok(event) => observe(event.of(&file.name)),
                    Err(report) => {
                        observe(Progress::Finished(&report));
                        reports.push(report);
                    }
                }
            }
        }
    });
}

/// Whether it can change nothing outside its own states: all its providers are mocked, and it has no provisioner.
fn is_isolated(file: &TestFile) -> bool {
    let is_harmless = |subject: &Subject, config: &Config| {
        let is_mocked = |it: &Resource| it.provider.source.is_builtin() || subject.providers.contains_key(&it.provider);
        config.modules().all(|module| {
            module.resources.values().all(|it| is_mocked(it) && it.provisioners.is_empty())
                && module.removed.iter().all(|it| it.provisioners.is_empty())
        })
    };
    file.providers.values().all(|provider| provider.mock.is_some())
        && file.runs.iter().all(|(_, subject)| subject.config.iter().all(|config| is_harmless(subject, config)))
}
