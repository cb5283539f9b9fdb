//! Plan modifiers, and what they see.

use dyn_clone::DynClone;
use planproof_model::{Path, Value};

use crate::{Attr, Attribute, Context, Field, IntoValue, Object, ResourcePlan, Result};

/// Changes the planned value of one attribute. Any function of an [`AttributePlan`] is one.
///
/// ```
/// use planproof_sdk::{Attr, AttributePlan, Model, Result};
///
/// #[derive(Model)]
/// struct Site {
///     name: String,
///     #[attr(computed, modifier = host_from_name)]
///     host: Attr<String>,
/// }
///
/// fn host_from_name(host: &mut AttributePlan) -> Result<()> {
///     let name = host.resource().planned.get::<String>("name")?;
///     host.set(name.map(|name| format!("{name}.example.com")));
///     Ok(())
/// }
/// ```
pub trait PlanModifier: DynClone + Send + Sync + 'static {
    /// Runs whenever the resource is planned, except for its deletion.
    fn modify(&self, plan: &mut AttributePlan) -> Result<()>;
}

dyn_clone::clone_trait_object!(PlanModifier);

impl<F: Fn(&mut AttributePlan) -> Result<()> + Clone + Send + Sync + 'static> PlanModifier for F {
    fn modify(&self, plan: &mut AttributePlan) -> Result<()> {
        self(plan)
    }
}

/// The plan of one attribute.
pub struct AttributePlan<'a> {
    pub(super) attribute: &'a Attribute,
    pub(super) path: &'a Path,
    pub(super) resource: &'a ResourcePlan,
    pub(super) config: &'a Value,
    pub(super) prior: &'a Value,
    pub(super) planned: Value,
    /// Whether the resource, or the element that `pair_by` found no partner for, has no state yet.
    pub(super) is_new: bool,
    pub(super) requires_replace: bool,
    pub(super) cx: &'a mut Context,
}

impl AttributePlan<'_> {
    /// The configured value.
    pub fn config<T: Field>(&self) -> Result<Attr<T>> {
        read(self.config)
    }

    /// The value in the state.
    pub fn prior<T: Field>(&self) -> Result<Attr<T>> {
        read(self.prior)
    }

    /// The value planned so far.
    pub fn planned<T: Field>(&self) -> Result<Attr<T>> {
        read(&self.planned)
    }

    /// Whether the planned value differs from the prior one, or may.
    pub fn changes(&self) -> bool {
        self.planned != *self.prior && !(self.attribute.is_unset(&self.planned) && self.attribute.is_unset(self.prior))
    }

    /// Where the attribute is.
    pub fn path(&self) -> &Path {
        self.path
    }

    /// The whole resource, as it was planned before any modifier ran.
    pub fn resource(&self) -> &ResourcePlan {
        self.resource
    }

    /// The context, for warnings and private state.
    pub fn context(&mut self) -> &mut Context {
        self.cx
    }

    /// Plans this value.
    pub fn set(&mut self, value: impl IntoValue) {
        self.planned = value.into_value();
    }

    /// Plans the value that the state has.
    pub fn keep_prior(&mut self) {
        self.planned = self.prior.clone();
    }

    /// Asks for a new object if the attribute changes.
    pub fn require_replace(&mut self) {
        self.requires_replace = true;
    }
}

fn read<T: Field>(value: &Value) -> Result<Attr<T>> {
    Object(value.clone()).get(Path::root())
}
