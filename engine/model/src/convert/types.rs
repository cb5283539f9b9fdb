//! What the types alone say about a conversion.

use super::unify;
use crate::Type;

/// Whether some values of type `from` convert to `to`. Others may not: `"a"` is no number.
pub fn can_convert(from: &Type, to: &Type) -> bool {
    use Type::{Bool, Dynamic, List, Map, Number, Object, Set, String, Tuple};
    match (from, to) {
        (_, Dynamic) | (Dynamic, _) | (String, Bool | Number) | (Bool | Number, String) => true,
        _ if from == to => true,
        (List(from) | Set(from), List(to) | Set(to)) | (Map(from), Map(to)) => can_convert(from, to),
        (Tuple(from), Tuple(to)) => from.len() == to.len() && from.iter().zip(&**to).all(|(a, b)| can_convert(a, b)),
        (Tuple(items), List(element) | Set(element)) => {
            element_type(from, element).is_some_and(|element| items.iter().all(|item| can_convert(item, &element)))
        }
        (Object(object), Map(element)) => element_type(from, element)
            .is_some_and(|element| object.attributes().iter().all(|(_, item)| can_convert(item, &element))),
        (Object(from), Object(to)) => (to.attributes().iter())
            .all(|(name, wanted)| from.get(name).map_or_else(|| to.is_optional(name), |ty| can_convert(ty, wanted))),
        (Map(element), Object(to)) => {
            to.attributes().iter().all(|(name, wanted)| can_convert(element, wanted) || to.is_optional(name))
        }
        _ => false,
    }
}

/// Whether `actual` is `constraint`, but for the parts that the constraint leaves open.
pub fn conforms(actual: &Type, constraint: &Type) -> bool {
    use Type::{Dynamic, List, Map, Object, Set, Tuple};
    match (actual, constraint) {
        (_, Dynamic) => true,
        _ if actual == constraint => true,
        (List(a), List(b)) | (Set(a), Set(b)) | (Map(a), Map(b)) => conforms(a, b),
        (Tuple(a), Tuple(b)) => a.len() == b.len() && a.iter().zip(&**b).all(|(a, b)| conforms(a, b)),
        (Object(a), Object(b)) => {
            let (a, b) = (a.attributes(), b.attributes());
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.0 == b.0 && conforms(&a.1, &b.1))
        }
        _ => false,
    }
}

/// The types of a tuple's elements or an object's attributes.
pub(super) fn members(structure: &Type) -> Vec<Type> {
    match structure {
        Type::Tuple(items) => items.to_vec(),
        Type::Object(object) => object.attributes().iter().map(|(_, ty)| ty.clone()).collect(),
        _ => Vec::new(),
    }
}

/// The type that each member of `from` is converted to, on the way to a collection of `wanted`.
pub(super) fn element_type(from: &Type, wanted: &Type) -> Option<Type> {
    let members = if *wanted == Type::Dynamic { members(from) } else { Vec::new() };
    if members.is_empty() {
        return Some(wanted.clone());
    }
    let shared = unify(&members)?;
    let is_undecided = shared == Type::Dynamic && members.iter().any(|member| *member != Type::Dynamic);
    (!is_undecided || matches!(from, Type::Object(_))).then_some(shared)
}
