//! Finds the one type that several can all be converted to.

use std::cmp::Ordering;
use std::collections::{HashSet, VecDeque};

use super::types::{can_convert, members};
use crate::Type;

/// The most general type that all of `types` convert to, if there is one.
pub fn unify(types: &[Type]) -> Option<Type> {
    let first = types.first()?;
    if types.iter().all(|ty| ty == first) {
        return Some(first.clone());
    }
    let mut seen = HashSet::new();
    let distinct: Vec<Type> = types.iter().filter(|ty| seen.insert(*ty)).cloned().collect();
    let kinds = distinct.iter().fold(0, |kinds, ty| kinds | kind(ty));
    match kinds & !DYNAMIC {
        LIST | SET | MAP | TUPLE | OBJECT if kinds & DYNAMIC != 0 => Some(Type::Dynamic),
        LIST => collections(&distinct, Type::list),
        SET => collections(&distinct, Type::set),
        MAP => collections(&distinct, Type::map),
        TUPLE => tuples(&distinct),
        OBJECT => objects(&distinct),
        mixed if mixed == LIST | TUPLE => mixture(&distinct, TUPLE, Type::list).or_else(|| preferred(&distinct)),
        mixed if mixed == MAP | OBJECT => mixture(&distinct, OBJECT, Type::map).or_else(|| preferred(&distinct)),
        mixed if mixed & TUPLE != 0 && mixed & OBJECT != 0 => None,
        _ => preferred(&distinct),
    }
}

const DYNAMIC: u8 = 1;
const PRIMITIVE: u8 = 2;
const LIST: u8 = 4;
const SET: u8 = 8;
const MAP: u8 = 16;
const TUPLE: u8 = 32;
const OBJECT: u8 = 64;

fn kind(ty: &Type) -> u8 {
    match ty {
        Type::Dynamic => DYNAMIC,
        Type::Bool | Type::Number | Type::String => PRIMITIVE,
        Type::List(_) => LIST,
        Type::Set(_) => SET,
        Type::Map(_) => MAP,
        Type::Tuple(_) => TUPLE,
        Type::Object(_) => OBJECT,
    }
}

fn suits(types: &[Type], candidate: &Type) -> bool {
    types.iter().all(|ty| can_convert(ty, candidate))
}

fn collections(types: &[Type], collection: fn(Type) -> Type) -> Option<Type> {
    let elements: Vec<Type> = types.iter().filter_map(Type::element).cloned().collect();
    unify(&elements).map(collection).filter(|shared| suits(types, shared))
}

/// The collection that holds every member of some tuples or objects.
fn collected(structures: &[Type], collection: fn(Type) -> Type) -> Option<Type> {
    let members: Vec<Type> = structures.iter().flat_map(members).collect();
    unify(&members).map(collection).filter(|shared| suits(structures, shared))
}

/// Unifies each member of structures that have the same shape.
fn member_by_member(structures: &[Type]) -> Option<Vec<Type>> {
    let rows: Vec<Vec<Type>> = structures.iter().map(members).collect();
    (0..rows[0].len()).map(|column| unify(&rows.iter().map(|row| row[column].clone()).collect::<Vec<_>>())).collect()
}

fn same_shape(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Tuple(a), Type::Tuple(b)) => a.len() == b.len(),
        (Type::Object(a), Type::Object(b)) => {
            a.attributes().iter().map(|(name, _)| name).eq(b.attributes().iter().map(|(name, _)| name))
        }
        _ => false,
    }
}

fn tuples(types: &[Type]) -> Option<Type> {
    if types.iter().all(|ty| same_shape(ty, &types[0])) {
        let shared = Type::tuple(member_by_member(types)?);
        if suits(types, &shared) {
            return Some(shared);
        }
    }
    collected(types, Type::list)
}

fn objects(types: &[Type]) -> Option<Type> {
    if types.iter().all(|ty| same_shape(ty, &types[0])) {
        let names = types[0].as_object()?.attributes().iter().map(|(name, _)| name.clone());
        let shared = Type::object(names.zip(member_by_member(types)?));
        if suits(types, &shared) {
            return Some(shared);
        }
    }
    collected(types, Type::map)
}

/// Lists among tuples, or maps among objects: the structures become one collection first.
fn mixture(types: &[Type], structure: u8, collection: fn(Type) -> Type) -> Option<Type> {
    let structures: Vec<Type> = types.iter().filter(|ty| kind(ty) == structure).cloned().collect();
    let stand_in = collected(&structures, collection)?;
    let replaced = types.iter().map(|ty| if kind(ty) == structure { &stand_in } else { ty });
    unify(&replaced.cloned().collect::<Vec<_>>()).filter(|shared| kind(shared) == kind(&stand_in))
}

/// The collection that stands in for `own` while it is unified with `other`, if that is how they are.
pub(super) fn stand_in(own: &Type, other: &Type) -> Option<Type> {
    let collection = match (own, other) {
        (Type::Tuple(_), Type::List(_)) => Type::list,
        (Type::Object(_), Type::Map(_)) => Type::map,
        _ => return None,
    };
    mixture(&[own.clone(), other.clone()], kind(own), collection)?;
    collected(std::slice::from_ref(own), collection)
}

/// The first of the types themselves, from most to least preferred, that suits them all.
fn preferred(types: &[Type]) -> Option<Type> {
    let mut outranked_by: Vec<usize> =
        types.iter().map(|ty| types.iter().filter(|other| preference(other, ty).is_lt()).count()).collect();
    let mut ready: VecDeque<usize> = (0..types.len()).filter(|&index| outranked_by[index] == 0).collect();
    while let Some(index) = ready.pop_front() {
        if suits(types, &types[index]) {
            return Some(types[index].clone());
        }
        for (other, count) in outranked_by.iter_mut().enumerate() {
            if preference(&types[index], &types[other]).is_lt() {
                *count -= 1;
                if *count == 0 {
                    ready.push_back(other);
                }
            }
        }
    }
    None
}

/// `Less` if `a` is the better type to convert both to, and `Equal` if neither is.
fn preference(a: &Type, b: &Type) -> Ordering {
    use Type::{Bool, Dynamic, List, Map, Number, Object, Set, String, Tuple};
    let outranks = |a: &Type, b: &Type| {
        matches!(
            (a, b),
            (_, Dynamic)
                | (String, Bool | Number)
                | (List(_), Tuple(_) | Set(_))
                | (Tuple(_), Set(_))
                | (Map(_), Object(_))
        )
    };
    match (a, b) {
        (List(a), List(b)) | (Set(a), Set(b)) | (Map(a), Map(b)) => preference(a, b),
        _ if same_shape(a, b) => {
            let each: Vec<Ordering> = members(a).iter().zip(&members(b)).map(|(a, b)| preference(a, b)).collect();
            each.contains(&Ordering::Greater).cmp(&each.contains(&Ordering::Less))
        }
        _ => outranks(b, a).cmp(&outranks(a, b)),
    }
}
