//! Removes what killed runs have left, by their journals.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use planproof_model::provider::ProviderFactory;
use serde::Serialize;

use super::journal::{self, Entry};
use super::recovery::Recovery;
use super::{Release, Session};
use crate::Error;
use crate::case::Outlines;
use crate::error::read_text;
use crate::settings::{Examples, Settings, Setup, Subject, World};

/// What a [`sweep`] did.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Swept {
    /// The objects that are gone now, by type and id.
    pub removed: Vec<String>,
    /// Those that may still exist, each with why.
    pub left: Vec<(String, String)>,
    /// The journals of runs that are still going, which were left alone.
    pub running: Vec<PathBuf>,
}

/// Destroys the objects that runs made and did not destroy, children first.
///
/// `out` is the folder that the runs wrote to, if they had one. With `config`, that file says how to reach the API;
/// without, the environment must have the variables that the runs passed on. `provider` is told the binary that a
/// run used, if it used one.
pub fn sweep<P: ProviderFactory>(
    out: Option<&Path>,
    config: Option<&Path>,
    provider: impl Fn(Option<&Path>) -> Option<P>,
) -> Result<Swept, Error> {
    let folder = out.map_or_else(std::env::temp_dir, Path::to_owned);
    let files = std::fs::read_dir(&folder).map_err(|error| Error::in_file(&folder, error))?.flatten();
    let files = files
        .filter(|it| it.file_name().to_string_lossy().starts_with(journal::PREFIX) && (out.is_some() || is_own(it)));
    let mut swept = Swept::default();
    for path in files.map(|file| file.path()) {
        let file = File::open(&path).map_err(|error| Error::in_file(&path, error))?;
        if file.try_lock().is_err() {
            swept.running.push(path);
            continue;
        }
        let mut is_clear = true;
        for (setup, entries) in journal::read(&path, &read_text(&path)?)?.into_iter().rev() {
            let factory = provider(setup.binary.as_deref())
                .ok_or_else(|| Error::in_file(&path, "it names no provider binary"))?;
            is_clear &= remove(&setup, &entries, Arc::new(factory), config, &mut swept)?;
        }
        if is_clear {
            std::fs::remove_file(&path).map_err(|error| Error::in_file(&path, error))?;
        }
    }
    Ok(swept)
}

/// A journal names a program to run, and anybody can write among the temporary files.
#[cfg(unix)]
fn is_own(file: &std::fs::DirEntry) -> bool {
    file.metadata().is_ok_and(|it| std::os::unix::fs::MetadataExt::uid(&it) == rustix::process::getuid().as_raw())
}

#[cfg(not(unix))]
fn is_own(_: &std::fs::DirEntry) -> bool {
    true
}

/// Says whether another sweep would have nothing more to try.
fn remove(
    setup: &Setup,
    entries: &[Entry],
    factory: Arc<dyn ProviderFactory>,
    config: Option<&Path>,
    swept: &mut Swept,
) -> Result<bool, Error> {
    let mut settings = Settings::default();
    match config {
        Some(file) => settings.read_file(file)?,
        None => setup.restore(&mut settings)?,
    }
    settings.interception = None;
    let world: World = Box::new(move || (factory.clone(), None));
    let mut session = Session::new(&world, &settings)?;
    let outlines = Outlines::new(session.schema(Release::New)?);
    let newest = entries.last().map_or("", |entry| entry.type_name.as_str());
    let subject = Subject::new(newest, &outlines, &settings, &Examples::default())?;
    session.name_provider(&subject.provider);

    let mut recovery = Recovery { session: &mut session, subject: &subject };
    let (made, unsure): (Vec<Entry>, Vec<Entry>) = entries.iter().cloned().partition(Entry::was_made);
    for entry in unsure.iter().rev().filter(|it| !made.iter().any(|made| it.is_change_of(made))) {
        match recovery.remove(entry).and_then(|was_found| Ok(was_found || recovery.remove_by_name(entry, &outlines)?)) {
            Ok(true) => swept.removed.push(subject.redact(&entry.describe())),
            // It went with its parent, if it ever was.
            Ok(false)
                if (entry.is_predictable && !entry.ids().is_empty())
                    || made.iter().any(|it| it.is_parent_of(entry)) => {}
            Ok(false) => {
                swept.left.push((subject.redact(&entry.describe()), "the run ended before its id was known".into()))
            }
            Err(reason) => swept.left.push((subject.redact(&entry.describe()), subject.redact(&reason))),
        }
    }
    let failures = recovery.remove_all(&made);
    let is_gone = |entry: &&Entry| failures.iter().all(|(failed, _)| failed.describe() != entry.describe());
    swept.removed.extend(made.iter().rev().filter(is_gone).map(|entry| subject.redact(&entry.describe())));
    swept
        .left
        .extend(failures.iter().map(|(entry, reason)| (subject.redact(&entry.describe()), subject.redact(reason))));
    Ok(failures.is_empty())
}
