//! The configuration that suits an imported object.

use planproof_model::Value;
use planproof_model::schema::{Block, Member};

use super::Definition;

impl Definition {
    /// A state without what a configuration cannot or should not set.
    pub(super) fn suggest_config(&self, state: &Value) -> Value {
        configurable(&self.published.block, state, true)
    }
}

fn configurable(block: &Block, object: &Value, is_top: bool) -> Value {
    object.map_children(|step, value| {
        let Some(member) = step.name().and_then(|name| block.get(name)) else { return value.clone() };
        match (member, member.nested()) {
            (Member::Attribute(attribute), _)
                if attribute.deprecated.is_some()
                    || (attribute.computed && (!attribute.optional || (is_top && step.name() == Some("id"))))
                    || (attribute.optional && value.as_str() == Some("")) =>
            {
                Value::null(value.ty().clone())
            }
            (Member::Block(nested), _) if nested.block.deprecated.is_some() => nested.empty_value(),
            (_, Some(nested)) => nested.map_objects(value, |inner| configurable(&nested.block, inner, false)),
            _ => value.clone(),
        }
    })
}
