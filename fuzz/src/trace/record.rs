//! One plan, apply, import or query, with all that came of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use planproof::Action as Planning;
use planproof_model::{Diagnostic, Origin, Path, Value};

use super::Action;
use super::Exchanged;
use crate::case::{Address, Fault, Input, Naming};
use crate::settings::Inventory;

/// The case's objects in a state.
pub(crate) type Objects = Arc<BTreeMap<Address, Stored>>;

#[derive(Clone)]
pub(crate) struct Record {
    /// The position of its step in the case. For the clean-up, that of the last.
    pub step: usize,
    pub action: Action,
    pub object: Address,
    /// The template of an import's id, a query, a hook's name, or the schema version gone back to.
    pub argument: Option<String>,
    pub fault: Option<Fault>,
    /// How many times the same has just failed.
    pub attempt: usize,
    pub is_clean_up: bool,
    pub is_old_release: bool,

    /// The whole configuration.
    pub hcl: Arc<str>,
    pub declared: Arc<BTreeMap<Address, Declared>>,
    pub before: Objects,
    /// There is none if it was refused.
    pub plan: Option<Planned>,
    pub after: Objects,
    /// The diagnostics of the provider and of Terraform.
    pub said: Vec<Said>,
    /// What Terraform lets a provider with the legacy type system get away with.
    pub tolerated: Vec<Said>,
    pub lookup: Lookup,
    /// It is empty unless the provider's traffic is intercepted.
    pub traffic: Vec<Exchanged>,
    /// The lines of the provider's log that may hold a secret, with the author's own masked.
    pub logged: Vec<Told>,
    /// What the author's inventory holds afterwards.
    pub inventory: Option<Inventory>,
    /// The author's invariants that do not hold afterwards, each with the reason.
    pub broken_invariants: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Declared {
    pub config: Input,
    pub naming: Naming,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Stored {
    pub value: Value,
    pub identity: Option<Value>,
    pub private: Vec<u8>,
    pub is_tainted: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Planned {
    pub refreshed: Objects,
    /// Those that do something.
    pub changes: BTreeMap<Address, Change>,
    /// It was not applied, since it would have made an object with a name that is not the run's own.
    pub is_withheld: bool,
    /// Why it is not empty, if the run was to be explained.
    pub reasons: Vec<Said>,
    /// As Terraform shows it, likewise.
    pub text: String,
}

#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub action: Planning,
    pub before: Value,
    pub after: Value,
    /// The attributes on whose account the provider asks for a replacement.
    pub replace_paths: Vec<Path>,
}

#[derive(Clone, Debug)]
pub(crate) struct Said {
    pub diagnostic: Diagnostic,
    pub whose: Whose,
    /// With its source lines and without secrets, if the run was to be explained.
    pub rendered: String,
    pub has_credential: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Told {
    pub line: String,
    /// It had one of the author's sensitive values.
    pub has_credential: bool,
}

/// What a diagnostic is about.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Whose {
    Object(Address),
    /// One of the author's surrounding resources.
    Surroundings,
    Unsaid,
}

/// What a step found out, besides its plan.
#[derive(Clone, Default)]
pub(crate) enum Lookup {
    #[default]
    Nothing,
    /// The identities that a list gave, if it gave all.
    Listed(Vec<Value>),
    /// What a data source read.
    Data(Value),
    /// Whether a hook changed the object, a search found it, or the provider has an upgrade for it.
    Answer(bool),
    /// An object that outlived the destroy of everything, and went when it was asked for by its id.
    Survivor,
}

impl Said {
    /// The provider crashed, or did not answer.
    pub fn is_death(&self) -> bool {
        matches!(self.diagnostic.origin, Origin::Crash | Origin::Timeout)
    }

    pub fn text(&self) -> String {
        match self.diagnostic.detail.as_str() {
            "" => self.diagnostic.summary.clone(),
            detail => format!("{}: {detail}", self.diagnostic.summary),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        self.diagnostic.violation.as_ref().map(|violation| &violation.path).or(self.diagnostic.path.as_ref())
    }
}

impl Record {
    pub fn errors(&self) -> impl Iterator<Item = &Said> + Clone {
        self.said.iter().filter(|said| said.diagnostic.is_error())
    }

    pub fn has_failed(&self) -> bool {
        self.errors().next().is_some()
    }

    pub fn was_applied(&self) -> bool {
        self.action.applies() && !self.has_failed() && self.plan.as_ref().is_some_and(|plan| !plan.is_withheld)
    }

    /// Its plan was accepted, so the state and the API may have changed.
    pub fn failed_in_apply(&self) -> bool {
        self.has_failed() && self.plan.is_some()
    }

    /// The object that a diagnostic is about, as far as can be told.
    pub fn object_of<'a>(&'a self, said: &'a Said) -> &'a Address {
        if let Whose::Object(address) = &said.whose { address } else { &self.object }
    }

    pub fn change(&self, object: &Address) -> Option<&Change> {
        self.plan.as_ref()?.changes.get(object)
    }

    /// What is planned for an object.
    pub fn planning(&self, object: &Address) -> Planning {
        self.change(object).map_or(Planning::NoOp, |change| change.action)
    }

    /// Whether it brought a new object into being at an address.
    pub fn created(&self, object: &Address) -> bool {
        self.was_applied() && (self.planning(object) == Planning::Create || self.planning(object).is_replace())
    }

    pub fn config(&self, object: &Address) -> Option<&Input> {
        self.declared.get(object).map(|declared| &declared.config)
    }

    /// An object as the state has it afterwards, or null.
    pub fn stored(&self, object: &Address) -> Value {
        self.after.get(object).map(|stored| stored.value.clone()).unwrap_or_default()
    }

    /// An object as its plan read it.
    pub fn refreshed(&self, object: &Address) -> Option<&Stored> {
        self.plan.as_ref()?.refreshed.get(object)
    }

    /// Its errors, as a person would be shown them.
    pub fn explain_errors(&self) -> String {
        self.errors().map(|said| said.rendered.as_str()).collect::<Vec<_>>().join("\n\n")
    }

    pub fn explain_plan(&self) -> String {
        self.explain_only(|_| true)
    }

    /// The same for one attribute of an object, since a replacement or a legacy provider shows many idle differences.
    pub fn explain_change(&self, object: &Address, attribute: &str) -> String {
        let is_about_it = |said: &Said| {
            self.object_of(said) == object && said.path().and_then(|path| path.first()?.name()) == Some(attribute)
        };
        Some(self.explain_only(is_about_it)).filter(|it| !it.is_empty()).unwrap_or_else(|| self.explain_plan())
    }

    fn explain_only(&self, is_wanted: impl Fn(&Said) -> bool) -> String {
        let reasons = self.plan.iter().flat_map(|plan| &plan.reasons).filter(|said| is_wanted(said));
        reasons.map(|said| said.rendered.as_str()).collect::<Vec<_>>().join("\n")
    }
}
