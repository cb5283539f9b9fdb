//! A finding as a script that shows it in real Terraform.

use std::fmt::Write;
use std::path::PathBuf;

use super::text::headline;
use crate::pattern::pattern;
use crate::properties::Sign;
use crate::settings::placeholder;
use crate::{Action, Finding, Property, Step};

/// The functions that every script uses.
const PRELUDE: &str = include_str!("prelude.sh");

impl Finding {
    pub(super) fn script(&self, binaries: &[Option<PathBuf>; 2]) -> String {
        let replay = &self.replay;
        let has_upgrade = self.steps.iter().any(|step| step.operation == Action::Upgrade);
        let is_race = self.steps.iter().any(|step| step.operation == Action::CreateTogether);
        let mut script = format!("#!/bin/sh\n# {}\n# Exits with 0 if Terraform shows the finding.\n\n", headline(self));
        for (name, binary) in ["PROVIDER", "OLD_PROVIDER"].iter().zip(binaries).take(1 + usize::from(has_upgrade)) {
            _ = match binary {
                Some(path) => writeln!(script, "[ -n \"${name}\" ] || {name}={}", quoted(&path.to_string_lossy())),
                None => writeln!(script, ": \"${{{name}:?must be the absolute path of the provider binary}}\""),
            };
        }
        // Without these, the provider might reach a real API where the run had a mock.
        for name in replay.setup.environment.iter().filter(|name| pattern!(r"^[A-Za-z_]\w*$").is_match(name)) {
            _ = writeln!(script, ": \"${{{name}?must be as it was for the run}}\"");
        }
        for (variable, _) in &replay.setup.variables {
            _ = writeln!(script, ": \"${{TF_VAR_{variable}:?must be the sensitive value that was supplied}}\"");
        }
        _ = writeln!(
            script,
            "name={}\nsource={}\n\n{PRELUDE}",
            quoted(&replay.setup.provider),
            quoted(&replay.setup.source())
        );
        if !replay.case.parents.is_empty() || is_race {
            script += "# Only the objects that are meant to are worked on at the same time.\nin_turn\n";
        }
        _ = writeln!(script, "use \"${}\"", if has_upgrade { "OLD_PROVIDER" } else { "PROVIDER" });

        let (last, start) = (self.steps.len().saturating_sub(1), script.len());
        let watched = replay.shown_in.as_ref().filter(|_| replay.sign == Sign::ChangedValue);
        let watched = watched.zip(self.steps.last()).map(|(name, step)| quoted(&format!("{}.{name}", step.address)));
        for (at, step) in self.steps.iter().enumerate() {
            _ = writeln!(script, "\n# {}. {}", at + 1, step.operation);
            if let Some(watched) = watched.as_ref().filter(|_| at == self.last_change()) {
                _ = writeln!(script, "before=$(value {watched})");
            }
            if at == last && self.property == Property::NoHang {
                _ = writeln!(script, "limit={}", replay.call_timeout.as_secs_f64().ceil());
            }
            if let Some(fault) = &step.fault {
                _ = writeln!(script, "by_hand {}", quoted(&format!("Arrange that, during the next apply, {fault}")));
            }
            _ = writeln!(script, "step {}\n{}", file_name(at, step), commands(step));
            if at == last && watched.is_some() && matches!(step.operation, Action::Plan | Action::Upgrade) {
                script += "run apply -refresh-only -auto-approve\n";
            }
        }
        let (sign, test) = match (replay.sign, watched, self.steps.last().zip(replay.shown_in.as_ref())) {
            _ if self.property == Property::NoHang => {
                ("the last step does not end in time", "[ -n \"$hung\" ]".to_owned())
            }
            (Sign::Error, ..) => ("the last step fails", "failed".to_owned()),
            (Sign::Changes, ..) => ("the plan is not empty", "[ \"$status\" = 2 ]".to_owned()),
            (Sign::NoChanges, ..) => ("the plan is empty, and should not be", "[ \"$status\" = 0 ]".to_owned()),
            (Sign::Replacement, ..) => ("the object is replaced", "grep -q 'must be replaced' last.log".to_owned()),
            (Sign::Orphan, ..) => ("an object that is in no state can be imported", "[ \"$status\" = 0 ]".to_owned()),
            (Sign::Disagreement, _, Some((step, name))) => {
                let [own, read] = ["", "data."].map(|mode| quoted(&format!("{mode}{}.{name}", step.address)));
                ("the data source gives another value", format!("[ \"$(value {own})\" != \"$(value {read})\" ]"))
            }
            (_, Some(watched), _) => ("the value changes", format!("[ \"$before\" != \"$(value {watched})\" ]")),
            _ => {
                return script
                    + "\necho 'Terraform itself does not point this out: see README.txt for what to look at.'\n";
            }
        };
        if is_race {
            let steps = script.split_off(start).replace("\n", "\n  ");
            script += &format!(
                "\n# A race is not lost every time.\nfor _ in 1 2 3 4 5 6 7 8; do{steps}{test} && break\n  run destroy -auto-approve\ndone\n"
            );
        }
        format!("{script}\nverdict '{sign}' {test}\n")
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
}

pub(super) fn file_name(at: usize, step: &Step) -> String {
    format!("{}-{}.tf", at + 1, step.operation)
}

fn commands(step: &Step) -> String {
    let (address, argument) = (quoted(&step.address), step.argument.as_deref().unwrap_or_default());
    let plan = "run plan -detailed-exitcode";
    match step.operation {
        Action::Create | Action::Update | Action::Destroy | Action::ReadData => "run apply -auto-approve".to_owned(),
        Action::CreateTogether | Action::DestroyTogether => "run apply -auto-approve -parallelism=10".to_owned(),
        Action::Search => format!("run import {address} {}", quoted(argument)),
        Action::Replace => format!("run apply -auto-approve -replace={address}"),
        Action::CreateAfresh => format!("run destroy -auto-approve -target={address}\nrun apply -auto-approve"),
        Action::Plan | Action::Move => plan.to_owned(),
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
