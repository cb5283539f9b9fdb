//! `checks`: how each object's conditions came out.

use planproof_model::address::{Key, ModuleInstance};
use planproof_model::sorted::SortedMap;
use planproof_model::{Step, Value};

use super::tree::{array, object, some, text};
use crate::checks::{CheckResult, CheckStatus};
use crate::locator;

pub(super) fn checks(results: &[CheckResult]) -> Option<Value> {
    let mut by_block = SortedMap::<String, (Value, CheckStatus, Vec<Value>)>::new();
    for result in results {
        let steps = locator::steps(&result.address).unwrap_or_default();
        let (module, rest) = locator::split_module(&steps).unwrap_or_default();
        let (key, rest) = match rest {
            [rest @ .., Step::Index(key)] => (Key::from_value(key).unwrap_or_default(), rest),
            _ => (Key::None, rest),
        };
        let (name, block) = block_address(&module, &rest.iter().filter_map(Step::name).collect::<Vec<_>>());
        let (_, overall, instances) = by_block.entry(name).or_insert((block, result.status, Vec::new()));
        *overall = result.status.max(*overall);
        let address = object([
            ("to_display", text(&result.address)),
            ("module", text(&module)),
            ("instance_key", key.to_value()),
        ]);
        let problems = result.failures.iter().map(|message| object([("message", some(message))]));
        instances.push(object([
            ("address", some(address)),
            ("status", status(result.status)),
            ("problems", array(problems)),
        ]));
    }
    array(by_block.into_values().map(|(address, overall, instances)| {
        object([("address", some(address)), ("status", status(overall)), ("instances", array(instances))])
    }))
}

fn block_address(module: &ModuleInstance, names: &[&str]) -> (String, Value) {
    let (kind, mode, type_name) = match *names {
        ["output", _] => ("output_value", None, None),
        [kind @ ("var" | "check"), _] => (kind, None, None),
        [mode, type_name, _] => ("resource", some(mode), some(type_name)),
        _ => ("resource", some("managed"), names.first().and_then(text)),
    };
    let shown = format!("{}{}{}", module.path(), if module.is_empty() { "" } else { "." }, names.join("."));
    let members = [
        ("to_display", some(&shown)),
        ("kind", some(kind)),
        ("mode", mode),
        ("type", type_name),
        ("name", names.last().and_then(text)),
        ("module", text(&module.path())),
    ];
    (shown, object(members))
}

fn status(status: CheckStatus) -> Option<Value> {
    some(match status {
        CheckStatus::Pass => "pass",
        CheckStatus::Unknown => "unknown",
        CheckStatus::Fail => "fail",
        CheckStatus::Error => "error",
    })
}
