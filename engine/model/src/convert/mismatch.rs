//! Says, in Terraform's words, why one type does not convert to another.

use super::can_convert;
use crate::{GoQuoted, ObjectType, Type};

pub(crate) fn describe(given: &Type, wanted: &Type) -> String {
    use Type::{Dynamic, List, Map, Object, Set, Tuple};
    let collection = match wanted {
        List(_) => "list",
        Set(_) => "set",
        _ => "map",
    };
    match (given, wanted) {
        (Object(given), Object(wanted)) => objects(given, wanted),
        (Tuple(_), List(element) | Set(element)) | (Object(_), Map(element)) if **element == Dynamic => {
            format!("all {collection} elements must have the same type")
        }
        (Tuple(items), List(element) | Set(element)) => elements(items.iter().enumerate(), element),
        (Object(object), Map(element)) => {
            elements(object.attributes().iter().map(|(name, ty)| (GoQuoted(name), ty)), element)
        }
        (List(given) | Set(given), List(wanted) | Set(wanted)) | (Map(given), Map(wanted)) => {
            format!("incorrect {collection} element type: {}", describe(given, wanted))
        }
        (Type::String, Type::Number | Type::Bool) => format!("{wanted} required"),
        _ if given.is_primitive() || wanted.is_primitive() || matches!((given, wanted), (Tuple(_), Object(_))) => {
            format!("{wanted} required, but have {given}")
        }
        _ => format!("{} required", constraint_name(wanted)),
    }
}

fn constraint_name(ty: &Type) -> String {
    match ty {
        Type::Dynamic => "any type".to_owned(),
        _ => ty.to_string().replace("dynamic", "any single type"),
    }
}

fn elements<'a>(mut items: impl Iterator<Item = (impl std::fmt::Display, &'a Type)>, wanted: &Type) -> String {
    match items.find(|(_, ty)| !can_convert(ty, wanted)) {
        Some((key, ty)) => format!("element {key}: {}", describe(ty, wanted)),
        None => format!("all elements must be {}", constraint_name(wanted)),
    }
}

fn objects(given: &ObjectType, wanted: &ObjectType) -> String {
    let names = wanted.attributes().iter().map(|(name, _)| name);
    let missing = names.filter(|name| given.get(name).is_none() && !wanted.is_optional(name));
    match missing.map(|name| GoQuoted(name).to_string()).collect::<Vec<_>>().as_slice() {
        [] => {}
        [only] => return format!("attribute {only} is required"),
        [first, second] => return format!("attributes {first} and {second} are required"),
        [most @ .., last] => return format!("attributes {}, and {last} are required", most.join(", ")),
    }
    let mismatch = wanted.attributes().iter().find_map(|(name, wanted)| {
        let given = given.get(name).filter(|given| !can_convert(given, wanted))?;
        Some(format!("attribute {}: {}", GoQuoted(name), describe(given, wanted)))
    });
    mismatch.unwrap_or_else(|| "incorrect object attributes".to_owned())
}
