//! What a provider with the legacy type system gets away with: the to-do list for a migration to the Framework.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::OpenOptions;
use std::io::{self, BufRead, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use planproof::engine::locator;
use planproof::model::Step;
use planproof::render::{Secrets, printable};
use planproof::{Diagnostic, Diagnostics};
use serde::{Deserialize, Serialize};

use crate::terraform::view::View;

const VERSION: u32 = 1;

/// One line of the file.
#[derive(Serialize, Deserialize)]
struct Finding {
    version: u32,
    /// The type, and the names that lead to the attribute.
    attribute: String,
    /// The error that it is on the Framework.
    error: String,
    example: String,
    help: Vec<String>,
}

impl Finding {
    fn of(tolerated: &Diagnostic, secrets: &Secrets) -> Option<Self> {
        let (address, violation) =
            (locator::instance(tolerated.address.as_ref()?).ok()?, tolerated.violation.as_ref()?);
        let names = violation.path.iter().filter(|step| matches!(step, Step::Attr(_)));
        Some(Self {
            version: VERSION,
            attribute: format!("{}{}", address.resource.type_name, names.map(ToString::to_string).collect::<String>()),
            error: tolerated.summary.clone(),
            example: secrets.scrub(&violation.to_string()),
            help: tolerated.help.clone(),
        })
    }
}

/// Adds to the file that `PLANPROOF_LEGACY` names. Tests run side by side, so each command appends in one write.
pub fn collect(tolerated: &Diagnostics, view: &View) -> Diagnostics {
    let Some(path) = super::destination("PLANPROOF_LEGACY") else { return Diagnostics::new() };
    let secrets = if tolerated.is_empty() { Secrets::default() } else { view.secrets() };
    let findings = tolerated.iter().filter_map(|it| serde_json::to_string(&Finding::of(it, &secrets)?).ok());
    let lines: String = findings.collect::<BTreeSet<_>>().into_iter().map(|line| line + "\n").collect();
    let file = OpenOptions::new().append(true).create(true).mode(0o600).open(&path);
    let failure = |why| Diagnostic::error("Failed to write to PLANPROOF_LEGACY", format!("{}: {why}.", path.display()));
    file.and_then(|mut file| file.write_all(lines.as_bytes())).err().map(failure).into_iter().collect()
}

/// Print what an SDKv2 provider got away with in a run of acceptance tests, by attribute
#[derive(clap::Args)]
pub struct Arguments {
    /// The file that PLANPROOF_LEGACY named
    file: PathBuf,
}

pub fn run(Arguments { file }: &Arguments) -> ExitCode {
    match report(file) {
        Ok(text) if text.is_empty() => {
            crate::print("No provider relied on the legacy type system.\n");
            ExitCode::SUCCESS
        }
        Ok(text) => {
            crate::print(&printable(&text));
            crate::FOUND.into()
        }
        Err(why) => {
            crate::eprint(&printable(&format!("error: {}: {why}\n", file.display())));
            crate::COULD_NOT_RUN.into()
        }
    }
}

fn report(file: &Path) -> io::Result<String> {
    let mut groups = BTreeMap::<String, BTreeMap<String, (Finding, usize)>>::new();
    for (number, line) in (1..).zip(io::BufReader::new(std::fs::File::open(file)?).lines()) {
        let line = line?;
        if line.trim().is_empty() {
            continue;
        }
        let finding =
            serde_json::from_str(line.trim_start_matches('\u{feff}')).ok().filter(|it: &Finding| it.version == VERSION);
        let finding =
            finding.ok_or_else(|| io::Error::other(format!("line {number} is not a finding of version {VERSION}")))?;
        groups.entry(finding.attribute.clone()).or_default().entry(finding.error.clone()).or_insert((finding, 0)).1 +=
            1;
    }
    let mut text = String::new();
    for (attribute, errors) in groups {
        text += &format!("{attribute}\n");
        for (Finding { error, example, help, .. }, count) in errors.into_values() {
            text += &format!("  {error} ({count}x)\n    {example}\n");
            text.extend(help.iter().map(|help| format!("    help: {help}\n")));
        }
    }
    Ok(text)
}
