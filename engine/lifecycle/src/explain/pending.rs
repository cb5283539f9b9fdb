//! Why a plan that should be empty is not.

use std::collections::HashMap;

use planproof_lang::config::Config;
use planproof_lang::decode;
use planproof_model::address::AbsInstance;
use planproof_model::schema::Block;
use planproof_model::{Diagnostic, Diagnostics, Path, Span};

use super::{Cause, Difference, differences};
use crate::action::{Action, Reason};
use crate::plan::{Change, Plan};

/// One error for each attribute that the plan changes, or for the object if no attribute is to blame.
/// `applied` are the changes of the apply before it, if they are known.
pub fn pending_changes(plan: &Plan, applied: &[Change], summary: &str) -> Diagnostics {
    let updates = applied.iter().filter(|change| change.action == Action::Update);
    let updates: HashMap<_, _> = updates.map(|change| (&change.address, change)).collect();
    let drift: HashMap<_, _> = plan.drift.iter().map(|change| (&change.address, change)).collect();
    let mut found = Diagnostics::new();
    for change in plan.changes.iter().filter(|change| !change.is_idle()) {
        let Change { address, schema, .. } = change;
        let error = |detail: String, path: &Path| {
            let mut error = Diagnostic::error(summary, detail).with_address(address);
            error.span = span_of(&plan.configuration.config, address, &schema.block, path);
            error
        };
        let (headline, drift) = (format!("{address} {}", change.fate()), drift.get(address).copied());
        let changed = changed_attributes(change);
        if changed.is_empty() {
            found.push(about_the_object(error(format!("{headline}."), &Path::root()), change, drift));
        }
        for difference in changed {
            let Difference { path, expected, actual, .. } = &difference;
            let detail = format!("{headline}: {path} is {actual} in the state, but {expected} in the plan.");
            let is_the_old_value = |update: &&Change| {
                let old = update.before.at(path);
                old == change.before.at(path) && old != update.after.at(path)
            };
            found.push(match updates.get(address).is_some_and(is_the_old_value) {
                true => about_a_lost_update(error(detail, path).with_path(path.clone())),
                false => about_an_attribute(error(detail, path), &difference, change, drift),
            });
        }
    }
    if found.is_empty() {
        for (name, output) in plan.outputs.iter().filter(|(_, output)| output.action != Action::NoOp) {
            let [before, after] = output.shown();
            let mut error = Diagnostic::error(summary, format!("Output {name} changes from {before} to {after}."));
            error.span = plan.configuration.config.root.outputs.get(name).map(|output| output.span.clone());
            found.push(error.with_address(format!("output.{name}")));
        }
    }
    found
}

/// Where an attribute is written, or else its block.
pub fn span_of(config: &Config, address: &AbsInstance, block: &Block, path: &Path) -> Option<Span> {
    let resource = config.resource(&address.config())?;
    Some(if path.is_empty() { resource.span.clone() } else { decode::span_of(&resource.body, block, path) })
}

fn changed_attributes(change: &Change) -> Vec<Difference> {
    if change.before.is_null() || change.after.is_null() {
        return Vec::new();
    }
    let all = differences(&change.after, &change.before).into_iter();
    all.map(|difference| difference.within(&[], &change.schema.block)).collect()
}

fn about_an_attribute(
    mut error: Diagnostic,
    difference: &Difference,
    change: &Change,
    drift: Option<&Change>,
) -> Diagnostic {
    let top = &difference.path[..difference.path.len().min(1)];
    let refreshed = drift.is_some_and(|drift| drift.before.at(top) != drift.after.at(top));
    let culprit = match refreshed {
        true => "`read` changed it after the apply",
        false => "`read` left it as it was stored, and `plan` changes it",
    };
    error.notes.push(format!("{culprit}{}", difference.because()));
    if change.replace_paths.iter().any(|path| path.first() == top.first()) {
        error.notes.push("this change forces the replacement".into());
    }
    let fallback = match refreshed {
        true => {
            "check that `create` and `update` send the attribute, also when it is unset or zero, and that the API can change it"
        }
        false => "store what was planned, and plan the prior value when the configuration has not changed",
    };
    error.with_help(difference.cause.map_or(fallback, Cause::remedy)).with_path(difference.path.clone())
}

fn about_a_lost_update(error: Diagnostic) -> Diagnostic {
    error.with_note("`read` still finds the value from before the update").with_help(
        "check that `update` sends the attribute, also when it is unset or zero; \
         if the API cannot change it, make it force a replacement",
    )
}

fn about_the_object(error: Diagnostic, change: &Change, drift: Option<&Change>) -> Diagnostic {
    let unknown = change.after.children().filter(|(_, part)| !part.is_wholly_known());
    let unknown: Vec<_> = unknown.map(|(step, _)| step).collect();
    match (change.action, change.reason, unknown.first()) {
        (Action::Create, ..) if drift.is_some_and(|drift| drift.action == Action::Delete) => error
            .with_note("`read` reported the object gone")
            .with_help("check that `create` stores the id that `read` looks for, and that `read` takes only \"not found\" for gone"),
        (_, Some(Reason::ReplaceBecauseTainted), _) | (Action::Create | Action::Read, ..) | (_, _, None) => error,
        (_, _, Some(first)) => {
            let names: Vec<_> = unknown.iter().map(ToString::to_string).collect();
            error
                .with_path(std::slice::from_ref(first))
                .with_note(format!("no known value changes, but the plan leaves unknown: {}", names.join(", ")))
                .with_help("plan the prior value of a computed attribute when nothing changes (`UseStateForUnknown`)")
        }
    }
}
