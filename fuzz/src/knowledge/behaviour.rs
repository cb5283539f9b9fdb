//! How a resource has been seen to behave.

use planproof_intercept::{Access, Fault};
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::case::FieldId;
use crate::trace::Call;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Behaviour {
    /// Its objects exist somewhere besides the state.
    pub is_remote: bool,
    /// A read of it has reported a destroyed object gone.
    pub notices_absence: bool,
    /// A create has failed and then succeeded, so its API fails now and then of its own accord.
    #[serde(skip)]
    pub is_flaky: bool,
    /// The fields whose values differ from run to run.
    pub volatile: BTreeSet<FieldId>,
    /// The top-level fields that have forced a replacement.
    pub replacing: BTreeSet<FieldId>,
    /// The top-level fields that a read has filled without help from the state.
    #[serde(skip)]
    pub read_back: BTreeSet<FieldId>,

    /// How its id is made from its attributes, if it is.
    pub id_template: Option<String>,
    /// Where its API tells a new object's id.
    pub id_source: Option<super::IdSource>,
    /// The most requests that a call has made.
    #[serde(skip)]
    pub requests: BTreeMap<(Call, Access), u32>,
    /// The faults that its client goes on retrying for longer than a call may take.
    #[serde(skip)]
    pub outlasted: Vec<Fault>,
    /// How the id of an import that has succeeded was made.
    pub import_template: Option<String>,
    /// The templates that import refused before any was accepted, and those that its errors spelt out.
    #[serde(skip)]
    pub refused_templates: Vec<String>,
    #[serde(skip)]
    pub stated_templates: Vec<String>,
    /// It says that it has no import.
    #[serde(skip)]
    pub has_no_import: bool,
    /// The arguments with which its data source has found an object, each with the attribute that it was given.
    pub data_arguments: Option<BTreeMap<String, String>>,
    #[serde(skip)]
    pub refused_data_arguments: Vec<BTreeMap<String, String>>,
}
