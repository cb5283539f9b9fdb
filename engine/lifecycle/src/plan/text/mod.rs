//! The plan as `terraform plan` shows it.

mod diff;

use std::fmt::{self, Display, Formatter};

use diff::Diff;
use planproof_model::address::{Key, Mode};
use planproof_model::provider::Deferred;
use planproof_model::{Marks, Value};

use super::{Change, DeferredChange, Invocation, OutputChange, Plan};
use crate::action::{Action, Reason};
use crate::options::PlanMode;

impl Display for Plan {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let refresh_only = self.options.mode == PlanMode::RefreshOnly;
        if self.shown_drift().next().is_some() && (refresh_only || !self.is_empty()) {
            out.write_str("Note: Objects have changed outside of Terraform\n\n")?;
            for change in self.shown_drift() {
                let what = if change.action == Action::Delete { "has been deleted" } else { "has changed" };
                write!(out, "  # {} {what}\n{}\n", change.address, change.body())?;
            }
        }
        for deferred in &self.deferred {
            let (address, why) = (&deferred.address, deferred.why());
            write!(out, "  # {address} was deferred\n  # ({why})\n{}\n", deferred.change.body())?;
        }
        if self.is_empty() {
            return match self.options.mode {
                _ if !self.deferred.is_empty() => {
                    writeln!(out, "No current changes. This plan requires another plan to be applied first.")
                }
                PlanMode::Normal => writeln!(out, "No changes. Your infrastructure matches the configuration."),
                PlanMode::Destroy => writeln!(out, "No changes. No objects need to be destroyed."),
                PlanMode::RefreshOnly if self.drift.is_empty() => {
                    writeln!(out, "No changes. Your infrastructure still matches the configuration.")
                }
                PlanMode::RefreshOnly => {
                    writeln!(out, "This is a refresh-only plan, so Terraform will not take any actions to undo these.")
                }
            };
        }
        let changes: Vec<_> = self.changes.iter().filter(|change| !change.is_idle()).collect();
        if !changes.is_empty() || !self.invocations.is_empty() {
            out.write_str("Terraform will perform the following actions:\n\n")?;
            for change in changes {
                let deposed = change.deposed.as_ref().map(|key| format!(" (deposed object {key})")).unwrap_or_default();
                writeln!(out, "  # {}{deposed} {}", change.address, change.fate())?;
                change.remarks().iter().try_for_each(|remark| writeln!(out, "  # ({remark})"))?;
                writeln!(out, "{}", change.body())?;
            }
            self.invocations.iter().try_for_each(|invocation| writeln!(out, "{}", invocation.text()))?;
            writeln!(out, "{}", self.summary())?;
        }
        let outputs = self.outputs.iter().filter(|(_, output)| output.action != Action::NoOp);
        let outputs: Vec<_> = outputs.map(|(name, output)| (name.as_str(), output.shown())).collect();
        if outputs.is_empty() { Ok(()) } else { write!(out, "\nChanges to Outputs:\n{}", Diff::of_outputs(&outputs)) }
    }
}

impl Plan {
    /// `Plan: 1 to add, 0 to change, 0 to destroy.`
    pub fn summary(&self) -> String {
        let shown = || self.changes.iter().filter(|change| !change.is_data_removal());
        let count = |action| shown().filter(|change| change.action == action).count();
        let replaced = count(Action::DeleteThenCreate) + count(Action::CreateThenDelete);
        let (add, change, destroy) =
            (count(Action::Create) + replaced, count(Action::Update), count(Action::Delete) + replaced);
        let import = match shown().filter(|change| change.importing.is_some()).count() {
            0 => String::new(),
            count => format!("{count} to import, "),
        };
        let invoke = match self.invocations.len() {
            0 => String::new(),
            count => format!(" Actions: {count} to invoke."),
        };
        format!("Plan: {import}{add} to add, {change} to change, {destroy} to destroy.{invoke}")
    }

    /// Objects that only moved count as drift in a refresh-only plan alone.
    pub fn shown_drift(&self) -> impl Iterator<Item = &Change> {
        self.drift.iter().filter(|change| change.action != Action::NoOp || self.options.mode == PlanMode::RefreshOnly)
    }
}

impl Change {
    /// What happens, as the rest of a sentence about the address.
    pub fn fate(&self) -> &'static str {
        match (self.action, self.reason) {
            (Action::NoOp, _) if self.importing.is_some() => "will be imported",
            (Action::NoOp, _) if self.previous_address.is_some() => "has moved",
            (Action::NoOp, _) => "will not change",
            (Action::Create, _) => "will be created",
            (Action::Read, _) => "will be read during apply",
            (Action::Update, _) => "will be updated in-place",
            (Action::Delete, _) => "will be destroyed",
            (Action::Forget, _) => "will no longer be managed by Terraform, but will not be destroyed",
            (_, Some(Reason::ReplaceBecauseTainted)) => "is tainted, so must be replaced",
            (_, Some(Reason::ReplaceByRequest)) => "will be replaced, as requested",
            (_, Some(Reason::ReplaceByTriggers)) => "will be replaced due to changes in replace_triggered_by",
            (Action::DeleteThenCreate | Action::CreateThenDelete, _) => "must be replaced",
        }
    }

    fn remarks(&self) -> Vec<String> {
        let address = &self.address;
        let reason = self.reason.and_then(|reason| {
            Some(match (reason, &address.key) {
                (Reason::ReadBecauseConfigUnknown, _) => "config refers to values not yet known".into(),
                (Reason::ReadBecauseDependencyPending, _) => {
                    "depends on a resource or a module with changes pending".into()
                }
                (Reason::ReadBecauseCheckNested, _) => "config will be reloaded to verify a check block".into(),
                (Reason::DeleteBecauseNoResourceConfig | Reason::DeleteBecauseNoMoveTarget, _) => {
                    format!("because {} is not in configuration", address.resource)
                }
                (Reason::DeleteBecauseNoModule, _) => format!("because {} is not in configuration", address.module),
                (Reason::DeleteBecauseWrongRepetition, Key::None) => "because resource uses count or for_each".into(),
                (Reason::DeleteBecauseWrongRepetition, Key::Index(_)) => "because resource does not use count".into(),
                (Reason::DeleteBecauseWrongRepetition, Key::Name(_)) => "because resource does not use for_each".into(),
                (Reason::DeleteBecauseCountIndex, key) => format!("because index {key} is out of range for count"),
                (Reason::DeleteBecauseEnabledFalse, _) => "because enabled is false".into(),
                (Reason::DeleteBecauseEachKey, key) => format!("because key {key} is not in for_each map"),
                _ => return None,
            })
        });
        let remarks = [
            reason,
            self.deposed.as_ref().map(|_| "left over from a partially-failed replacement of this instance".into()),
            self.previous_address.as_ref().map(|previous| format!("moved from {previous}")),
            self.importing.as_ref().filter(|_| self.action != Action::NoOp).map(|by| format!("imported from {by}")),
            self.generated_config.as_ref().map(|_| "config will be generated".into()),
        ];
        remarks.into_iter().flatten().collect()
    }

    /// The block that `terraform plan` shows for it.
    pub fn body(&self) -> String {
        let symbol = match self.action {
            Action::NoOp => "",
            Action::Create => "+",
            Action::Read => "<=",
            Action::Update => "~",
            Action::DeleteThenCreate => "-/+",
            Action::CreateThenDelete => "+/-",
            Action::Delete => "-",
            Action::Forget => ".",
        };
        let (resource, block) = (&self.address.resource, &self.schema.block);
        let keyword = if resource.mode == Mode::Data { "data" } else { "resource" };
        let after = if self.action == Action::Forget { &self.before } else { &self.after };
        let values = [&self.before, after].map(|object| block.mark_secrets(object));
        let members = Diff::of_object(block, &values, &self.replace_paths, self.importing.is_some());
        format!("{symbol:>3} {keyword} \"{}\" \"{}\" {{\n{members}    }}\n", resource.type_name, resource.name)
    }
}

impl OutputChange {
    /// The values before and after, marked if the output is sensitive.
    pub fn shown(&self) -> [Value; 2] {
        let marks = if self.sensitive { Marks::SENSITIVE } else { Marks::NONE };
        [&self.before, &self.after].map(|value| value.clone().marked(marks))
    }
}

impl Invocation {
    fn text(&self) -> String {
        let (address, resource, block) = (&self.address, &self.address.resource, &self.schema.block);
        let when =
            self.trigger.as_ref().map(|it| format!("  # ({} of {})\n", it.event, it.resource)).unwrap_or_default();
        let config = block.mark_secrets(&self.config);
        let members = Diff::of_object(block, &[config.clone(), config], &[], true);
        format!(
            "  # {address} will be invoked\n{when}    action \"{}\" \"{}\" {{\n{members}    }}\n",
            resource.type_name, resource.name
        )
    }
}

impl DeferredChange {
    /// The reason in words, starting with "because" or "for".
    pub fn why(&self) -> &'static str {
        match self.reason {
            Deferred::InstanceCountUnknown => "because the number of resource instances is unknown",
            Deferred::ResourceConfigUnknown => "because the resource configuration is unknown",
            Deferred::ProviderConfigUnknown => "because the provider configuration is unknown",
            Deferred::DeferredPrerequisite => "because a prerequisite for this resource is deferred",
            Deferred::AbsentPrerequisite => "because a prerequisite for this resource has not yet been created",
            _ => "for an unknown reason",
        }
    }
}
