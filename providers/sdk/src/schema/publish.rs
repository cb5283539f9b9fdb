//! Schemas as Terraform sees them: without behaviour.

use planproof_model::schema::{self as plain, Block, Member, Nested, Nesting};
use planproof_model::sorted;

use crate::{Attribute, Schema};

pub(crate) fn block(schema: &Schema) -> Block {
    let mut block = Block::new();
    for (name, attribute) in &schema.attributes {
        block.insert(name.clone(), member(attribute));
    }
    block.description = schema.description.clone();
    block.deprecated = schema.deprecated.clone();
    block
}

fn member(attribute: &Attribute) -> Member {
    let rules = attribute.rules.iter().map(|rule| &rule.constraint);
    let constraints = attribute.shape.constraints.iter().chain(rules).cloned().collect();
    let mut published = match attribute.nested() {
        Some((nesting, schema)) if attribute.block => {
            let mut nested = Nested::new(nesting, block(schema));
            nested.block.description = attribute.description.clone();
            nested.block.deprecated = attribute.deprecated.clone();
            nested.constraints = constraints;
            nested.min_items = attribute.is_required().into();
            nested.max_items = if nesting == Nesting::Single { nested.min_items } else { 0 };
            return nested.into();
        }
        Some((nesting, schema)) => plain::Attribute::nested(nesting, block(schema)),
        None => plain::Attribute::new(attribute.shape.ty.clone()),
    };
    published.required = attribute.is_required();
    published.optional = attribute.is_optional();
    published.computed = attribute.computed;
    published.sensitive = attribute.sensitive;
    published.write_only = attribute.write_only;
    published.deprecated = attribute.deprecated.clone();
    published.description = attribute.description.clone();
    published.constraints = constraints;
    published.into()
}

/// A resource's identity: its own model, or the attributes that are marked as part of it.
pub(crate) fn identity(schema: &Schema) -> Option<plain::Identity> {
    let (source, is_own) = schema.identity.as_deref().map_or((schema, false), |own| (own, true));
    let mut block = Block::new();
    for (name, attribute) in source.attributes.iter().filter(|(_, attribute)| is_own || attribute.identity) {
        let mut published = plain::Attribute::new(attribute.shape.ty.clone());
        published.optional = is_own && attribute.is_optional();
        published.required = !published.optional;
        published.description = attribute.description.clone();
        block.insert(name.clone(), published);
    }
    (!block.members().is_empty())
        .then(|| plain::Identity::default().version(schema.identity_versions.current).block(block))
}

/// A function's parameters, in the order of the struct's fields.
pub(crate) fn parameters(schema: &Schema) -> plain::Function {
    let mut function = plain::Function::default().description(schema.description.clone());
    function.deprecated = schema.deprecated.clone();
    let mut attributes: Vec<_> = schema.attributes.iter().collect();
    sorted::sort_by_key(&mut attributes, |(_, attribute)| attribute.position);
    for (name, attribute) in attributes {
        let shape = attribute.shape.element().filter(|_| attribute.variadic).unwrap_or(&attribute.shape);
        let parameter = plain::Parameter::default().name(name.clone()).ty(shape.ty.clone());
        let parameter = parameter.allow_null(shape.holds_null).allow_unknown(shape.holds_unknown);
        let parameter = parameter.description(attribute.description.clone());
        if attribute.variadic {
            function.variadic = Some(parameter);
        } else {
            function.parameters.push(parameter);
        }
    }
    function
}
