//! Pairs what a body holds with the members of its schema.

use std::borrow::Cow;
use std::cell::OnceCell;

use planproof_model::schema::{self, Member, Nested, Nesting};
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostics, Type};

use super::dynamic::Dynamic;
use crate::structure::{Expected, check_labels, duplicate_argument, is_json, json_blocks};
use crate::syntax::{Attribute, Block, Body};

/// A body's arguments and blocks, by the position of their member in the schema.
pub(super) struct Content<'a> {
    pub attributes: Vec<Option<&'a Attribute>>,
    pub blocks: SortedMap<usize, Group<'a>>,
}

/// The blocks of one type, in their order.
pub(super) struct Group<'a> {
    /// Owned when it is made up for an attribute that is written as blocks.
    pub schema: Cow<'a, Nested>,
    pub items: Vec<Item<'a>>,
}

pub(super) enum Item<'a> {
    Static(Cow<'a, Block>),
    Dynamic(Box<Dynamic>),
}

impl<'a> Content<'a> {
    pub fn of(body: &'a Body, schema: &'a schema::Block, style: &Style<'_>, diagnostics: &mut Diagnostics) -> Self {
        let members = schema.members();
        let position = |name: &str| members.binary_search_by(|(other, _)| other.as_str().cmp(name)).ok();
        let mut content = Self { attributes: vec![None; members.len()], blocks: SortedMap::new() };
        let mut spelt_in_json = Vec::new();
        for attribute in &body.attributes {
            match position(&attribute.name).map(|at| (at, &members[at].1)) {
                Some((at, Member::Attribute(_))) => match content.attributes[at] {
                    Some(first) => diagnostics.push(duplicate_argument(first, attribute)),
                    None => content.attributes[at] = Some(attribute),
                },
                Some((_, Member::Block(nested))) if is_json(attribute) => {
                    spelt_in_json.extend(json_blocks(attribute, labels(nested), diagnostics));
                }
                None if attribute.name == "dynamic" && is_json(attribute) => {
                    spelt_in_json.extend(json_blocks(attribute, &["type"], diagnostics));
                }
                _ if body.before_override.is_some() => {}
                _ => diagnostics.push(with_names(schema, |expected| expected.refuse_attribute(attribute))),
            }
        }
        for block in body.blocks.iter().map(Cow::Borrowed).chain(spelt_in_json.into_iter().map(Cow::Owned)) {
            let is_dynamic = block.type_name == "dynamic";
            if is_dynamic && !check_labels(&block, &["type"], diagnostics) {
                continue;
            }
            let (name, span) = match is_dynamic {
                true => (&block.labels[0].text, &block.labels[0].span),
                false => (&block.type_name, &block.type_span),
            };
            let Some(group) = position(name).and_then(|at| content.group(at, &members[at].1, style)) else {
                if is_dynamic || body.before_override.is_none() {
                    diagnostics.push(with_names(schema, |expected| expected.refuse_block(name, span)));
                }
                continue;
            };
            if is_dynamic {
                let dynamic = Dynamic::read(block.into_owned(), labels(&group.schema).len(), diagnostics);
                group.items.extend(dynamic.map(|dynamic| Item::Dynamic(Box::new(dynamic))));
            } else if check_labels(&block, labels(&group.schema), diagnostics) {
                group.items.push(Item::Static(block));
            }
        }
        content
    }

    /// Where a member's blocks go, if it can be written as blocks.
    fn group(&mut self, at: usize, member: &'a Member, style: &Style<'_>) -> Option<&mut Group<'a>> {
        if !self.blocks.contains_key(&at) {
            let schema = match member {
                Member::Block(nested) => Cow::Borrowed(nested),
                Member::Attribute(attribute) if self.attributes[at].is_none() && style.is_legacy() => {
                    Cow::Owned(as_blocks(&attribute.ty)?)
                }
                Member::Attribute(_) => return None,
            };
            self.blocks.insert(at, Group { schema, items: Vec::new() });
        }
        self.blocks.get_mut(&at)
    }
}

impl Group<'_> {
    pub fn is_attribute(&self) -> bool {
        matches!(self.schema, Cow::Owned(_))
    }
}

/// Whether a whole schema could come from the legacy SDK. If so, a list or set of objects may be written as blocks.
pub(super) struct Style<'a> {
    schema: &'a schema::Block,
    legacy: OnceCell<bool>,
}

impl<'a> Style<'a> {
    pub fn of(schema: &'a schema::Block) -> Self {
        Self { schema, legacy: OnceCell::new() }
    }

    pub fn is_legacy(&self) -> bool {
        *self.legacy.get_or_init(|| is_legacy(self.schema))
    }
}

fn is_legacy(schema: &schema::Block) -> bool {
    schema.members().iter().all(|(_, member)| match member {
        Member::Block(nested) => is_legacy(&nested.block),
        Member::Attribute(attribute) if attribute.nested.is_some() => false,
        Member::Attribute(attribute) => match &attribute.ty {
            Type::Tuple(_) | Type::Object(_) => false,
            Type::Map(element) if element.as_object().is_some() => false,
            ty => ty.element().and_then(Type::element).is_none_or(Type::is_primitive),
        },
    })
}

fn as_blocks(ty: &Type) -> Option<Nested> {
    let (nesting, object) = match ty {
        Type::List(element) => (Nesting::List, element.as_object()?),
        Type::Set(element) => (Nesting::Set, element.as_object()?),
        _ => return None,
    };
    let add = |block: schema::Block, (name, ty): &(_, Type)| {
        block.with(planproof_model::Text::clone(name), schema::Attribute::new(ty.clone()).optional())
    };
    Some(Nested::new(nesting, object.attributes().iter().fold(schema::Block::new(), add)))
}

fn labels(nested: &Nested) -> &'static [&'static str] {
    if nested.nesting == Nesting::Map { &["key"] } else { &[] }
}

fn with_names<T>(schema: &schema::Block, refuse: impl FnOnce(Expected<'_>) -> T) -> T {
    let names = |blocks: bool| -> Vec<&str> {
        let wanted = schema.members().iter().filter(|(_, member)| matches!(member, Member::Block(_)) == blocks);
        wanted.map(|(name, _)| name.as_str()).collect()
    };
    refuse(Expected { attributes: &names(false), blocks: &names(true) })
}
