//! Whether a later value is one that an earlier plan allowed for.

use std::collections::HashMap;

use super::nearest;
use super::parts::{agree_at, count, has, key_of, member};
use super::set_index::{Aspect, Probe, SetIndex};
use super::violation::{Breach, Findings, Violation};
use crate::convert::conforms;
use crate::schema::{Block, Member, Nested, Nesting};
use crate::{Kind, Path, Step, Type, Value};

/// What Terraform reports as "inconsistent final plan" or "inconsistent result after apply".
///
/// The values may carry marks, which change only what the violations show.
pub fn check_compatible(schema: &Block, planned: &Value, actual: &Value) -> Vec<Violation> {
    let mut findings = Findings::default();
    block(&mut findings, schema, planned, actual);
    findings.concealed(schema, &[planned, actual])
}

/// As [`check_compatible`], for values without a schema.
pub fn check_value_compatible(planned: &Value, actual: &Value) -> Vec<Violation> {
    let mut findings = Findings::default();
    value(&mut findings, &planned.unmarked_deep(), &actual.unmarked_deep());
    findings.concealed(&Block::new(), &[planned, actual])
}

fn block(findings: &mut Findings, schema: &Block, planned: &Value, actual: &Value) {
    match (planned.is_null(), actual.is_null()) {
        (true, false) => return findings.report(Breach::Appeared, planned, actual),
        (false, true) => return findings.report(Breach::Vanished, planned, actual),
        (true, true) => return,
        (false, false) if planned == actual => return,
        (false, false) => {}
    }
    for (position, (name, declared)) in schema.members().iter().enumerate() {
        if agree_at(planned, actual, position) {
            continue;
        }
        let (planned, actual) = (member(planned, position, name), member(actual, position, name));
        findings.within(Step::Attr(name.clone()), |findings| match declared {
            Member::Block(nested) => blocks(findings, nested, &planned, &actual),
            Member::Attribute(attribute) => {
                let check = |findings: &mut _| value(findings, &planned.unmarked_deep(), &actual.unmarked_deep());
                if !attribute.sensitive && !(planned.deep_marks() | actual.deep_marks()).is_sensitive() {
                    check(findings);
                } else if !Findings::passes(check) {
                    findings.report(Breach::SensitiveChanged, &planned, &actual);
                }
            }
        });
    }
}

fn blocks(findings: &mut Findings, nested: &Nested, planned: &Value, actual: &Value) {
    let schema = &nested.block;
    let absent = |value: &Value| value.is_null() || value.is_unknown();
    let each = |findings: &mut Findings| {
        for (step, planned) in planned.children() {
            if let Some(actual) = actual.at(std::slice::from_ref(&step)) {
                findings.within(step, |findings| block(findings, schema, planned, actual));
            }
        }
    };
    let by_content = |findings: &mut Findings| {
        let fits = |planned: &_, actual: &_| Findings::passes(|findings| block(findings, schema, planned, actual));
        let probes = |element: &_, probes: &mut _| block_probes(schema, &Path::root(), element, probes);
        set(findings, planned, actual, Breach::BlockSetGrew, fits, probes);
    };
    match nested.nesting {
        Nesting::Single | Nesting::Group if planned.is_unknown() && actual.is_null() => {}
        Nesting::Single | Nesting::Group => block(findings, schema, planned, actual),
        Nesting::Map if matches!(planned.kind(), Kind::Object(_)) => {
            each(findings);
            report_keys(findings, planned, actual, [Breach::BlockKeyVanished, Breach::BlockKeyAppeared]);
        }
        _ if absent(planned) || absent(actual) => {}
        Nesting::Set => by_content(findings),
        _ if count(planned) != count(actual) => findings.report(Breach::BlockCountChanged, planned, actual),
        Nesting::List => findings.of_list(each, by_content),
        Nesting::Map => each(findings),
    }
}

fn value(findings: &mut Findings, planned: &Value, actual: &Value) {
    let breach = match planned.kind() {
        _ if *planned.ty() == Type::Dynamic || planned == actual => return,
        _ if !conforms(actual.ty(), planned.ty()) => Breach::TypeChanged,
        Kind::Unknown if planned.may_become(actual) => return,
        Kind::Unknown => Breach::OutsideRefinement,
        Kind::Null if actual.is_null() => return,
        _ if planned.is_null() || actual.is_null() => Breach::Changed,
        _ if actual.is_unknown() => Breach::BecameUnknown,
        Kind::Null | Kind::Bool(_) | Kind::Number(_) | Kind::String(_) => Breach::Changed,
        Kind::Set(_) => return values_by_content(findings, planned, actual),
        Kind::List(_) | Kind::Tuple(_) if count(planned) == count(actual) => {
            return findings
                .of_list(|it| values_by_key(it, planned, actual), |it| values_by_content(it, planned, actual));
        }
        Kind::List(_) | Kind::Tuple(_) | Kind::Map(_) | Kind::Object(_) => {
            return values_by_key(findings, planned, actual);
        }
    };
    findings.report(breach, planned, actual);
}

fn values_by_key(findings: &mut Findings, planned: &Value, actual: &Value) {
    for (step, planned) in planned.children() {
        if let Some(actual) = actual.at(std::slice::from_ref(&step)) {
            findings.within(step, |findings| value(findings, planned, actual));
        }
    }
    report_keys(findings, planned, actual, [Breach::ElementVanished, Breach::ElementAppeared]);
}

fn values_by_content(findings: &mut Findings, planned: &Value, actual: &Value) {
    let fits = |planned: &_, actual: &_| Findings::passes(|findings| value(findings, planned, actual));
    let probes = |element: &_, probes: &mut _| value_probes(&Path::root(), element, probes);
    set(findings, planned, actual, Breach::SetGrew, fits, probes);
}

fn report_keys(findings: &mut Findings, planned: &Value, actual: &Value, breaches: [fn(Value) -> Breach; 2]) {
    for ((here, there), breach) in [(planned, actual), (actual, planned)].into_iter().zip(breaches) {
        for (step, _) in here.children().filter(|(step, _)| !has(there, step)) {
            findings.report(breach(key_of(&step)), planned, actual);
        }
    }
}

/// Each element on either side needs some counterpart, which need not be its alone: unknown elements
/// may have turned out equal.
fn set(
    findings: &mut Findings,
    planned: &Value,
    actual: &Value,
    grew: Breach,
    fits: impl Fn(&Value, &Value) -> bool,
    probe: impl Fn(&Value, &mut Vec<Probe>),
) {
    if planned == actual {
        return;
    }
    let (plans, actuals) = (planned.elements().unwrap_or_default(), actual.elements().unwrap_or_default());
    let (mut index, mut matched) = (SetIndex::new(actuals), vec![false; actuals.len()]);
    let mut verdicts = HashMap::new();
    let mut lost = Vec::new();
    for plan in plans {
        let found = *verdicts.entry(plan).or_insert_with(|| {
            let candidates = index.candidates(|| {
                let mut probes = Vec::new();
                probe(plan, &mut probes);
                probes
            });
            let mut found = false;
            for &at in candidates.iter() {
                if !(found && matched[at]) && fits(plan, &actuals[at]) {
                    (found, matched[at]) = (true, true);
                }
            }
            found
        });
        if !found {
            lost.push(plan);
        }
    }
    let strays: Vec<_> = actuals.iter().zip(matched).filter_map(|(it, matched)| (!matched).then_some(it)).collect();
    let nothing = Value::default();
    for (rank, plan) in lost.iter().enumerate() {
        findings.report(Breach::PlannedElementUnmatched, plan, nearest(plan, rank, &strays).unwrap_or(&nothing));
    }
    if lost.is_empty() {
        strays.iter().for_each(|stray| findings.report(Breach::ActualElementUnmatched, &nothing, stray));
    }
    if plans.len() < actuals.len() {
        findings.report(grew, planned, actual);
    }
}

/// Whether only an equal value is compatible with this one.
fn is_settled(planned: &Value) -> bool {
    planned.is_wholly_known() && !planned.ty().has_dynamic()
}

fn below(path: &Path, step: Option<Step>) -> Path {
    path.iter().cloned().chain(step).collect()
}

fn value_probes(path: &Path, planned: &Value, probes: &mut Vec<Probe>) {
    if is_settled(planned) {
        probes.extend(Probe::new(path, Aspect::Whole, planned));
    } else if let Some(promise) = planned.refinement().filter(|promise| !promise.prefix.is_empty()) {
        probes.extend(Probe::new(path, Aspect::Prefix(promise.prefix.len()), &promise.prefix.clone().into()));
    } else if !matches!(planned.kind(), Kind::Set(_)) {
        planned.children().for_each(|(step, part)| value_probes(&below(path, Some(step)), part, probes));
    }
}

fn block_probes(schema: &Block, path: &Path, planned: &Value, probes: &mut Vec<Probe>) {
    let members = schema.members().iter().filter_map(|(name, member)| Some((name, member, planned.get(name)?)));
    let (attributes, blocks): (Vec<_>, Vec<_>) = members.partition(|(_, member, _)| member.as_attribute().is_some());
    for (name, member, planned) in attributes.into_iter().chain(blocks) {
        let path = path.clone().attr(name.clone());
        match member {
            Member::Attribute(_) => value_probes(&path, planned, probes),
            Member::Block(nested) if nested.nesting != Nesting::Set => {
                nested
                    .objects(planned)
                    .for_each(|(step, it)| block_probes(&nested.block, &below(&path, step), it, probes));
            }
            Member::Block(Nested { block, .. }) => {
                if is_settled(planned) && block.attributes().count() == block.members().len() {
                    probes.extend(Probe::new(&path, Aspect::WholeIfPresent, planned));
                }
            }
        }
    }
}
