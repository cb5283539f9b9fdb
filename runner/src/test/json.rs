//! Results as the lines of `terraform test -json`.

use planproof::render::Secrets;
use planproof::suite::{FileReport, Messages, Progress, Report, RunReport, Status};
use planproof::{Dialect, leftovers};
use serde_json::{Value, json};

use crate::print;
use crate::terraform::{diagnostic_json, event_line, version_event};

pub struct Stream(pub Dialect);

/// The file and the run that an event is about.
#[derive(Clone, Copy, Default)]
struct Place<'a>(Option<&'a str>, Option<&'a str>);

impl Stream {
    pub fn begin(&self) {
        let (message, members) = version_event(self.0);
        self.log("info", "version", &message, members, Place::default());
    }

    pub fn progress(&self, progress: Progress<'_>) {
        let tells_all = self.0.rules().tests.report_progress;
        match progress {
            Progress::Found(files, warnings) => {
                self.diagnostics(warnings);
                let count = |n: usize, noun: &str| format!("{n} {noun}{}", if n == 1 { "" } else { "s" });
                let runs = count(files.iter().map(|(_, runs)| runs.len()).sum(), "run block");
                let message = format!("Found {} and {runs}", count(files.len(), "file"));
                let listed = files.iter().map(|(file, runs)| (file.clone(), json!((!runs.is_empty()).then_some(runs))));
                self.event("test_abstract", &message, listed.collect(), Place::default());
            }
            Progress::Finished(file) if !tells_all => {
                self.verdict(Place(Some(&file.name), None), file.status);
                file.runs.iter().for_each(|run| self.ran(&file.name, run));
                self.messages(&file.messages, Place(Some(&file.name), None));
                self.left_behind(file);
            }
            _ if !tells_all => {}
            Progress::Starting(file) => self.step(Place(Some(file), None), "starting", "in progress"),
            Progress::Running(file, run) => self.step(Place(Some(file), Some(run)), "starting", "in progress"),
            Progress::Ran(file, run) => self.ran(file, run),
            Progress::TearingDown(file) => self.step(Place(Some(file), None), "teardown", "tearing down"),
            Progress::Destroying(file, run) => self.step(Place(Some(file), Some(run)), "teardown", "tearing down"),
            Progress::Finished(file) => {
                self.left_behind(file);
                self.verdict(Place(Some(&file.name), None), file.status);
                self.messages(&file.messages, Place(Some(&file.name), None));
            }
            _ => {}
        }
    }

    pub fn summary(&self, report: &Report) {
        let about = json!({
            "status": report.status().to_string(),
            "passed": report.count(Status::Pass),
            "failed": report.count(Status::Fail),
            "errored": report.count(Status::Error),
            "skipped": report.count(Status::Skip),
        });
        self.event("test_summary", &report.summary(), about, Place::default());
    }

    pub fn diagnostics(&self, messages: &Messages) {
        self.messages(messages, Place::default());
    }

    /// Text that Terraform has no event for.
    pub fn say(&self, text: &str) {
        self.log("info", "log", text.trim_end(), json!({}), Place::default());
    }

    fn step(&self, place: Place<'_>, progress: &str, words: &str) {
        let about = if place.1.is_some() {
            json!({ "progress": progress, "elapsed": 0 })
        } else {
            json!({ "progress": progress })
        };
        self.status(place, words, about);
    }

    fn verdict(&self, place: Place<'_>, status: Status) {
        let mut about = json!({ "status": status.to_string() });
        if self.0.rules().tests.report_progress {
            about["progress"] = "complete".into();
        }
        self.status(place, &status.min(Status::Fail).to_string(), about);
    }

    fn status(&self, place @ Place(file, run): Place<'_>, words: &str, mut about: Value) {
        about["path"] = file.into();
        let Some(run) = run else {
            return self.event("test_file", &format!("{}... {words}", file.unwrap_or_default()), about, place);
        };
        about["run"] = run.into();
        self.event("test_run", &format!("  {run:?}... {words}"), about, place);
    }

    fn ran(&self, file: &str, run: &RunReport) {
        let place = Place(Some(file), Some(&run.name));
        self.verdict(place, run.status);
        run.plan.iter().for_each(|plan| self.event("test_plan", plan, json!({ "text": plan }), place));
        self.messages(&run.messages, place);
    }

    fn left_behind(&self, FileReport { name, left_behind, state_files, .. }: &FileReport) {
        if !left_behind.is_empty() {
            let left: Vec<_> = left_behind.iter().map(|address| json!({ "instance": address })).collect();
            let files: Vec<_> = state_files.iter().map(|file| file.to_string_lossy()).collect();
            let message = format!("Objects are left behind.\n{}", leftovers::describe(left_behind, state_files));
            let members = json!({ "test_cleanup": { "failed_resources": left, "state_files": files } });
            self.log("error", "test_cleanup", &message, members, Place(Some(name), None));
        }
    }

    fn messages(&self, messages: &Messages, place: Place<'_>) {
        let secrets: &Secrets = messages.secrets();
        for diagnostic in messages.iter() {
            let (level, label) = if diagnostic.is_error() { ("error", "Error") } else { ("warn", "Warning") };
            let mut about = diagnostic_json(diagnostic, secrets);
            (about["notes"], about["help"]) = (json!(diagnostic.notes), json!(diagnostic.help));
            diagnostic.address.iter().for_each(|address| about["address"] = address.as_str().into());
            self.log(
                level,
                "diagnostic",
                &format!("{label}: {}", diagnostic.summary),
                json!({ "diagnostic": about }),
                place,
            );
        }
    }

    fn event(&self, kind: &str, message: &str, about: Value, place: Place<'_>) {
        self.log("info", kind, message, json!({ kind: about }), place);
    }

    fn log(&self, level: &str, kind: &str, message: &str, mut members: Value, Place(file, run): Place<'_>) {
        for (key, name) in [("@testfile", file), ("@testrun", run)] {
            name.into_iter().for_each(|name| members[key] = name.into());
        }
        print(&event_line(self.0, level, kind, message, members));
    }
}
