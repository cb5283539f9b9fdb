//! Converts one of two values to the type that was found for both.

use super::unify::stand_in;
use super::{ConvertError, convert_loosely, known};
use crate::{Kind, Step, Type, Value};

/// `value` as `unified`, the type that its own and `other` share.
///
/// Terraform takes a tuple beside a list, or an object beside a map, in two steps: to a collection of its own members,
/// and from that to the shared type. But it gives the second step the value as it was before the first.
pub fn convert_unified(value: &Value, other: &Type, unified: &Type) -> Result<Value, ConvertError> {
    let Some(own) = stand_in(value.ty(), other) else { return convert_loosely(value, unified) };
    let collected = convert_loosely(value, &own)?;
    if own == *unified { Ok(collected) } else { as_if(value, &own, unified) }
}

/// Converts a value as one of the `assumed` type would be.
fn as_if(value: &Value, assumed: &Type, wanted: &Type) -> Result<Value, ConvertError> {
    let converted = match (value.kind(), assumed, wanted) {
        _ if assumed == wanted => return Ok(value.clone()),
        (Kind::Tuple(items), Type::List(from), Type::List(to)) => {
            let items = items.iter().map(|item| as_if(item, from, to).map(known::unmark_null));
            let items = items.collect::<Result<Vec<_>, _>>()?;
            Value::list(known::shared_type(value, &items, to, "element", "list")?, items)
        }
        (Kind::Object(entries), Type::Map(from), Type::Map(to)) => {
            let mut items = entries.iter().map(|(_, item)| as_if(item, from, to)).collect::<Result<Vec<_>, _>>()?;
            if !items.is_empty() && (to.element().is_some() || to.as_object().is_some()) {
                items = known::reconciled(&items, |at| Step::Index(entries[at].0.clone().into()))?;
            }
            let element = known::shared_type(value, &items, to, "element", "map")?;
            Value::map(element, entries.iter().map(|(key, _)| key.clone()).zip(items))
        }
        _ => return convert_loosely(value, wanted),
    };
    Ok(converted.marked(value.marks()))
}
