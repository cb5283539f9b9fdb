//! Functions that build a list or a tuple.

use std::collections::HashSet;
use std::ops::Range;

use planproof_model::convert::{convert, unify};
use planproof_model::{Marks, Number, Type, Value, sorted};

use crate::functions::call::{
    Call, Outcome, check_elements, counted_elements, elements, failure, integer, invalid, is_ordered, is_sequence, text,
};
use crate::functions::signature::{Function, any, list, number, strings};

/// Terraform's own limit.
const MAX_RANGE: usize = 1024;

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function::new("chunklist", &[list("list").marked(), number("size").marked()], chunklist)
        .gives(|arguments| Ok(Type::list(arguments[0].ty().clone()))),
    Function::new("compact", &[strings("list")], compact).gives_strings(),
    Function::new("concat", &[any("seqs").marked()], concat).variadic().gives(concat_type),
    Function::new("distinct", &[list("list")], distinct).gives_first_type(),
    Function::new("flatten", &[any("list").marked()], flatten).gives_any(),
    Function::new("range", &[number("params")], range).variadic().gives(|_| Ok(Type::list(Type::Number))),
    Function::new("reverse", &[any("list").marked()], reverse).gives(reverse_type),
    Function::new("slice", &[any("list").marked(), number("start_index"), number("end_index")], slice)
        .gives(slice_type)
        .picks(),
    Function::new("sort", &[strings("list").unknown()], sort).gives_strings(),
];

fn chunklist(call: &Call) -> Outcome {
    let size = integer(&call[1]).map_err(|why| failure(format_args!("invalid size: {why}")))?;
    let size = usize::try_from(size).map_err(|_| failure("the size argument must be positive"))?;
    let element = call[0].ty().element().cloned().unwrap_or_default();
    let chunks = call.elements(0).chunks(if size == 0 { usize::MAX } else { size });
    Ok(call.sequence(chunks.map(|chunk| Value::list(element.clone(), chunk.to_vec()))).marked(call.marks()))
}

fn compact(call: &Call) -> Outcome {
    if !call.are_wholly_known() {
        return Ok(call.unknown());
    }
    Ok(call.sequence(call.elements(0).iter().filter(|item| !text(item).is_empty()).cloned()))
}

fn concat_type(arguments: &[Value]) -> Outcome<Type> {
    if arguments.is_empty() {
        return Err(failure("at least one argument is required"));
    }
    check_elements(arguments.iter().map(|argument| elements(argument).len()).sum())?;
    let types: Vec<Type> = arguments.iter().map(|argument| argument.ty().clone()).collect();
    if types.iter().all(|ty| matches!(ty, Type::List(_)))
        && let Some(common) = unify(&types)
    {
        return Ok(common);
    }
    let mut element_types = Vec::new();
    for (position, argument) in arguments.iter().enumerate() {
        match argument.ty() {
            Type::Tuple(types) => element_types.extend_from_slice(types),
            Type::List(_) if argument.is_unknown() => return Ok(Type::Dynamic),
            Type::List(element) => element_types.extend(elements(argument).iter().map(|_| Type::clone(element))),
            other => return Err(invalid(position, format_args!("all arguments must be lists or tuples; got {other}"))),
        }
    }
    Ok(Type::tuple(element_types))
}

fn concat(call: &Call) -> Outcome {
    let mut items = Vec::new();
    for (position, argument) in call.arguments.iter().enumerate() {
        if let Type::List(_) = call.result_type {
            let list = convert(argument, &call.result_type).map_err(|error| invalid(position, error))?;
            items.extend_from_slice(elements(&list));
        } else {
            items.extend_from_slice(elements(argument));
        }
    }
    Ok(call.sequence(items).marked(call.marks()))
}

fn distinct(call: &Call) -> Outcome {
    if !call.are_wholly_known() {
        return Ok(call.unknown());
    }
    let mut seen = HashSet::new();
    Ok(call.sequence(call.elements(0).iter().filter(|item| seen.insert(*item)).cloned()))
}

fn flatten(call: &Call) -> Outcome {
    let sequence = match call[0].entries() {
        // Terraform checks the type only of what is wholly known, and then takes a map's values.
        Some(entries) if !call.are_wholly_known() => {
            Value::tuple(entries.iter().map(|(_, value)| value.clone())).marked(call.marks())
        }
        _ if is_sequence(call[0].ty()) => call[0].clone(),
        _ => return Err(failure("can only flatten lists, sets and tuples")),
    };
    let mut flat = Flattened { items: Vec::new(), marks: Marks::NONE, is_known: true };
    flat.add(&sequence)?;
    Ok(if flat.is_known { Value::tuple(flat.items) } else { call.unknown() }.marked(flat.marks))
}

struct Flattened {
    items: Vec<Value>,
    marks: Marks,
    is_known: bool,
}

impl Flattened {
    fn add(&mut self, sequence: &Value) -> Outcome<()> {
        self.marks |= sequence.marks();
        let items = counted_elements(sequence);
        self.is_known &= items.is_some();
        for item in items.unwrap_or_default() {
            if item.is_unknown() && *item.ty() == Type::Dynamic && item.marks().is_empty() {
                self.is_known = false;
            } else if item.elements().is_some() || (item.is_unknown() && is_sequence(item.ty())) {
                self.add(item)?;
            } else {
                self.items.push(item.clone());
            }
        }
        check_elements(self.items.len())
    }
}

fn range(call: &Call) -> Outcome {
    let zero = Number::from(0);
    let (mut next, end) = match call.arguments.len() {
        1 => (zero.clone(), call.number(0)?),
        2 | 3 => (call.number(0)?.clone(), call.number(1)?),
        _ => return Err(failure("must have one, two, or three arguments")),
    };
    let step = match call.arguments.len() {
        3 => call.number(2)?.clone(),
        _ => Number::from(if *end < next { -1 } else { 1 }),
    };
    let is_falling = step < zero;
    if is_falling && *end > next {
        return Err(invalid(1, "end must be less than start when step is negative"));
    } else if !is_falling && *end < next {
        return Err(invalid(1, "end must be greater than start when step is positive"));
    }
    let mut items = Vec::new();
    while if is_falling { next > *end } else { next < *end } {
        if items.len() == MAX_RANGE {
            return Err(failure(format_args!(
                "more than {MAX_RANGE} values were generated; either decrease the difference between start and end or use a smaller step"
            )));
        }
        items.push(Value::from(next.clone()));
        next = next.checked_add(&step).map_err(failure)?;
    }
    Ok(call.sequence(items))
}

fn reverse_type(arguments: &[Value]) -> Outcome<Type> {
    match arguments[0].ty() {
        Type::Tuple(types) => Ok(Type::tuple(types.iter().rev().cloned())),
        Type::List(element) | Type::Set(element) => Ok(Type::List(element.clone())),
        other => Err(invalid(0, format_args!("can only reverse list or tuple values, not {other}"))),
    }
}

fn reverse(call: &Call) -> Outcome {
    Ok(call.sequence(call.elements(0).iter().rev().cloned()).marked(call.marks()))
}

fn slice_type(arguments: &[Value]) -> Outcome<Type> {
    let ty = arguments[0].ty();
    if let Type::Set(_) = ty {
        return Err(invalid(
            0,
            "cannot slice a set, because its elements do not have indices; explicitly convert to a list if the ordering of the result is not important",
        ));
    } else if !is_ordered(ty) {
        return Err(invalid(0, "must be a list or tuple value"));
    }
    Ok(match (ty, slice_range(arguments)?) {
        (Type::Tuple(types), Some(range)) => Type::tuple(types[range].to_vec()),
        (Type::Tuple(_), None) => Type::Dynamic,
        _ => ty.clone(),
    })
}

fn slice(call: &Call) -> Outcome {
    let range = slice_range(call.arguments)?.unwrap_or_default();
    Ok(call.sequence(call.elements(0)[range].to_vec()).marked(call.marks()))
}

/// Checks each bound that is known, and gives the range if both are.
fn slice_range(arguments: &[Value]) -> Outcome<Option<Range<usize>>> {
    let length = match arguments[0].ty() {
        Type::Tuple(types) => Some(types.len()),
        _ => arguments[0].elements().map(<[Value]>::len),
    };
    let bound = |position: usize, name: &str| {
        if arguments[position].is_unknown() {
            return Ok(None);
        }
        let index = integer(&arguments[position]);
        match usize::try_from(index.map_err(|why| invalid(position, format_args!("invalid {name} index: {why}")))?) {
            Err(_) => Err(invalid(position, format_args!("{name} index must not be less than zero"))),
            Ok(index) if length.is_some_and(|length| index > length) => {
                Err(invalid(position, format_args!("{name} index must not be greater than the length of the list")))
            }
            Ok(index) => Ok(Some(index)),
        }
    };
    match bound(1, "start")?.zip(bound(2, "end")?) {
        Some((start, end)) if start > end => Err(invalid(1, "start index must not be greater than end index")),
        bounds => Ok(bounds.map(|(start, end)| start..end)),
    }
}

fn sort(call: &Call) -> Outcome {
    if call[0].is_unknown() {
        let known = call[0].refinement().cloned().unwrap_or_default();
        return Ok(call.unknown().refined(|sorted| *sorted = known));
    }
    let mut items = call.elements(0).to_vec();
    if !call.are_wholly_known() {
        items.fill(Value::unknown(Type::String));
    } else if let Some(index) = items.iter().position(Value::is_null) {
        return Err(failure(format_args!("given list element {index} is null; a null string cannot be sorted")));
    }
    sorted::sort_by(&mut items, |a, b| text(a).cmp(text(b)));
    Ok(call.sequence(items))
}
