//! A broken property, as one run of a history sees it.

use planproof::explain::Difference;
use planproof_model::Value;

use crate::Property;
use crate::outline::FieldId;
use crate::report::{Sign, Step};

/// What stays the same while a history is shrunk, and tells one fault from another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symptom {
    pub property: Property,
    /// A few words, with nothing in them that depends on the values.
    pub kind: String,
    /// The attribute, if it is one that can be configured. Which computed one shows a fault is chance.
    pub field: Option<FieldId>,
    pub is_warning: bool,
}

/// A field, with the value that was expected of it and the one that it had.
pub(crate) type Evidence = (FieldId, Value, Value);

#[derive(Clone, Debug)]
pub(crate) struct Observation {
    pub symptom: Symptom,
    pub attribute: Option<FieldId>,
    pub summary: String,
    /// Empty unless the run was recorded.
    pub explanation: String,
    pub sign: Sign,
    /// The values that were compared, when they count only if they come out the same every time.
    pub evidence: Vec<Evidence>,
    /// How many steps of the history it took.
    pub steps: usize,
    pub transcript: Vec<Step>,
    /// Nothing more could be learned from the history after it.
    pub is_fatal: bool,
}

impl Observation {
    pub fn new(property: Property, kind: impl Into<String>, summary: impl Into<String>, sign: Sign) -> Self {
        Self {
            symptom: Symptom { property, kind: kind.into(), field: None, is_warning: false },
            attribute: None,
            summary: summary.into(),
            explanation: String::new(),
            sign,
            evidence: Vec::new(),
            steps: 0,
            transcript: Vec::new(),
            is_fatal: false,
        }
    }

    pub fn at(self, attribute: impl Into<Option<FieldId>>) -> Self {
        Self { attribute: attribute.into(), ..self }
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
