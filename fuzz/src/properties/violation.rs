//! A broken property, as one trace shows it.

use planproof::explain::Difference;
use planproof_model::{Text, Value};

use crate::Property;
use crate::case::Injection;
use crate::case::{Address, FieldId};
use crate::trace::Moment;

/// What stays the same while a case is shrunk, and tells one fault from another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symptom {
    /// The type of the object that is to blame.
    pub resource: Text,
    pub property: Property,
    /// A few words of ours or of Terraform's, so they are the same in every run and every release.
    pub kind: String,
    /// How the provider's error starts.
    pub wording: String,
    /// The attribute, if it is one that can be configured. Which computed one shows a fault is chance.
    pub field: Option<FieldId>,
    pub is_warning: bool,
}

/// How a violation shows in the last of its steps, to somebody who repeats them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sign {
    Error,
    /// The plan is not empty.
    Changes,
    /// The plan is empty, and should not be.
    NoChanges,
    Replacement,
    /// The attribute's value is not what it was before the step.
    ChangedValue,
    /// The data source's attribute is not the resource's.
    Disagreement,
    /// The object that a failed create left can be imported.
    Orphan,
    /// The object is not in the state afterwards.
    Dropped,
    /// The API accepts so many changes or more, and the object is in the state afterwards or is not.
    Changed {
        times: usize,
        is_kept: bool,
    },
    /// The API accepts a change during a plan.
    ChangedByPlan,
    /// It succeeds, and the API accepts no change.
    Unchanged,
    /// A generated secret is in a message.
    Told,
    /// One is in the provider's log.
    Logged,
    /// Only in the API, the provider's messages or the time taken.
    Unseen,
}

impl Sign {
    /// Whether it takes a look at the traffic.
    pub fn is_in_traffic(self) -> bool {
        matches!(self, Self::Changed { .. } | Self::ChangedByPlan | Self::Unchanged)
    }

    /// Whether a test of the usual kind has a check for it.
    pub fn can_be_asserted(self) -> bool {
        !self.is_in_traffic() && !matches!(self, Self::Dropped | Self::Told | Self::Logged | Self::Unseen)
    }
}

/// A field, with the value that was expected of it and the one that it had.
pub(crate) type Evidence = (FieldId, Value, Value);

#[derive(Clone, Debug)]
pub(crate) struct Violation {
    pub symptom: Symptom,
    /// The position of the record in which it shows.
    pub at: usize,
    pub object: Address,
    pub attribute: Option<FieldId>,
    /// Where it can be seen, if any attribute would do as well and so none is to blame.
    pub witness: Option<FieldId>,
    /// The last of the proxy's faults that the case had met by then.
    pub injection: Option<Injection>,
    /// What faults with one cause have in common: how a value changed, or where and how the provider failed.
    pub manner: String,
    pub summary: String,
    pub explanation: String,
    pub sign: Sign,
    /// The values that were compared, when they count only if they come out the same every time.
    pub evidence: Vec<Evidence>,
    /// Nothing more could be learned from the case after it.
    pub is_fatal: bool,
}

impl Violation {
    pub fn new(
        now: Moment,
        property: Property,
        kind: impl Into<String>,
        summary: impl Into<String>,
        sign: Sign,
    ) -> Self {
        let resource = now.object.type_name.clone();
        Self {
            symptom: Symptom {
                resource,
                property,
                kind: kind.into(),
                wording: String::new(),
                field: None,
                is_warning: false,
            },
            at: now.at,
            object: now.object.clone(),
            attribute: None,
            witness: None,
            injection: None,
            manner: String::new(),
            summary: summary.into(),
            explanation: String::new(),
            sign,
            evidence: Vec::new(),
            is_fatal: false,
        }
    }

    /// Blames another object than the one that the record is about.
    pub fn of(mut self, object: &Address) -> Self {
        (self.symptom.resource, self.object) = (object.type_name.clone(), object.clone());
        self
    }

    pub fn at(self, attribute: impl Into<Option<FieldId>>) -> Self {
        Self { attribute: attribute.into(), ..self }
    }

    pub fn shown_in(self, witness: FieldId) -> Self {
        Self { witness: Some(witness), ..self }
    }

    pub fn in_manner(self, manner: impl Into<String>) -> Self {
        Self { manner: manner.into(), ..self }
    }

    pub fn explained(self, explanation: impl Into<String>) -> Self {
        Self { explanation: explanation.into(), ..self }
    }

    /// Makes it a warning if it may be intended.
    pub fn warning_if(mut self, may_be_intended: bool) -> Self {
        self.symptom.is_warning |= may_be_intended;
        self
    }

    /// Makes it count only if this difference is the same in every run.
    pub fn resting_on(mut self, field: FieldId, difference: &Difference) -> Self {
        self.evidence.push((field, difference.expected.clone(), difference.actual.clone()));
        self
    }

    pub fn fatal(self) -> Self {
        Self { is_fatal: true, ..self }
    }
}
