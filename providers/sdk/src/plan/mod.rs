//! Planning a resource's change, in the Plugin Framework's order.

pub(crate) mod draft;
mod modifier;
mod stock;
mod walk;

pub use modifier::{AttributePlan, PlanModifier};
use planproof_model::{Path, Value};

use crate::field::duplicate_element;
use crate::framework::Definition;
use crate::{Context, Object, Result};
use draft::{Configured, Pass};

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
            draft = DEFAULTS.run(schema, &draft, config);
        }
        if definition.finished(&draft) != self.prior.0 {
            draft = UNKNOWNS.run(schema, &draft, config);
        } else if !definition.has_loose_drafts {
            // Whoever compares the two again finds them shared.
            draft = self.prior.0.clone();
        }
        self.planned.0 = finish(definition, &draft)?;
        if definition.has_modifiers {
            let (modified, requires_replace) = walk::modify(schema, self, &draft, cx)?;
            (self.planned.0, self.requires_replace) = (finish(definition, &modified)?, requires_replace);
        }
        Ok(())
    }
}

const DEFAULTS: Pass = Pass {
    concerns: |attribute| attribute.default.is_some() || attribute.write_only,
    value: |attribute, config| match config {
        _ if attribute.write_only => Some(Value::null(attribute.shape.ty.clone())),
        Configured::As(value) if !value.is_null() => None,
        _ => attribute.default.clone(),
    },
};

const UNKNOWNS: Pass = Pass {
    concerns: |attribute| attribute.computed && attribute.default.is_none(),
    value: |attribute, config| {
        matches!(config, Configured::As(value) if value.is_null()).then(|| Value::unknown(attribute.shape.ty.clone()))
    },
};

/// The draft as a proper value. The Framework looks for equal elements only in a resource's own sets.
fn finish(definition: &Definition, draft: &Value) -> Result<Value> {
    let finished = definition.finished(draft);
    if definition.has_loose_drafts {
        let size = |set: &Value| set.elements().map(<[Value]>::len);
        let mut pairs = draft.entries().into_iter().flatten().zip(finished.entries().unwrap_or_default());
        if let Some(((name, _), _)) = pairs.find(|(before, after)| size(&before.1) != size(&after.1)) {
            return Err(duplicate_element(name));
        }
    }
    Ok(finished)
}
