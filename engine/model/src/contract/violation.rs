//! Breaches of the contract, as data.

use crate::schema::{Block, Nesting};
use crate::{Marks, Path, Step, Type, Value};

/// One way in which a provider's answer breaks the contract. It displays in Terraform's words.
///
/// Values that must not be shown carry the sensitive mark.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Violation {
    /// Where in the object.
    pub path: Path,
    /// Which rule is broken.
    pub breach: Breach,
    /// What was configured or planned at the path.
    pub expected: Value,
    /// What the provider answered at the path.
    pub actual: Value,
    /// Whether the path goes through a list that is as planned but for its order.
    pub reordered: bool,
    /// The schema calls this very attribute sensitive, for which Terraform has other words.
    pub(super) is_declared_sensitive: bool,
}

/// The rules that an answer can break.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Breach {
    /// The plan lacks a configured object.
    PlannedAbsence,
    /// The plan has an object that is not configured.
    PlannedExistence,
    /// The plan has a value for blocks that the configuration does not know yet.
    PlannedUnknownBlocks,
    /// A nested block is planned as unknown.
    UnknownBlock,
    /// One of several nested blocks is planned as unknown.
    UnknownBlockElement,
    /// Nested blocks are planned as null rather than empty.
    NullBlocks(Nesting),
    /// The plan and the configuration have different numbers of blocks.
    BlockCount,
    /// The plan and the configuration have different numbers of nested objects.
    ObjectCount,
    /// The plan has a block under this key, and the configuration has none.
    BlockKeyNotConfigured(Value),
    /// The configuration has a block under this key, and the plan has none.
    BlockKeyNotPlanned(Value),
    /// The plan has a nested object under this key, and the configuration has none.
    MapKeyNotConfigured(Value),
    /// The configuration has a nested object under this key, and the plan has none.
    MapKeyNotPlanned(Value),
    /// A write-only attribute has a planned value.
    WriteOnlyPlanned,
    /// An attribute that is neither configured nor computed has a planned value.
    NotComputed,
    /// The planned value is neither the configured one nor this, the prior one.
    NotAsConfigured(Value),
    /// A configured nested attribute is planned as unknown.
    UnknownForConfigured,

    /// An object that was planned to be absent is present.
    Appeared,
    /// A planned object is absent.
    Vanished,
    /// An attribute with a sensitive part is not as planned.
    SensitiveChanged,
    /// The number of blocks is not as planned.
    BlockCountChanged,
    /// The block under this key is gone.
    BlockKeyVanished(Value),
    /// The block under this key was not planned.
    BlockKeyAppeared(Value),
    /// A set has more blocks than planned.
    BlockSetGrew,
    /// The value's type is not as planned.
    TypeChanged,
    /// The value breaks what the plan promised about an unknown.
    OutsideRefinement,
    /// A value that the plan knew is unknown.
    BecameUnknown,
    /// The value is not the planned one.
    Changed,
    /// The element at this position or key is gone.
    ElementVanished(Value),
    /// The element at this position or key was not planned.
    ElementAppeared(Value),
    /// A set has more elements than planned.
    SetGrew,
    /// A planned element of a set, `expected`, has no counterpart. `actual` is the nearest element, or null.
    PlannedElementUnmatched,
    /// An element of a set, `actual`, has no counterpart in the plan.
    ActualElementUnmatched,

    /// The object has an attribute of this name, and the schema has none.
    UnsupportedAttribute(Value),
    /// The object lacks the attribute of this name.
    MissingAttribute(Value),
    /// The value is not of this type.
    WrongType(Type),
    /// A value is unknown where all must be known.
    Unknown,
    /// A write-only attribute was returned.
    WriteOnlyReturned,
}

impl Breach {
    /// The value that the breach names besides the two compared.
    fn value_mut(&mut self) -> Option<&mut Value> {
        match self {
            Self::BlockKeyNotConfigured(value)
            | Self::BlockKeyNotPlanned(value)
            | Self::MapKeyNotConfigured(value)
            | Self::MapKeyNotPlanned(value)
            | Self::NotAsConfigured(value)
            | Self::BlockKeyVanished(value)
            | Self::BlockKeyAppeared(value)
            | Self::ElementVanished(value)
            | Self::ElementAppeared(value) => Some(value),
            _ => None,
        }
    }
}

impl Violation {
    /// A breach at a path.
    pub fn new(path: Path, breach: Breach, expected: Value, actual: Value) -> Self {
        Self { path, breach, expected, actual, reordered: false, is_declared_sensitive: false }
    }

    /// Hides the values if `marked`, a version of the whole object, has a mark above or inside the
    /// path. They are hidden whole, since a provider that errs may have moved a secret about.
    pub fn conceal(&mut self, marked: &Value) {
        let (mut part, mut hidden) = (Some(marked), false);
        for (depth, step) in self.path.iter().enumerate() {
            let Some(container) = part else { break };
            hidden |= !container.marks().is_empty();
            let is_blank = matches!(step, Step::Index(key) if key.is_unknown());
            if hidden && !is_blank && matches!(container.ty(), Type::Map(_) | Type::Set(_)) {
                // The next step would spell a secret key or element.
                self.path = Path::from(&self.path[..depth]);
                break;
            }
            part = container.at(std::slice::from_ref(step));
        }
        if hidden || part.is_some_and(|part| !part.deep_marks().is_empty()) {
            self.hide_values();
        }
    }

    /// Marks all of its values sensitive.
    pub fn hide_values(&mut self) {
        for value in [&mut self.expected, &mut self.actual].into_iter().chain(self.breach.value_mut()) {
            *value = value.clone().marked(Marks::SENSITIVE);
        }
    }
}

/// Gathers violations during a walk.
#[derive(Default)]
pub(super) struct Findings {
    path: Path,
    pub(super) all: Vec<Violation>,
    /// Only whether there is any violation matters.
    verdict_only: bool,
}

impl Findings {
    pub(super) fn passes(check: impl FnOnce(&mut Self)) -> bool {
        let mut findings = Self { verdict_only: true, ..Self::default() };
        check(&mut findings);
        findings.all.is_empty()
    }

    /// Checks a list by position. If that fails where a check by content passes, the order is to blame.
    pub(super) fn of_list(&mut self, by_position: impl FnOnce(&mut Self), by_content: impl FnOnce(&mut Self)) {
        let first = self.all.len();
        by_position(self);
        if self.all.len() > first && !self.verdict_only && Self::passes(by_content) {
            self.all[first..].iter_mut().for_each(|violation| violation.reordered = true);
        }
    }

    pub(super) fn report(&mut self, breach: Breach, expected: &Value, actual: &Value) {
        self.all.push(Violation::new(self.path.clone(), breach, expected.clone(), actual.clone()));
    }

    pub(super) fn within(&mut self, step: Step, check: impl FnOnce(&mut Self)) {
        self.path.push(step);
        check(self);
        self.path.pop();
    }

    /// The violations, without what the schema or the objects' own marks call secret.
    pub(super) fn concealed(mut self, schema: &Block, objects: &[&Value]) -> Vec<Violation> {
        if !self.all.is_empty() {
            for marked in objects.iter().map(|object| schema.mark_secrets(object)) {
                self.all.iter_mut().for_each(|violation| violation.conceal(&marked));
            }
        }
        self.all
    }
}
