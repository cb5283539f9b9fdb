//! Plans and results keep Terraform's contract.

use planproof_model::contract::Breach;

use super::judge::worth_reporting;
use super::likeness::{is_blank, manner};
use super::{Judge, Sign, Violation};
use crate::Action;
use crate::Property;
use crate::knowledge::{gist, is_breach};
use crate::trace::{Moment, Said, Whose};

pub(super) fn check(now: Moment, judge: &mut Judge) {
    let is_own = |said: &&Said| said.whose != Whose::Surroundings;
    if now.errors().any(Said::is_death) || (now.is_clean_up && judge.is_spoilt()) {
        return;
    }
    // SDKv2 plans its defaults into attributes that are not computed, and no provider can help that.
    let is_notable = |said: &&Said| {
        !said
            .diagnostic
            .violation
            .as_ref()
            .is_some_and(|it| it.breach == Breach::NotComputed || (is_blank(&it.expected) && is_blank(&it.actual)))
    };
    now.tolerated.iter().filter(is_own).filter(is_notable).for_each(|said| report(now, &[said], true, judge));
    if let Some(first) = now.errors().filter(is_own).find(|said| is_breach(said)) {
        let is_alike = |said: &&Said| said.diagnostic.summary == first.diagnostic.summary && said.whose == first.whose;
        report(now, &now.errors().filter(is_alike).collect::<Vec<_>>(), false, judge);
    }
}

fn report(now: Moment, breaches: &[&Said], is_tolerated: bool, judge: &mut Judge) {
    let object = now.object_of(breaches[0]);
    let fields = breaches.iter().filter_map(|said| judge.field_of(object, said)).collect();
    for attribute in worth_reporting(&judge.outline(object), fields) {
        let own = breaches.iter().find(|said| judge.field_of(object, said) == attribute).unwrap_or(&breaches[0]);
        let first_line = |text: &str| text.lines().next().unwrap_or_default().to_owned();
        let (mut summary, mut how) = (first_line(&own.diagnostic.summary), "");
        if let Some(violation) = &own.diagnostic.violation {
            summary += &format!(": {}", first_line(&violation.to_string()));
            how = if violation.path.is_empty() && violation.actual.is_null() {
                "gone"
            } else {
                manner(&violation.expected, &violation.actual)
            };
        }
        if now.action == Action::CreateTogether {
            summary += " (when several are created at the same time)";
            how = "error: together";
        }
        let sign = if is_tolerated { Sign::Unseen } else { Sign::Error };
        let violation = Violation::new(now, Property::Contract, gist(&own.diagnostic.summary), summary, sign);
        let violation =
            violation.of(object).at(attribute).in_manner(how).warning_if(is_tolerated).explained(&own.rendered);
        judge.report(now, Violation { is_fatal: !is_tolerated, ..violation });
    }
}
