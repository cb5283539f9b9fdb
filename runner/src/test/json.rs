//! Results as the lines of `terraform test -json`.

use planproof::model::Span;
use planproof::suite::{Progress, Report, Status};
use planproof::{Diagnostic, Diagnostics, leftovers};
use serde_json::{Value, json};

pub fn progress(progress: Progress<'_>) -> String {
    match progress {
        Progress::Starting(path) => {
            let about = json!({ "path": path, "progress": "starting" });
            line("test_file", about, &format!("{path}... in progress"), Some(path), None)
        }
        Progress::Ran(path, run) => {
            let (name, status) = (&run.name, run.status.to_string());
            let about = json!({ "path": path, "run": name, "progress": "complete", "status": status });
            let plan =
                run.plan.iter().map(|plan| line("test_plan", json!({ "text": plan }), plan, Some(path), Some(name)));
            line("test_run", about, &format!("  {name:?}... {status}"), Some(path), Some(name))
                + &plan.collect::<String>()
                + &diagnostics(&run.messages, Some(path), Some(name))
        }
        Progress::Finished(file) => {
            let (path, status) = (&file.name, file.status.to_string());
            let mut lines = diagnostics(&file.messages, Some(path), None);
            if !file.left_behind.is_empty() {
                let left: Vec<_> = file.left_behind.iter().map(|address| json!({ "instance": address })).collect();
                let files: Vec<_> = file.state_files.iter().map(|file| file.to_string_lossy()).collect();
                lines += &line(
                    "test_cleanup",
                    json!({ "failed_resources": left, "state_files": files }),
                    &format!("Objects are left behind.\n{}", leftovers::describe(&file.left_behind, &file.state_files)),
                    Some(path),
                    None,
                );
            }
            let about = json!({ "path": path, "progress": "complete", "status": status });
            lines + &line("test_file", about, &format!("{path}... {status}"), Some(path), None)
        }
        _ => String::new(),
    }
}

pub fn summary(report: &Report) -> String {
    let about = json!({
        "status": report.status().to_string(),
        "passed": report.count(Status::Pass),
        "failed": report.count(Status::Fail),
        "errored": report.count(Status::Error),
        "skipped": report.count(Status::Skip),
    });
    line("test_summary", about, &report.summary(), None, None)
}

pub fn diagnostics(diagnostics: &Diagnostics, file: Option<&str>, run: Option<&str>) -> String {
    let one = |diagnostic: &Diagnostic| {
        let (severity, label) = if diagnostic.is_error() { ("error", "Error") } else { ("warning", "Warning") };
        let about = json!({
            "severity": severity,
            "summary": diagnostic.summary,
            "detail": diagnostic.detail,
            "address": diagnostic.address,
            "range": diagnostic.span.as_ref().map(range),
            "notes": diagnostic.notes,
            "help": diagnostic.help,
        });
        line("diagnostic", about, &format!("{label}: {}", diagnostic.summary), file, run)
    };
    diagnostics.iter().map(one).collect()
}

fn range(span: &Span) -> Value {
    let position = |byte: usize| {
        let (line, column) = Span::new(span.file(), byte..byte).position();
        json!({ "line": line, "column": column, "byte": byte })
    };
    json!({ "filename": span.file().name(), "start": position(span.range().start), "end": position(span.range().end) })
}

fn line(kind: &str, about: Value, message: &str, file: Option<&str>, run: Option<&str>) -> String {
    let level = match about["severity"].as_str() {
        Some("error") => "error",
        Some(_) => "warn",
        None => "info",
    };
    let mut event = json!({ "@level": level, "@message": message, "@module": "planproof", "type": kind, kind: about });
    for (key, name) in [("@testfile", file), ("@testrun", run)] {
        name.into_iter().for_each(|name| event[key] = name.into());
    }
    format!("{event}\n")
}
