//! A finding as a script that shows it in real Terraform.

use std::fmt::Write;
use std::path::PathBuf;

use super::text::headline;
use crate::knowledge::text::SECRET_MARK;
use crate::pattern::pattern;
use crate::properties::Sign;
use crate::settings::placeholder;
use crate::{Action, Finding, Property, Step};

/// The functions that every script uses.
const PRELUDE: &str = include_str!("prelude.sh");
/// Those for a finding that needs the proxy.
const PROXY: &str = include_str!("proxy.sh");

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
        if !replay.case.parents.is_empty() {
            let child = quoted(&replay.case.address(&Default::default()).to_string());
            _ = writeln!(script, "# If it will not be destroyed by itself, it goes with its parents.\nchild={child}");
        }
        let has_proxy = replay.sign.is_in_traffic() || self.steps.iter().any(|step| step.injection.is_some());
        if has_proxy {
            script += &self.proxy_setup();
        }
        if replay.sign == Sign::Logged {
            script += "export TF_LOG_PROVIDER=TRACE TF_LOG_PATH=\"$work/provider.log\"\n";
        }
        if !replay.case.parents.is_empty() || is_race || has_proxy {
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
            if let Some(fault) = step.fault.as_ref().filter(|_| replay.setup.interception.is_none() || !has_proxy) {
                _ = writeln!(script, "by_hand {}", quoted(&format!("Arrange that, during the next apply, {fault}")));
            }
            let is_watched = at == last && replay.sign.is_in_traffic();
            let commands = match step.injection.is_some() || is_watched {
                true => watched_commands(step, is_watched && replay.sign == Sign::ChangedByPlan),
                false => commands(step),
            };
            _ = writeln!(script, "step {}\n{commands}", file_name(at, step));
            if at == last && watched.is_some() && matches!(step.operation, Action::Plan | Action::Upgrade) {
                script += "run apply -refresh-only -auto-approve\n";
            }
        }
        let address = quoted(self.steps.last().map_or("", |step| &step.address));
        let (sign, test) = match (replay.sign, watched, self.steps.last().zip(replay.shown_in.as_ref())) {
            _ if self.property == Property::NoHang => {
                ("the last step does not end in time", "[ -n \"$hung\" ]".to_owned())
            }
            (Sign::Error, ..) => ("the last step fails", "failed".to_owned()),
            (Sign::Dropped, ..) => ("the object has left the state", format!("! in_state {address}")),
            (Sign::Changed { times, is_kept }, ..) => {
                let state = format!("{}in_state {address}", if is_kept { "" } else { "! " });
                (
                    "the API has made an object that is not in the state",
                    format!("[ \"$changes\" -ge {times} ] && {state}"),
                )
            }
            (Sign::ChangedByPlan, ..) => ("a plan changes something in the API", "[ \"$changes\" -gt 0 ]".to_owned()),
            (Sign::Unchanged, ..) => {
                ("the destroy succeeds and changes nothing in the API", "[ \"$status $changes\" = '0 0' ]".to_owned())
            }
            (Sign::Told, ..) => {
                ("a secret is in a message", format!("grep -v '^ *[0-9]*: ' last.log | grep -q {SECRET_MARK}"))
            }
            (Sign::Logged, ..) => ("a secret is in the provider's log", format!("grep -q {SECRET_MARK} provider.log")),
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
        format!("{script}\nshows() {{ {test}; }}\nverdict {} shows\n", quoted(sign))
    }

    /// Starts the proxy, and leads to it what the run did.
    fn proxy_setup(&self) -> String {
        let setup = &self.replay.setup;
        let interception = setup.interception.clone().unwrap_or_default();
        let own = std::env::current_exe().ok().filter(|it| it.file_stem().is_some_and(|name| name == "planproof"));
        let mut lines = vec![
            PROXY.trim_end().to_owned(),
            format!(
                "[ -n \"$PLANPROOF\" ] || PLANPROOF={}",
                quoted(&own.map_or("planproof".into(), |it| it.display().to_string()))
            ),
            format!(
                "start_proxy {}",
                interception.trust.map(|file| quoted(&file.display().to_string())).unwrap_or_default()
            ),
        ];
        lines.extend(interception.hosts.iter().map(|host| format!("allow {}", quoted(host))));
        let variables = setup.variables.iter().map(|(name, _)| format!("TF_VAR_{name}"));
        let names =
            setup.environment.iter().cloned().chain(variables).filter(|it| pattern!(r"^[A-Za-z_]\w*$").is_match(it));
        lines.extend(names.map(|name| format!("export {name}=\"$(printf '%s\\n' \"${name}\" | route)\"")));
        lines.join("\n") + "\n"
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

/// A step whose plan or apply is watched by the proxy, which may inject a fault.
fn watched_commands(step: &Step, is_only_planned: bool) -> String {
    let rule = quoted(&step.injection.map(|it| serde_json::json!(it.rule()).to_string()).unwrap_or_default());
    let plan = match step.operation {
        Action::Replace => format!("plan -out=saved.plan -replace={}", quoted(&step.address)),
        Action::Refresh => "plan -out=saved.plan -refresh-only".to_owned(),
        _ => "plan -out=saved.plan".to_owned(),
    };
    let keep = "rm -f saved.plan; [ ! -f terraform.tfstate ] || cp terraform.tfstate kept.tfstate";
    match step.operation {
        _ if is_only_planned => format!("watch {rule} {plan}"),
        Action::Refresh => format!("{keep}\nwatch {rule} {plan}\n[ ! -f saved.plan ] || run apply saved.plan"),
        _ => format!("{keep}\nrun {plan}\nwatch {rule} apply saved.plan"),
    }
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
