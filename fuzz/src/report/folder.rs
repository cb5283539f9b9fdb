//! A finding as a folder: its steps as .tf files, and a script that shows it in real Terraform.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::text::headline;
use super::{Action, Finding, Report, Sign, Step};
use crate::Error;
use crate::error::{lock_folder, read_text, write_text};
use crate::pattern::pattern;
use crate::settings::Settings;
use crate::subject::placeholder;

/// The functions that every script uses.
const PRELUDE: &str = include_str!("prelude.sh");

/// The file that says which finding a folder is for, since several may have one name.
const CAUSE: &str = ".cause";

impl Report {
    pub(crate) fn write_folders(&mut self, out: &Path, settings: &Settings) -> Result<(), Error> {
        if self.findings.is_empty() && self.warnings.is_empty() {
            return Ok(());
        }
        let _turn = lock_folder(out)?;
        for (group, findings) in [("findings", &mut self.findings), ("warnings", &mut self.warnings)] {
            for finding in findings {
                let slug = finding.slug();
                let names = std::iter::once(slug.clone()).chain((2..).map(|number| format!("{slug}_{number}")));
                let cause = serde_json::json!(finding.cause).to_string();
                let is_free =
                    |folder: &PathBuf| !folder.exists() || read_text(&folder.join(CAUSE)).is_ok_and(|it| it == cause);
                finding.folder = names.map(|name| out.join(group).join(name)).find(is_free);
                if let Some(folder) = &finding.folder {
                    // An earlier run may have written other steps for the same finding.
                    _ = std::fs::remove_dir_all(folder.join("steps"));
                    write_text(&folder.join(CAUSE), &cause)?;
                    finding.write(folder, &settings.binaries)?;
                }
            }
        }
        Ok(())
    }
}

impl Finding {
    /// Writes `steps/*.tf`, `reproduce.sh`, which runs them in real Terraform, `test.rs` and `README.txt`.
    /// The script takes the provider's binary from `$PROVIDER`.
    pub fn write_folder(&self, folder: impl AsRef<Path>) -> Result<(), Error> {
        self.write(folder.as_ref(), &[None, None])
    }

    fn write(&self, folder: &Path, binaries: &[Option<PathBuf>; 2]) -> Result<(), Error> {
        for (at, step) in self.steps.iter().enumerate() {
            write_text(&folder.join("steps").join(file_name(at, step)), &step.hcl)?;
        }
        write_text(&folder.join("reproduce.sh"), &self.script(binaries))?;
        write_text(&folder.join("test.rs"), &self.to_rust_test())?;
        write_text(&folder.join("README.txt"), &format!("{self}\nTo see it in Terraform: sh reproduce.sh\n"))
    }

    fn script(&self, binaries: &[Option<PathBuf>; 2]) -> String {
        let replay = &self.replay;
        let has_upgrade = self.steps.iter().any(|step| step.operation == Action::Upgrade);
        let mut script = format!("#!/bin/sh\n# {}\n# Exits with 0 if Terraform shows the finding.\n\n", headline(self));
        for (name, binary) in ["PROVIDER", "OLD_PROVIDER"].iter().zip(binaries).take(1 + usize::from(has_upgrade)) {
            _ = match binary {
                Some(path) => writeln!(script, "[ -n \"${name}\" ] || {name}={}", quoted(&path.to_string_lossy())),
                None => writeln!(script, ": \"${{{name}:?must be the absolute path of the provider binary}}\""),
            };
        }
        // Without these, the provider might reach a real API where the run had a mock.
        for name in replay.environment.iter().filter(|name| pattern!(r"^[A-Za-z_]\w*$").is_match(name)) {
            _ = writeln!(script, ": \"${{{name}?must be as it was for the run}}\"");
        }
        for (variable, _) in &replay.variables {
            _ = writeln!(script, ": \"${{TF_VAR_{variable}:?must be the sensitive value that was supplied}}\"");
        }
        _ = writeln!(
            script,
            "name={}\nsource={}\n\n{PRELUDE}",
            quoted(&replay.provider),
            quoted(&self.provider_source())
        );
        _ = writeln!(script, "use \"${}\"", if has_upgrade { "OLD_PROVIDER" } else { "PROVIDER" });

        let last = self.steps.len().saturating_sub(1);
        let watched = replay.shown_in.as_ref().filter(|_| replay.sign == Sign::ChangedValue);
        let watched = watched.zip(self.steps.last()).map(|(name, step)| quoted(&format!("{}.{name}", step.address)));
        for (at, step) in self.steps.iter().enumerate() {
            _ = writeln!(script, "\n# {}. {}", at + 1, step.operation);
            if let Some(watched) = watched.as_ref().filter(|_| at == self.last_change()) {
                _ = writeln!(script, "before=$(value {watched})");
            }
            if let Some(fault) = &step.fault {
                _ = writeln!(script, "by_hand {}", quoted(&format!("Arrange that, during the next apply, {fault}")));
            }
            _ = writeln!(script, "step {}\n{}", file_name(at, step), commands(step));
            if at == last && watched.is_some() && matches!(step.operation, Action::Plan | Action::Upgrade) {
                script += "run apply -refresh-only -auto-approve\n";
            }
        }
        let verdict = match (replay.sign, watched) {
            (Sign::Error, _) => "verdict 'the last step fails' failed".to_owned(),
            (Sign::Changes, _) => "verdict 'the plan is not empty' [ \"$status\" = 2 ]".to_owned(),
            (Sign::NoChanges, _) => "verdict 'the plan is empty, and should not be' [ \"$status\" = 0 ]".to_owned(),
            (Sign::Replacement, _) => "verdict 'the object is replaced' grep -q 'must be replaced' last.log".to_owned(),
            (_, Some(watched)) => {
                format!("after=$(value {watched})\nverdict 'the value changes' [ \"$before\" != \"$after\" ]")
            }
            _ => "echo 'Terraform itself does not point this out: see README.txt for what to look at.'".to_owned(),
        };
        script + "\n" + &verdict + "\n"
    }

    /// The step before which a value is as it should be.
    pub(super) fn last_change(&self) -> usize {
        match &self.steps[..] {
            [.., import, plan] if (import.operation, plan.operation) == (Action::Import, Action::Plan) => {
                self.steps.len() - 2
            }
            steps => steps.len().saturating_sub(1),
        }
    }

    /// The source that the configuration gives the provider, or else the one that Terraform assumes.
    fn provider_source(&self) -> String {
        let hcl = self.steps.first().map_or("", |step| step.hcl.as_str());
        let declared = pattern!(r#"(\w+)\s*=\s*\{[^}]*source\s*=\s*"([\w./-]+)""#).captures_iter(hcl);
        let mut own = declared.filter(|groups| groups[1] == self.replay.provider).map(|groups| groups[2].to_owned());
        own.next().unwrap_or_else(|| format!("hashicorp/{}", self.replay.provider))
    }
}

fn file_name(at: usize, step: &Step) -> String {
    format!("{}-{}.tf", at + 1, step.operation)
}

fn commands(step: &Step) -> String {
    let (address, argument) = (quoted(&step.address), step.argument.as_deref().unwrap_or_default());
    let plan = "run plan -detailed-exitcode";
    match step.operation {
        Action::Create | Action::Update | Action::Destroy => "run apply -auto-approve".to_owned(),
        Action::Replace => format!("run apply -auto-approve -replace={address}"),
        Action::CreateAfresh => format!("run destroy -auto-approve -target={address}\nrun apply -auto-approve"),
        Action::Plan => plan.to_owned(),
        Action::Refresh => "run apply -refresh-only -auto-approve".to_owned(),
        Action::Vanish | Action::Drift => {
            "cp terraform.tfstate kept.tfstate\nrun apply -auto-approve\ncp kept.tfstate terraform.tfstate".to_owned()
        }
        Action::Import => {
            let template = planproof_model::HclQuoted(argument).to_string();
            let id = placeholder()
                .replace_all(&template, |groups: &regex::Captures| format!("${{{}.{}}}", step.address, &groups[1]));
            format!("id=$(text {})\nrun state rm {address}\nrun import {address} \"$id\"", quoted(&id))
        }
        Action::ImportByIdentity => format!("import_by_identity {address}\n{plan}"),
        Action::List => format!("printf %s {} > main.tfquery.hcl\nrun query", quoted(argument)),
        Action::Tamper => format!("by_hand {}", quoted(&format!("Change the object as the hook {argument:?} does"))),
        Action::Backdate => format!("backdate {}\n{plan}", quoted(argument)),
        Action::Upgrade => format!("use \"$PROVIDER\"\n{plan}"),
    }
}

/// Text as one word of a shell command.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
