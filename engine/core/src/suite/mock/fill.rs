//! Fills in the computed attributes of an object, in a dialect whose mocks do that when they create.

use planproof_model::convert::convert;
use planproof_model::schema::{Attribute, Block, Nesting};
use planproof_model::{Diagnostic, Diagnostics, Path, Step, Text, Type, Value};

use super::Given;
use super::made_up::MadeUp;

/// `object` with its unset computed attributes unknown.
pub(super) fn open(block: &Block, object: &Value) -> Value {
    each_computed(block, object, &mut Path::root(), &mut |attribute, value, _| {
        if value.is_null() { Value::unknown(attribute.ty.clone()) } else { value.clone() }
    })
}

/// `object` with a given or a made-up value for each computed attribute that `is_open`.
pub(super) fn fill(
    block: &Block,
    object: &Value,
    is_open: fn(&Value) -> bool,
    given: Option<&Given>,
    seed: u64,
) -> (Value, Diagnostics) {
    let filler = Filler(MadeUp { seed, string: |random| (0..8).map(|_| random.digit(36)).collect() });
    let mut errors = Diagnostics::new();
    let filled = each_computed(block, object, &mut Path::root(), &mut |attribute, value, path| {
        let from = |given: &Given| {
            let found = lookup(&given.values, path)
                .and_then(|it| it.map(|it| filler.attribute(it, attribute, path)).transpose());
            found.unwrap_or_else(|why| {
                let detail =
                    format!("The mocked data at {} does not suit {path}, a {}: {why}.", given.span, attribute.ty);
                errors.push(Diagnostic::error("Failed to compute attribute", detail).with_path(path.clone()));
                None
            })
        };
        if is_open(value) {
            given.and_then(from).unwrap_or_else(|| filler.0.value(&attribute.ty, path))
        } else {
            value.clone()
        }
    });
    if let Some(given) = given.filter(|given| given.values.ty().as_object().is_none()) {
        let detail = format!("The requested replacement value must be an object type, but was {}.", given.values.ty());
        errors = Diagnostic::error("Invalid replacement value", detail).at(&given.span).into();
    }
    (block.without_write_only(&filled), errors)
}

/// Completes given values with made-up ones.
struct Filler(MadeUp);

impl Filler {
    /// One object stands for all the elements of a nested attribute, and a computed collection of them has none.
    fn attribute(&self, value: &Value, attribute: &Attribute, path: &Path) -> Result<Value, String> {
        let Some(nested) = &attribute.nested else { return self.complete(value, &attribute.ty, path) };
        if value.ty().as_object().is_none() || value.is_null() {
            return Err(format!("incompatible types; expected object type, found {}", value.ty()));
        } else if !matches!(nested.nesting, Nesting::Single | Nesting::Group) {
            return Ok(self.0.value(&attribute.ty, path));
        }
        let inner = nested.block.attributes().map(|(name, attribute)| {
            self.part(value, name, &attribute.ty, path, |value, path| self.attribute(value, attribute, path))
        });
        Ok(Value::object_of(nested.block.ty(), inner.collect::<Result<Vec<_>, _>>()?))
    }

    fn part(
        &self,
        object: &Value,
        name: &Text,
        ty: &Type,
        path: &Path,
        complete: impl Fn(&Value, &Path) -> Result<Value, String>,
    ) -> Result<Value, String> {
        let path = path.clone().attr(name.clone());
        object.get(name).map_or_else(|| Ok(self.0.value(ty, &path)), |value| complete(value, &path))
    }

    /// A value converted to a type. An object, alone or directly in a collection, cannot be null, and may lack parts.
    fn complete(&self, value: &Value, ty: &Type, path: &Path) -> Result<Value, String> {
        let element = ty.element().filter(|element| element.as_object().is_some());
        let completed = match (ty, element, value.entries(), value.elements()) {
            (Type::Object(object), _, Some(_), _) => {
                let attribute = |(name, ty): &(Text, Type)| {
                    self.part(value, name, ty, path, |it, path| self.complete(it, ty, path))
                };
                Value::object(
                    object
                        .attributes()
                        .iter()
                        .map(|it| Ok((it.0.clone(), attribute(it)?)))
                        .collect::<Result<Vec<_>, String>>()?,
                )
            }
            (Type::Map(_), Some(element), Some(entries), _) => {
                let entry = |(key, inner): &(Text, Value)| {
                    Ok((key.clone(), self.complete(inner, element, &path.clone().index(key.clone()))?))
                };
                Value::object(entries.iter().map(entry).collect::<Result<Vec<_>, String>>()?)
            }
            (Type::List(_) | Type::Set(_), Some(element), _, Some(items)) => {
                let item = |(at, inner): (usize, &Value)| self.complete(inner, element, &path.clone().index(at));
                Value::tuple(items.iter().enumerate().map(item).collect::<Result<Vec<_>, _>>()?)
            }
            (Type::Object(_), ..) | (_, Some(_), ..) => {
                return Err(format!("incompatible types; expected {ty}, found {}", value.ty()));
            }
            _ => value.clone(),
        };
        convert(&completed, ty).map_err(|why| why.to_string())
    }
}

/// The given value for a path, whose indexes count for nothing.
fn lookup<'a>(given: &'a Value, path: &Path) -> Result<Option<&'a Value>, String> {
    let mut current = given;
    for step in path.iter() {
        let Step::Attr(name) = step else { continue };
        if current.ty().as_object().is_none() {
            return Err(format!("expected an object around {name:?}, but found {}", current.ty()));
        }
        let Some(inner) = current.get(name) else { return Ok(None) };
        current = inner;
    }
    Ok(Some(current))
}

fn each_computed(
    block: &Block,
    object: &Value,
    path: &mut Path,
    change: &mut dyn FnMut(&Attribute, &Value, &Path) -> Value,
) -> Value {
    object.map_children(|step, value| {
        let Some(member) = step.name().and_then(|name| block.get(name)) else { return value.clone() };
        path.push(step);
        let inner = match member.nested() {
            None => value.clone(),
            Some(nested) if matches!(nested.nesting, Nesting::Single | Nesting::Group) => {
                each_computed(&nested.block, value, path, change)
            }
            Some(nested) => value.map_children(|step, element| {
                path.push(step);
                let changed = each_computed(&nested.block, element, path, change);
                path.pop();
                changed
            }),
        };
        let changed = match member.as_attribute() {
            Some(attribute) if attribute.computed => change(attribute, &inner, path),
            _ => inner,
        };
        path.pop();
        changed
    })
}
