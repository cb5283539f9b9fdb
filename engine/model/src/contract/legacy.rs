//! The repairs that Terraform makes to answers from the legacy SDK.

use super::parts::part;
use crate::schema::{Block, Member, Nested, Nesting};
use crate::{Step, Text, Value};

/// The object with its nested blocks never null or unknown, as a configuration's are.
pub fn normalize_legacy(schema: &Block, object: &Value) -> Value {
    if object.is_null() {
        return Value::null(schema.ty().clone()).marked(object.marks());
    }
    if schema.members().iter().all(|(_, member)| member.as_attribute().is_some()) && !object.is_unknown() {
        return object.clone();
    }
    let normalize = |(name, member): &(Text, Member)| {
        let value = part(object, &Step::Attr(name.clone()));
        match member {
            Member::Block(nested) if nested.nesting != Nesting::Map && !nested.block.ty().has_dynamic() => {
                match (value.is_unknown(), value.is_null()) {
                    (true, _) => unknown_blocks(nested).marked(value.marks()),
                    (_, true) => nested.empty_value().marked(value.marks()),
                    _ => nested.map_objects(&value, |object| normalize_legacy(&nested.block, object)),
                }
            }
            _ => value,
        }
    };
    Value::object_of(schema.ty(), schema.members().iter().map(normalize)).marked(object.marks())
}

/// One block with every attribute unknown stands for an unknown number of them.
fn unknown_blocks(nested: &Nested) -> Value {
    let unknown = |(_, member): &(Text, Member)| match member {
        Member::Attribute(attribute) => Value::unknown(attribute.ty.clone()),
        Member::Block(nested) => unknown_blocks(nested),
    };
    let ty = nested.block.ty();
    let object = Value::object_of(ty, nested.block.members().iter().map(unknown));
    match nested.nesting {
        Nesting::Single | Nesting::Group => object,
        Nesting::List => Value::list(ty.clone(), [object]),
        Nesting::Set => Value::set(ty.clone(), [object]),
        Nesting::Map => nested.empty_value(),
    }
}
