//! Makes up the values of computed attributes.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use planproof_model::convert::convert;
use planproof_model::schema::{Attribute, Block, Nesting};
use planproof_model::{Diagnostic, Diagnostics, Path, Span, Step, Text, Type, Value};

/// The evaluated `defaults` or `values` of a mock or override block.
#[derive(Clone)]
pub(in crate::suite) struct Given {
    pub values: Value,
    pub during_plan: bool,
    pub span: Span,
}

/// `object` with its unset computed attributes unknown.
pub(super) fn open(block: &Block, object: &Value) -> Value {
    each_computed(block, object, &mut Path::root(), &mut |attribute, value, _| {
        if value.is_null() { Value::unknown(attribute.ty.clone()) } else { value.clone() }
    })
}

/// Fills the computed attributes of one object. The same seed gives the same values, so that two plans agree.
pub(super) struct Filler<'a> {
    pub given: Option<&'a Given>,
    pub seed: u64,
    pub errors: Diagnostics,
}

impl Filler<'_> {
    /// `object` with a given or a generated value for each computed attribute that `is_open`.
    pub fn fill(&mut self, block: &Block, object: &Value, is_open: fn(&Value) -> bool) -> Value {
        each_computed(block, object, &mut Path::root(), &mut |attribute, value, path| {
            if is_open(value) { self.value(attribute, path) } else { value.clone() }
        })
    }

    fn value(&mut self, attribute: &Attribute, path: &Path) -> Value {
        let Some(given) = self.given else { return self.generate(&attribute.ty, path) };
        let is_collection =
            attribute.nested.as_ref().is_some_and(|it| !matches!(it.nesting, Nesting::Single | Nesting::Group));
        let filled = match lookup(&given.values, path) {
            // As in Terraform, one object stands for all the elements, and a computed collection of them has none.
            Ok(Some(value)) if is_collection && value.entries().is_some() => Ok(self.generate(&attribute.ty, path)),
            Ok(Some(value)) => self.complete(value, &attribute.ty, path),
            Ok(None) => Ok(self.generate(&attribute.ty, path)),
            Err(why) => Err(why),
        };
        filled.unwrap_or_else(|why| {
            let detail = format!("The mocked data at {} does not suit {path}, a {}: {why}.", given.span, attribute.ty);
            self.errors.push(Diagnostic::error("Failed to compute attribute", detail).with_path(path.clone()));
            self.generate(&attribute.ty, path)
        })
    }

    /// A value converted to a type, with the attributes that its objects lack made up.
    fn complete(&self, value: &Value, ty: &Type, path: &Path) -> Result<Value, String> {
        let completed = match (ty, value.entries(), value.elements()) {
            (Type::Object(object), Some(_), _) => {
                let attribute = |(name, ty): &(Text, Type)| {
                    let path = path.clone().attr(name.clone());
                    value
                        .get(name)
                        .map_or_else(|| Ok(self.generate(ty, &path)), |inner| self.complete(inner, ty, &path))
                };
                Value::object_of(ty, object.attributes().iter().map(attribute).collect::<Result<Vec<_>, _>>()?)
            }
            (Type::Map(element), Some(entries), _) => {
                let entry = |(key, inner): &(Text, Value)| {
                    Ok((key.clone(), self.complete(inner, element, &path.clone().index(key.clone()))?))
                };
                Value::object(entries.iter().map(entry).collect::<Result<Vec<_>, String>>()?)
            }
            (Type::List(element) | Type::Set(element), _, Some(items)) => {
                let item = |(at, inner): (usize, &Value)| self.complete(inner, element, &path.clone().index(at));
                Value::tuple(items.iter().enumerate().map(item).collect::<Result<Vec<_>, _>>()?)
            }
            _ => value.clone(),
        };
        convert(&completed, ty).map_err(|why| why.to_string())
    }

    fn generate(&self, ty: &Type, path: &Path) -> Value {
        match ty {
            Type::String => {
                let mut random = fastrand::Rng::with_seed(stable_hash(&(self.seed, path)));
                (0..8).map(|_| random.digit(36)).collect::<String>().into()
            }
            Type::Number => 0.into(),
            Type::Bool => false.into(),
            Type::List(element) => Value::list((**element).clone(), []),
            Type::Set(element) => Value::set((**element).clone(), []),
            Type::Map(element) => Value::map::<Text>((**element).clone(), []),
            Type::Tuple(types) => {
                Value::tuple(types.iter().enumerate().map(|(at, ty)| self.generate(ty, &path.clone().index(at))))
            }
            Type::Object(object) => {
                let attributes =
                    object.attributes().iter().map(|(name, ty)| self.generate(ty, &path.clone().attr(name.clone())));
                Value::object_of(ty, attributes)
            }
            Type::Dynamic => Value::default(),
        }
    }
}

pub(in crate::suite) fn stable_hash(value: &impl std::hash::Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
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
