//! Runs the tests again when their inputs change.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use planproof::leftovers::FOLDER_PREFIX;
use walkdir::WalkDir;

use crate::eprint;

const INTERVAL: Duration = Duration::from_millis(200);

/// The time of change and the size of each file.
type Snapshot = BTreeMap<PathBuf, (SystemTime, u64)>;

/// Watches a root module and some other files and folders until `should_stop`, and returns the last status.
pub fn repeat(
    module: &Path,
    others: &[PathBuf],
    run: impl Fn() -> ExitCode,
    should_stop: &dyn Fn() -> bool,
) -> ExitCode {
    let look = || snapshot(others.iter().map(PathBuf::as_path).chain([module]));
    // Tests may write files into the module, so a change during a run counts only if it is to one of these.
    let sources = |snapshot: &Snapshot| {
        let is_source = |path: &Path| {
            let is_configuration = [".tf", ".tofu", ".hcl", ".tfvars", ".tf.json", ".tofu.json"]
                .iter()
                .any(|end| path.to_string_lossy().ends_with(end));
            is_configuration || others.iter().any(|other| path.starts_with(other))
        };
        snapshot.clone().into_iter().filter(|(path, _)| is_source(path)).collect::<Snapshot>()
    };
    loop {
        let before = sources(&look());
        let status = run();
        let mut last = look();
        let mut has_changed = sources(&last) != before;
        eprint("\nWatching for changes. Press Ctrl-C to stop.\n");
        loop {
            std::thread::sleep(INTERVAL);
            if should_stop() {
                return status;
            }
            // A binary that is still being written is waited for.
            match look() {
                now if now != last => (last, has_changed) = (now, true),
                _ if has_changed => break,
                _ => {}
            }
        }
    }
}

fn snapshot<'a>(roots: impl Iterator<Item = &'a Path>) -> Snapshot {
    let is_ignored = |name: &str| name == ".git" || name.starts_with(FOLDER_PREFIX);
    let is_wanted = |entry: &walkdir::DirEntry| entry.depth() == 0 || !is_ignored(&entry.file_name().to_string_lossy());
    let entries = roots.flat_map(|root| WalkDir::new(root).follow_links(true).into_iter().filter_entry(is_wanted));
    let state = |entry: walkdir::DirEntry| {
        let metadata = entry.metadata().ok().filter(std::fs::Metadata::is_file)?;
        Some((entry.into_path(), (metadata.modified().ok()?, metadata.len())))
    };
    entries.flatten().filter_map(state).collect()
}
