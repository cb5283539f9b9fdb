//! Bugs that take particular values together, long collections or long histories.

use planproof_fuzz::{Finding, Property};
use planproof_sdk::{Attr, Error, Model, Result};

use crate::spy::{Behaviour, Spy};

fn first_finding<B: Behaviour>() -> Finding {
    let report = Spy::default().fuzz::<B>().fail_fast(true).try_run().unwrap();
    report.findings.first().cloned().unwrap_or_else(|| panic!("{report}"))
}

#[derive(Model)]
struct Triple {
    #[attr(one_of = ["bronze", "silver", "gold", "platinum"])]
    tier: Option<String>,
    replicas: Option<i64>,
    enabled: Option<bool>,
    note: Option<String>,
}

impl Behaviour for Triple {
    fn write(self, _: Option<Self>) -> Result<Self> {
        let is_odd = self.tier.as_deref() == Some("gold") && self.enabled == Some(false);
        Ok(Self { replicas: self.replicas.filter(|_| !is_odd), ..self })
    }
}

#[test]
fn three_attributes_meet_and_the_others_are_shrunk_away() {
    let finding = first_finding::<Triple>();
    assert_eq!(finding.attribute.as_deref(), Some("replicas"));
    assert!(finding.steps.len() == 1 && !finding.steps[0].hcl.contains("note"), "{finding}");
}

#[derive(Model)]
struct Paged {
    members: planproof_sdk::Set<String>,
}

impl Behaviour for Paged {
    fn write(self, _: Option<Self>) -> Result<Self> {
        Ok(Self { members: self.members.iter().take(10).cloned().collect() })
    }
}

#[test]
fn a_set_outgrows_a_page() {
    let finding = first_finding::<Paged>();
    assert_eq!(finding.steps[0].hcl.matches(", ").count() + 1, 11, "{finding}");
}

/// Its API refuses the third change to an object.
#[derive(Model)]
struct Weary {
    note: String,
    #[attr(computed)]
    revision: Attr<i64>,
}

impl Behaviour for Weary {
    fn write(self, prior: Option<Self>) -> Result<Self> {
        match prior.and_then(|prior| prior.revision.into_known()).unwrap_or(0) {
            3 => Err(Error::message("412 Precondition Failed")),
            revision => Ok(Self { revision: (revision + 1).into(), ..self }),
        }
    }
}

#[test]
fn an_update_that_is_refused_only_because_of_the_past_is_found() {
    let finding = first_finding::<Weary>();
    assert_eq!((finding.property, finding.steps.len()), (Property::UpdateEqualsCreate, 4), "{finding}");
}
