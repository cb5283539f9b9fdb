//! Evaluates a body to the object that a provider is sent.

use planproof_model::convert::{convert, unify};
use planproof_model::schema::{self, Member, Nested, Nesting};
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostics, Marks, Span, Text, Type, Value};

use super::content::{Content, Group, Item, Style};
use super::dynamic::{Dynamic, label_text};
use crate::limits::MAX_DYNAMIC_BLOCKS;
use crate::structure::{Report, missing_argument};
use crate::syntax::{Attribute, Body};
use crate::{Expr, Scope, evaluate_constant, evaluate_with};

/// The object that a body describes, with `dynamic` blocks expanded and marks kept. All mistakes are reported together.
pub fn decode(body: &Body, schema: &schema::Block, scope: &dyn Scope) -> Result<Value, Diagnostics> {
    decode_in(body, schema, Some(scope))
}

/// As [`decode`], for a body that may use neither references nor functions.
pub fn decode_constant(body: &Body, schema: &schema::Block) -> Result<Value, Diagnostics> {
    decode_in(body, schema, None)
}

fn decode_in(body: &Body, schema: &schema::Block, scope: Option<&dyn Scope>) -> Result<Value, Diagnostics> {
    let mut decoder = Decoder { scope, errors: Diagnostics::new(), generated: 0 };
    let place =
        Place { header: &body.span, style: &Style::of(schema), iterators: &[], marks: Marks::NONE, unknown: false };
    let value = decoder.object(body, schema, place);
    if decoder.errors.is_empty() { Ok(value) } else { Err(decoder.errors) }
}

struct Decoder<'a> {
    scope: Option<&'a dyn Scope>,
    errors: Diagnostics,
    generated: usize,
}

/// What surrounds a body.
#[derive(Clone, Copy)]
struct Place<'a> {
    header: &'a Span,
    style: &'a Style<'a>,
    iterators: &'a [(&'a str, Value)],
    /// The marks of the `for_each` that generated it.
    marks: Marks,
    /// Whether it stands for the blocks of an unknown `for_each`.
    unknown: bool,
}

/// One decoded block.
struct Element {
    key: Text,
    value: Value,
    span: Span,
    unknown: bool,
}

impl Decoder<'_> {
    fn object(&mut self, body: &Body, schema: &schema::Block, place: Place<'_>) -> Value {
        let mut content = Content::of(body, schema, place.style, &mut self.errors);
        let values = schema.members().iter().enumerate().map(|(at, (name, member))| {
            match (member, content.attributes[at], content.blocks.remove(&at)) {
                (Member::Attribute(declared), Some(_), _)
                    if declared.required && body.is_set_by_override_alone(name) =>
                {
                    self.errors.push(missing_argument(name, place.header));
                    Value::unknown(declared.ty.clone())
                }
                (Member::Attribute(declared), Some(attribute), _) => self.attribute(attribute, declared, place),
                (_, _, Some(group)) => self.group(name, member, &group, place),
                (Member::Block(nested), ..) => self.collect(name, nested, Vec::new(), place.header),
                (Member::Attribute(declared), ..) => {
                    if declared.required {
                        self.errors.push(missing_argument(name, place.header).with_path(name.as_str()));
                    }
                    Value::null(declared.ty.clone())
                }
            }
        });
        Value::object_of(schema.ty(), values)
    }

    fn evaluate(&mut self, expr: &Expr, place: Place<'_>) -> Option<Value> {
        self.errors.keep(match self.scope {
            Some(scope) => evaluate_with(expr, scope, place.iterators),
            None => evaluate_constant(expr),
        })
    }

    fn attribute(&mut self, attribute: &Attribute, declared: &schema::Attribute, place: Place<'_>) -> Value {
        let given = if place.unknown { None } else { self.evaluate(&attribute.expr, place) };
        let converted = given.and_then(|value| {
            if *value.ty() == declared.ty {
                return Some(value);
            }
            convert(&value, &constraint(declared))
                .map_err(|why| {
                    let detail = format!("Inappropriate value for attribute {:?}: {why}.", attribute.name);
                    self.errors.error(attribute.expr.span(), "Incorrect attribute value type", detail);
                })
                .ok()
        });
        converted.unwrap_or_else(|| Value::unknown(declared.ty.clone())).marked(place.marks)
    }

    fn group(&mut self, name: &str, member: &Member, group: &Group<'_>, place: Place<'_>) -> Value {
        let (nested, own_style) = (&*group.schema, Style::of(&group.schema.block));
        let style = if group.is_attribute() { &own_style } else { place.style };
        let mut elements = Vec::with_capacity(group.items.len());
        for item in &group.items {
            match item {
                Item::Static(block) => {
                    let inner = Place { header: &block.span, style, marks: Marks::NONE, ..place };
                    let key = block.labels.first().map(|label| label.text.clone()).unwrap_or_default();
                    let value = self.object(&block.body, &nested.block, inner);
                    elements.push(Element { key, value, span: block.span.clone(), unknown: place.unknown });
                }
                Item::Dynamic(dynamic) => {
                    let outer = Place { header: &dynamic.span, style, ..place };
                    elements.extend(self.expand(dynamic, group, outer).into_iter().flatten());
                }
            }
        }
        // Terraform leaves one element of unknowns in an attribute, as it does in a single block.
        if !group.is_attribute() && is_several(nested) && elements.iter().any(|element| element.unknown) {
            return Value::unknown(member.ty());
        }
        match member {
            Member::Attribute(declared) if declared.required && elements.is_empty() => {
                self.errors.push(missing_argument(name, place.header));
                Value::unknown(member.ty())
            }
            Member::Attribute(_) if elements.is_empty() => Value::null(member.ty()),
            Member::Attribute(_) => self.sequence(name, nested, elements, place.header),
            Member::Block(_) => self.collect(name, nested, elements, place.header),
        }
    }

    fn expand(&mut self, dynamic: &Dynamic, group: &Group<'_>, outer: Place<'_>) -> Option<Vec<Element>> {
        if self.generated > MAX_DYNAMIC_BLOCKS {
            return None;
        }
        let collection = self.evaluate(&dynamic.for_each, outer)?;
        self.generated += collection.children().count();
        if self.generated > MAX_DYNAMIC_BLOCKS {
            let detail = format!("The dynamic blocks in one block may generate at most {MAX_DYNAMIC_BLOCKS} blocks.");
            self.errors.error(dynamic.for_each.span(), "Too many dynamic blocks", detail);
            return None;
        }
        let (marks, unknown) = (collection.marks(), outer.unknown || collection.is_unknown());
        // Terraform marks the block as well as its arguments, unless it reads the schema as a legacy one.
        let marks_block =
            !marks.is_empty() && !group.is_attribute() && is_several(&group.schema) && !outer.style.is_legacy();
        let mut iterators: Vec<_> =
            outer.iterators.iter().filter(|(name, _)| *name != dynamic.iterator).cloned().collect();
        let mut elements = Vec::new();
        let before = self.errors.len();
        for iteration in self.errors.keep(dynamic.iterations(&collection))? {
            iterators.push((&dynamic.iterator, iteration));
            let place = Place { iterators: &iterators, marks, unknown, ..outer };
            let key = match &dynamic.label {
                Some(label) => {
                    self.evaluate(label, place).and_then(|key| self.errors.keep(label_text(&key, label.span())))
                }
                None => Some(Text::default()),
            };
            if let Some(key) = key {
                let value = self.object(&dynamic.content, &group.schema.block, place);
                let value = if marks_block { value.marked(marks) } else { value };
                elements.push(Element { key, value, span: dynamic.span.clone(), unknown });
            }
            iterators.pop();
            if self.errors.len() > before {
                // A mistake in the content would be reported again for each element.
                elements.iter_mut().for_each(|element| element.unknown = true);
                break;
            }
        }
        Some(elements)
    }

    /// The value of all the blocks of one type.
    fn collect(&mut self, name: &str, nested: &Nested, mut elements: Vec<Element>, header: &Span) -> Value {
        let varied = nested.block.ty().has_dynamic();
        match nested.nesting {
            Nesting::Single | Nesting::Group => {
                if let [first, second, ..] = &elements[..] {
                    let detail = format!(
                        "Only one block of type {name:?} is allowed. Previous definition was at {}.",
                        first.span.extent()
                    );
                    self.errors.error(&second.span, format!("Duplicate {name} block"), detail);
                } else if elements.is_empty() && nested.min_items == 1 {
                    let detail = format!("A block of type {name:?} is required here.");
                    self.errors.error(header, format!("Missing {name} block"), detail);
                }
                elements.pop().map_or_else(|| nested.empty_value(), |element| element.value)
            }
            Nesting::List | Nesting::Set => {
                let (min, max) = (nested.min_items, nested.max_items);
                if elements.len() < min {
                    let detail = format!("At least {min} {name:?} blocks are required.");
                    self.errors.error(header, format!("Insufficient {name} blocks"), detail);
                } else if let Some(extra) = elements.get(max).filter(|_| max > 0) {
                    let detail = format!("No more than {max} {name:?} blocks are allowed");
                    self.errors.error(&extra.span, format!("Too many {name} blocks"), detail);
                }
                match varied && nested.nesting == Nesting::List {
                    true => Value::tuple(elements.into_iter().map(|element| element.value)),
                    false => self.sequence(name, nested, elements, header),
                }
            }
            Nesting::Map => {
                let mut entries = SortedMap::new();
                for Element { key, value, span, .. } in elements {
                    if entries.insert(key.clone(), value).is_some() {
                        let detail = format!(
                            "A block for {name} {key:?} was already defined. The {name} labels must be unique."
                        );
                        self.errors.error(&span, format!("Duplicate {name} block"), detail);
                    }
                }
                if varied { Value::object(entries) } else { Value::map(nested.block.ty().clone(), entries) }
            }
        }
    }

    /// A list or set of blocks, whose dynamically typed arguments must settle on one type each.
    fn sequence(&mut self, name: &str, nested: &Nested, elements: Vec<Element>, header: &Span) -> Value {
        let mut values: Vec<Value> = elements.into_iter().map(|element| element.value).collect();
        let ty = nested.block.ty().clone();
        if ty.has_dynamic() && !values.is_empty() {
            let types: Vec<Type> = values.iter().map(|value| value.ty().clone()).collect();
            let unified = unify(&types).and_then(|ty| values.iter().map(|value| convert(value, &ty).ok()).collect());
            values = unified.unwrap_or_else(|| {
                let detail = "Corresponding attributes in all blocks of this type must be the same.";
                self.errors.error(header, format!("Unconsistent argument types in {name} blocks"), detail);
                Vec::new()
            });
        }
        if nested.nesting == Nesting::Set { Value::set(ty, values) } else { Value::list(ty, values) }
    }
}

fn is_several(nested: &Nested) -> bool {
    !matches!(nested.nesting, Nesting::Single | Nesting::Group)
}

/// The type that an argument is converted to. In a nested attribute, what is not required may be left out.
fn constraint(attribute: &schema::Attribute) -> Type {
    let Some(nested) = &attribute.nested else { return attribute.ty.clone() };
    let inner = || nested.block.attributes();
    let optional = inner().filter(|(_, inner)| inner.optional || inner.computed).map(|(name, _)| name.clone());
    let object =
        Type::object_with_optional(inner().map(|(name, inner)| (name.clone(), constraint(inner))), optional.collect());
    match nested.nesting {
        Nesting::Single | Nesting::Group => object,
        Nesting::List => Type::list(object),
        Nesting::Set => Type::set(object),
        Nesting::Map => Type::map(object),
    }
}
