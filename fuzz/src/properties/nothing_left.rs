//! Nothing is left after a destroy, and a create that fails leaves no object that is not in the state.

use planproof::Action as Planning;

use super::{Judge, Sign, Violation};
use crate::Property;
use crate::case::ROOT;
use crate::case::{Input, Step};
use crate::knowledge::{without_values, wording};
use crate::trace::{Action, Lookup, Moment, Record};

const ORPHAN: &str = "A create that failed left an object that is not in the state";

const ADVICE: &str = "Save an object's id as soon as it exists, even with an error, and return the errors of delete.";

pub(super) fn check(now: Moment, judge: &mut Judge) {
    if judge.is_spoilt() {
        return;
    }
    if let Lookup::Survivor = now.lookup {
        let summary = "After everything is destroyed, an object is left that the state has lost";
        let violation = Violation::new(now, Property::NothingLeft, "lost", summary, Sign::Orphan);
        let advice = "When an update fails, keep the id and the name that the object still has.";
        // What happens to a parent may take an object out of any provider's sight.
        let was_disturbed =
            now.earlier().any(|it| it.object.is_parent() && it.action != Action::Create && it.action.applies());
        judge.report(now, violation.warning_if(was_disturbed).explained(advice));
    } else if now.action == Action::Search {
        check_inventory(now, judge);
        let failed = now.earlier().find(|it| is_failed_create(it) && it.fault.is_none());
        if let Some(failed) =
            failed.filter(|_| matches!(now.lookup, Lookup::Answer(true)) && judge.knowledge.behaviour.notices_absence)
        {
            report_orphan(failed, now.at, Sign::Orphan, judge);
        }
    } else if is_failed_create(&now)
        && now.first_try().fault.is_none()
        && now.failed_for_good()
        && is_collision(now, judge)
    {
        report_orphan(now, now.at, Sign::Error, judge);
    }
}

fn report_orphan(failed: Moment, at: usize, sign: Sign, judge: &mut Judge) {
    if let Some(mut violation) = judge.error(failed, Property::NothingLeft, "orphan", ORPHAN) {
        violation.symptom.wording.clear();
        (violation.sign, violation.explanation) = (sign, format!("{}\n{ADVICE}", violation.explanation));
        judge.report(failed, Violation { at, ..violation }.in_manner("").fatal());
    }
}

fn check_inventory(now: Moment, judge: &mut Judge) {
    let Some((after, before)) = now.inventory.as_ref().zip(now.trace.inventory.as_ref()) else { return };
    let left: Vec<&String> = after.keys().filter(|id| !before.contains_key(*id)).collect();
    let has_failed = now.earlier().find(|it| it.action == Action::Destroy).is_some_and(|it| it.has_failed());
    if !left.is_empty() && !has_failed && !now.earlier().any(|it| super::is_exhaustion(it, judge.knowledge)) {
        let summary = "After everything is destroyed, an object is left in the API";
        let explanation = format!("The inventory still lists {left:?}, which no state knows of.\n{ADVICE}");
        judge.report(
            now,
            Violation::new(now, Property::NothingLeft, "leak", summary, Sign::Unseen).explained(explanation),
        );
    }
}

fn is_failed_create(record: &Record) -> bool {
    let is_own_error = record.errors().next().is_some_and(|said| *record.object_of(said) == record.object);
    let is_create = record.planning(&record.object) == Planning::Create
        || record.planning(&record.object) == Planning::DeleteThenCreate;
    is_create
        && record.action.configures()
        && record.action != Action::CreateTogether
        && is_own_error
        && !record.object.is_parent()
        && !record.after.contains_key(&record.object)
}

/// Whether a create fails because an earlier one, which failed too, has left an object of its name. Words that say
/// so are enough. Otherwise it must fail like this again and again, and not under another name.
pub(super) fn is_collision(now: Moment, judge: &mut Judge) -> bool {
    let object = &now.object;
    let text = |record: &Record| record.errors().map(|said| without_values(&said.text(), record)).collect::<String>();
    let says_so = |record: &Record| record.errors().any(|said| wording::NAME_TAKEN.is_match(&said.text()));
    let same_object = now.earlier().take_while(|it| !it.after.contains_key(object) || it.object != *object);
    let names = |record: &Record| -> Vec<(String, Input)> {
        let entries = record.config(object).into_iter().flat_map(Input::entries);
        let is_name = |name: &str| {
            judge.knowledge.outline.member(ROOT, name).is_some_and(|id| judge.knowledge.outline.is_main_name(id))
        };
        entries.filter(|(name, _)| is_name(name)).map(|(name, it)| (name.clone(), it.wholly_known())).collect()
    };
    let failed: Vec<Moment> =
        same_object.filter(|it| it.object == *object && is_failed_create(it) && names(it) == names(&now)).collect();
    let (Some(first), Some(config)) = (failed.last(), now.config(object)) else { return false };
    if says_so(&now) && !says_so(first) {
        return true;
    }
    let is_repeated = failed.iter().any(|it| text(it) == text(&now));
    // It may be running into another of the case's objects.
    let alone = now.trace.case.with_steps(vec![Step::apply(config.clone())]);
    let has_company = now.declared.keys().any(|it| it != object && !alone.parents.contains_key(it));
    if text(first) == text(&now) || !is_repeated || has_company || !config.any(&Input::is_unique) {
        return false;
    }
    let Some(control) = judge.control(now, Property::NothingLeft, vec![Step::apply(config.clone())]) else {
        return false;
    };
    control.records.first().is_some_and(|under_another_name| text(under_another_name) != text(&now))
}
