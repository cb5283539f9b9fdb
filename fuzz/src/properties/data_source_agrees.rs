//! A data source says of an object what its resource does.

use super::drift_noticed::may_be_instruction;
use super::likeness::{are_alike, includes, is_blank, manner};
use super::{Judge, Sign, Violation};
use crate::Property;
use crate::case::{Operation, ROOT};
use crate::trace::{Lookup, Moment};

pub(super) fn check(now: Moment, judge: &mut Judge) {
    let (Some(Operation::ReadData(arguments)), Some(source)) =
        (now.operation(), &judge.knowledge.abilities.data_source)
    else {
        return;
    };
    let Lookup::Data(data) = &now.lookup else {
        let violation = judge.error(
            now,
            Property::DataSourceAgrees,
            "fails",
            "The data source cannot read this object, though it reads others",
        );
        let has_worked = judge.knowledge.behaviour.data_arguments.as_ref() == Some(arguments);
        return violation.filter(|_| has_worked).into_iter().for_each(|violation| judge.report(now, violation));
    };
    let (outline, object) = (judge.outline(&now.object), now.refreshed(&now.object).cloned().unwrap_or_default().value);
    // What the server chose may have moved on, so only what was configured counts.
    for (name, _) in now.config(&now.object).into_iter().flat_map(|config| config.entries()) {
        let Some((id, output)) = outline.member(ROOT, name).zip(source.member(ROOT, name)) else { continue };
        let Some((own, read)) = object.get(name).zip(data.get(name)) else { continue };
        // Blocks are often laid out differently in the two.
        let is_comparable = own.ty() == read.ty()
            || (own.depth() <= 1 && read.depth() <= 1 && outline[id].is_primitive() == source[output].is_primitive());
        if !source[output].computed || !is_comparable || own.is_null() || are_alike(own, read) {
            continue;
        }
        let may_be_intended = (is_blank(read) && may_be_instruction(now, id, judge)) || includes(read, own);
        let summary = format!("The data source does not give the resource's `{name}`");
        let explanation = match outline[id].secret || source[output].secret {
            true => "The values are sensitive.".to_owned(),
            false => format!("The resource has {own}, and the data source gives {read}."),
        };
        let violation = Violation::new(now, Property::DataSourceAgrees, "differs", summary, Sign::Disagreement).at(id);
        judge.report(now, violation.in_manner(manner(own, read)).warning_if(may_be_intended).explained(explanation));
    }
}
