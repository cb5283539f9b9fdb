//! Functions on sets.

use std::collections::HashSet;

use planproof_model::convert::{convert, unify};
use planproof_model::{Type, Value};

use crate::functions::call::{Call, Outcome, check_elements, counted_elements, elements, failure, invalid, is_ordered};
use crate::functions::signature::{Function, Parameter, any, parameter};

/// Terraform bounds an unknown product's length only below these sizes of a factor and the whole.
const MAX_BOUNDED_FACTOR: usize = 1024;
const MAX_BOUNDED_PRODUCT: usize = 2048;

const SETS: &[Parameter] = &[set("first_set"), set("other_sets")];

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function::new("setintersection", SETS, |call| filter(call, true)).variadic().gives(common_type),
    Function::new("setproduct", &[any("sets").unknown().marked()], product).variadic().gives(product_type),
    Function::new("setsubtract", &[set("a"), set("b")], |call| filter(call, false)).gives(common_type),
    Function::new("setunion", SETS, union).variadic().gives(common_type),
];

const fn set(name: &'static str) -> Parameter {
    parameter(name, || Type::set(Type::Dynamic))
}

fn common_type(arguments: &[Value]) -> Outcome<Type> {
    let element = |set: &Value| {
        let says_nothing = |ty: &Type| *ty == Type::Dynamic && set.elements().is_some_and(<[Value]>::is_empty);
        set.ty().element().filter(|ty| !says_nothing(ty)).cloned()
    };
    let types: Vec<Type> = arguments.iter().filter_map(element).collect();
    let element = if types.is_empty() { Some(Type::Dynamic) } else { unify(&types) };
    element.map(Type::set).ok_or_else(|| failure("given sets must all have compatible element types"))
}

fn converted(call: &Call) -> Outcome<Vec<Value>> {
    let converted = |(position, set)| convert(set, &call.result_type).map_err(|error| invalid(position, error));
    let sets: Vec<Value> = call.arguments.iter().enumerate().map(converted).collect::<Outcome<_>>()?;
    // A common type with an open part leaves each set as it is, and Terraform then crashes.
    if sets.iter().any(|set| set.ty() != sets[0].ty()) {
        return Err(failure("given sets must all have compatible element types"));
    }
    Ok(sets)
}

fn union(call: &Call) -> Outcome {
    Ok(call.sequence(converted(call)?.iter().flat_map(elements).cloned()))
}

/// The first set's elements that are in all of the others, or in none.
fn filter(call: &Call, keep_shared: bool) -> Outcome {
    if !call.are_wholly_known() {
        return Ok(call.unknown());
    }
    let sets = converted(call)?;
    let mut items = elements(&sets[0]).to_vec();
    for other in &sets[1..] {
        let other: HashSet<&Value> = elements(other).iter().collect();
        items.retain(|item| other.contains(item) == keep_shared);
    }
    Ok(call.sequence(items))
}

fn factor_type(position: usize, factor: &Value) -> Outcome<Type> {
    match factor.ty() {
        Type::List(element) | Type::Set(element) => Ok(Type::clone(element)),
        Type::Tuple(types) if types.is_empty() => Ok(Type::Dynamic),
        Type::Tuple(types) => unify(types).ok_or_else(|| invalid(position, "all elements must be of the same type")),
        _ => Err(invalid(position, "a set or a list is required")),
    }
}

fn product_type(factors: &[Value]) -> Outcome<Type> {
    if factors.len() < 2 {
        return Err(failure("at least two arguments are required"));
    }
    let types = factors.iter().enumerate().map(|(position, factor)| factor_type(position, factor));
    let row = Type::tuple(types.collect::<Outcome<Vec<_>>>()?);
    Ok(if factors.iter().all(|factor| is_ordered(factor.ty())) { Type::list(row) } else { Type::set(row) })
}

fn product(call: &Call) -> Outcome {
    let Some(factors) = call.arguments.iter().map(counted_elements).collect::<Option<Vec<_>>>() else {
        return Ok(unknown_product(call).marked(call.marks()));
    };
    let total = factors.iter().fold(1usize, |total, factor| total.saturating_mul(factor.len()));
    check_elements(total.saturating_mul(factors.len()))?;
    let mut rows = vec![Vec::with_capacity(factors.len()); total];
    let mut period = total;
    for (position, factor) in factors.into_iter().enumerate().filter(|_| total > 0) {
        let ty = factor_type(position, &call[position])?;
        let items = factor.iter().map(|item| convert(item, &ty).map_err(|error| invalid(position, error)));
        let items = items.collect::<Outcome<Vec<_>>>()?;
        period /= items.len();
        for (index, row) in rows.iter_mut().enumerate() {
            row.push(items[index / period % items.len()].clone());
        }
    }
    let rows: Vec<Value> = rows.into_iter().map(Value::tuple).collect();
    if rows.iter().any(|row| row.ty() != rows[0].ty()) {
        return Err(failure("all elements of each argument must be of the same type"));
    }
    Ok(call.sequence(rows).marked(call.marks()))
}

fn unknown_product(call: &Call) -> Value {
    let most = |factor: &Value| match factor.ty() {
        Type::Tuple(types) => Some(types.len()),
        _ => factor.range().max_length,
    };
    let most = call.arguments.iter().try_fold(1, |total, factor| {
        Some(total * most(factor).filter(|most| *most <= MAX_BOUNDED_FACTOR)?)
            .filter(|total| *total <= MAX_BOUNDED_PRODUCT)
    });
    match most {
        None => call.unknown(),
        Some(0) => call.sequence([]),
        Some(_) => call.unknown().refined(|product| (product.min_length, product.max_length) = (1, most)),
    }
}
