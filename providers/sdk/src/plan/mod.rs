//! Planning a resource's change, in the Plugin Framework's order.

pub(crate) mod draft;
mod modifier;
mod stock;
mod walk;

pub use modifier::{AttributePlan, PlanModifier};
use planproof_model::{Path, Value};

use crate::framework::Definition;
use crate::{Context, Object, Result};
use draft::Configured;

/// The plan of a whole resource, as [`Resource::modify_plan`](crate::Resource::modify_plan) gets it.
#[non_exhaustive]
pub struct ResourcePlan {
    /// The configuration, which is null for a deletion.
    pub config: Object,
    /// The state, which is null for a creation.
    pub prior: Object,
    /// The plan so far, which is null for a deletion.
    pub planned: Object,
    pub(crate) requires_replace: Vec<Path>,
}

impl ResourcePlan {
    /// Whether the object does not exist yet.
    pub fn is_create(&self) -> bool {
        self.prior.is_null()
    }

    /// Whether the object is to be deleted.
    pub fn is_destroy(&self) -> bool {
        self.planned.is_null()
    }

    /// Whether an attribute's planned value differs from its prior one, or may.
    pub fn changes(&self, path: impl Into<Path>) -> Result<bool> {
        let path = path.into();
        let (prior, planned) = (self.prior.find(&path)?, self.planned.find(&path)?);
        Ok(prior != planned && !(prior.is_null() && planned.is_null()))
    }

    /// Asks for a new object if this attribute changes.
    pub fn require_replace(&mut self, path: impl Into<Path>) {
        self.requires_replace.push(path.into());
    }

    /// Applies defaults; nulls write-only attributes; if anything changes, makes unknown the computed
    /// attributes that are not configured; and runs the attributes' modifiers.
    pub(crate) fn apply_schema(&mut self, definition: &Definition, cx: &mut Context) -> Result<()> {
        let (schema, config) = (&definition.schema, Configured::As(&self.config.0));
        let mut draft = self.planned.0.clone();
        if definition.has_defaults || definition.published.block.has_write_only() {
            draft = draft::rewrite(schema, &draft, config, &|attribute, config, value| match &attribute.default {
                Some(default) if !matches!(config, Configured::As(value) if !value.is_null()) => default.clone(),
                _ if attribute.write_only => Value::null(attribute.shape.ty.clone()),
                _ => value,
            });
        }
        if definition.finished(&draft) != self.prior.0 {
            draft = draft::rewrite(schema, &draft, config, &|attribute, config, value| {
                let is_left_out = matches!(config, Configured::As(value) if value.is_null());
                let is_open = attribute.computed && attribute.default.is_none() && is_left_out;
                if is_open { Value::unknown(attribute.shape.ty.clone()) } else { value }
            });
        }
        self.planned.0 = definition.finished(&draft);
        if definition.has_modifiers {
            let (modified, requires_replace) = walk::modify(schema, self, &draft, cx)?;
            (self.planned.0, self.requires_replace) = (definition.finished(&modified), requires_replace);
        }
        Ok(())
    }
}
