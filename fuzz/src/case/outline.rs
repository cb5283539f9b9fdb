//! A resource's schema as one table of fields, so that what is learned about each can be kept by number.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use planproof_model::schema::{Attribute, Block, Constraint, Member, Nested, Nesting, ProviderSchema};
use planproof_model::{Step, Text, Type};

use crate::lock::lock;

/// A position in an [`Outline`].
pub(crate) type FieldId = usize;

/// The resource itself.
pub(crate) const ROOT: FieldId = 0;

/// Optional members nested deeper than this are left unset: recursive schemas have millions.
const DEEPEST_OPTIONAL: usize = 5;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Shape {
    Bool,
    Number,
    Text,
    #[default]
    Any,
    List(FieldId),
    Set(FieldId),
    Map(FieldId),
    Tuple(Vec<FieldId>),
    Object(Vec<FieldId>),
}

/// An attribute, a nested block, or the elements of a collection.
#[derive(Clone, Debug, Default)]
pub(crate) struct Field {
    /// For elements, their collection's name.
    pub name: Text,
    /// The names from the top, joined by dots.
    pub path: String,
    pub parent: FieldId,
    pub shape: Shape,
    /// It is a member of the resource, or of a block that the resource has exactly one of, such as `metadata`.
    pub is_top: bool,
    pub is_element: bool,
    pub is_block: bool,
    pub required: bool,
    pub configurable: bool,
    pub computed: bool,
    /// It, or something around it, is sensitive or write-only.
    pub secret: bool,
    pub write_only: bool,
    /// It, or something around it, is deprecated.
    pub deprecated: bool,
    pub description: Text,
    pub constraints: Vec<Constraint>,
}

impl Field {
    pub fn element(&self) -> Option<FieldId> {
        match self.shape {
            Shape::List(element) | Shape::Set(element) | Shape::Map(element) => Some(element),
            _ => None,
        }
    }

    pub fn is_primitive(&self) -> bool {
        matches!(self.shape, Shape::Bool | Shape::Number | Shape::Text | Shape::Any)
    }

    /// Whether an API is likely to tell its objects apart by this.
    pub fn is_name(&self) -> bool {
        const ENDINGS: [&str; 6] = ["name", "name_prefix", "identifier", "slug", "bucket", "path"];
        self.is_top && self.shape == Shape::Text && ENDINGS.iter().any(|ending| self.name.ends_with(ending))
    }
}

#[derive(Debug)]
pub(crate) struct Outline {
    pub type_name: Text,
    /// It looks like a resource of SDKv2.
    pub is_legacy: bool,
    fields: Vec<Field>,
}

/// A provider's outlines. Each is made when it is first needed, since there may be thousands.
pub(crate) struct Outlines {
    pub schema: Arc<ProviderSchema>,
    made: Mutex<HashMap<Text, Arc<Outline>>>,
}

impl Outlines {
    pub fn new(schema: Arc<ProviderSchema>) -> Self {
        Self { schema, made: Mutex::default() }
    }

    /// One with no attributes if there is no such type.
    pub fn of(&self, type_name: &str) -> Arc<Outline> {
        let make = || match self.schema.resources.get(type_name) {
            Some(schema) => Outline::new(type_name, &schema.block),
            None => Outline::new(type_name, &Block::new()),
        };
        lock(&self.made).entry(type_name.into()).or_insert_with(|| make().into()).clone()
    }
}

impl std::ops::Index<FieldId> for Outline {
    type Output = Field;

    fn index(&self, id: FieldId) -> &Field {
        &self.fields[id]
    }
}

impl Outline {
    pub fn new(type_name: &str, block: &Block) -> Self {
        let root = Field { is_block: true, required: true, configurable: true, ..Field::default() };
        let mut outline = Self { type_name: type_name.into(), is_legacy: false, fields: vec![root] };
        outline.describe_block(ROOT, block, 0);
        // SDKv2 declares every `id` optional, though none can be set.
        if let Some(id) = outline.member(ROOT, "id").filter(|&id| outline[id].computed) {
            outline.is_legacy = std::mem::take(&mut outline.fields[id].configurable);
        }
        outline
    }

    pub fn ids(&self) -> std::ops::Range<FieldId> {
        0..self.fields.len()
    }

    /// The members of an object, and nothing for any other field.
    pub fn members(&self, id: FieldId) -> &[FieldId] {
        match &self[id].shape {
            Shape::Object(members) => members,
            _ => &[],
        }
    }

    pub fn member(&self, id: FieldId, name: &str) -> Option<FieldId> {
        let members = self.members(id);
        members.binary_search_by(|&member| self[member].name.as_str().cmp(name)).ok().map(|at| members[at])
    }

    /// The field of a child of a value of field `id`, by its name or position.
    pub fn child(&self, id: FieldId, name: Option<&str>, position: usize) -> Option<FieldId> {
        match &self[id].shape {
            Shape::Object(_) => self.member(id, name?),
            Shape::Tuple(elements) => elements.get(position).copied(),
            Shape::Any => Some(id),
            _ => self[id].element(),
        }
    }

    /// Whether a field is what the object goes by: `name`, or if there is none, anything that is called like one.
    pub fn is_main_name(&self, id: FieldId) -> bool {
        let is_name = |id: FieldId| self[id].is_name() && self[id].configurable;
        let plain_name =
            || [ROOT, self[id].parent].into_iter().find_map(|it| self.member(it, "name").filter(|&it| is_name(it)));
        is_name(id) && plain_name().is_none_or(|name| name == id)
    }

    /// The attribute or block with this dotted path.
    pub fn find(&self, path: &str) -> Option<FieldId> {
        self.ids().skip(1).find(|&id| self[id].path == path)
    }

    /// The deepest field that a path into a value reaches.
    pub fn locate(&self, path: &[Step]) -> FieldId {
        let mut id = ROOT;
        for step in path {
            match self.child(id, step.name(), step.position().unwrap_or(0)) {
                Some(child) => id = child,
                None => break,
            }
        }
        id
    }

    /// The attribute or block that a field is, or is an element of.
    pub fn named(&self, mut id: FieldId) -> FieldId {
        while self[id].is_element {
            id = self[id].parent;
        }
        id
    }

    /// The member of the resource that a field is, or is inside.
    pub fn top(&self, id: FieldId) -> FieldId {
        self.lineage(id).first().copied().unwrap_or(ROOT)
    }

    /// The fields from just under the resource down to `id`.
    pub fn lineage(&self, id: FieldId) -> Vec<FieldId> {
        let upwards = std::iter::successors(Some(id), |&id| Some(self[id].parent));
        let mut lineage: Vec<FieldId> = upwards.take_while(|&id| id != ROOT).collect();
        lineage.reverse();
        lineage
    }

    fn add(&mut self, field: Field) -> FieldId {
        self.fields.push(field);
        self.fields.len() - 1
    }

    fn under(&self, parent: FieldId, name: &Text) -> Field {
        let (outer, block) = (&self[parent], &self[self.named(parent)]);
        let is_single = block.constraints.contains(&Constraint::Size(Some(1), Some(1)));
        Field {
            is_top: parent == ROOT || (block.parent == ROOT && block.is_block && is_single),
            name: name.clone(),
            path: if parent == ROOT { name.to_string() } else { format!("{}.{name}", outer.path) },
            parent,
            configurable: outer.configurable,
            secret: outer.secret,
            write_only: outer.write_only,
            deprecated: outer.deprecated,
            ..Field::default()
        }
    }

    fn add_element(&mut self, parent: FieldId) -> FieldId {
        let outer = self[parent].clone();
        let each = outer.constraints.iter().filter_map(|constraint| match constraint {
            Constraint::Each(inner) => Some((**inner).clone()),
            _ => None,
        });
        self.add(Field {
            parent,
            is_top: false,
            is_element: true,
            required: true,
            constraints: each.collect(),
            ..outer
        })
    }

    fn describe_block(&mut self, id: FieldId, block: &Block, depth: usize) {
        let mut members = Vec::new();
        for (name, member) in block.members() {
            let field = match member {
                Member::Attribute(attribute) => attribute_field(self.under(id, name), attribute),
                Member::Block(nested) => block_field(self.under(id, name), nested),
            };
            if depth >= DEEPEST_OPTIONAL && !field.required {
                continue;
            }
            let child = self.add(field);
            members.push(child);
            match member.nested() {
                Some(nested) => self.describe_nested(child, nested, depth + 1),
                None => self.describe_type(child, &member.ty()),
            }
        }
        self.fields[id].shape = Shape::Object(members);
    }

    fn describe_nested(&mut self, id: FieldId, nested: &Nested, depth: usize) {
        let collection = match nested.nesting {
            Nesting::Single | Nesting::Group => return self.describe_block(id, &nested.block, depth),
            Nesting::List => Shape::List,
            Nesting::Set => Shape::Set,
            Nesting::Map => Shape::Map,
        };
        let element = self.add_element(id);
        self.describe_block(element, &nested.block, depth);
        self.fields[id].shape = collection(element);
    }

    fn describe_type(&mut self, id: FieldId, ty: &Type) {
        let mut element = |ty: &Type| {
            let element = self.add_element(id);
            self.describe_type(element, ty);
            element
        };
        self.fields[id].shape = match ty {
            Type::Dynamic => Shape::Any,
            Type::Bool => Shape::Bool,
            Type::Number => Shape::Number,
            Type::String => Shape::Text,
            Type::List(ty) => Shape::List(element(ty)),
            Type::Set(ty) => Shape::Set(element(ty)),
            Type::Map(ty) => Shape::Map(element(ty)),
            Type::Tuple(types) => Shape::Tuple(types.iter().map(element).collect()),
            Type::Object(object) => {
                let members = object.attributes().iter().map(|(name, ty)| {
                    let member = self.add(Field { required: true, ..self.under(id, name) });
                    self.describe_type(member, ty);
                    member
                });
                Shape::Object(members.collect())
            }
        };
    }
}

fn attribute_field(field: Field, attribute: &Attribute) -> Field {
    Field {
        required: attribute.required,
        configurable: field.configurable && (attribute.required || attribute.optional),
        computed: attribute.computed,
        secret: field.secret || attribute.sensitive || attribute.write_only,
        write_only: field.write_only || attribute.write_only,
        deprecated: field.deprecated || attribute.deprecated.is_some(),
        description: attribute.description.clone(),
        constraints: attribute.constraints.clone(),
        ..field
    }
}

fn block_field(field: Field, nested: &Nested) -> Field {
    let mut constraints = nested.constraints.clone();
    constraints.push(Constraint::Size(Some(nested.min_items), Some(nested.max_items).filter(|&most| most > 0)));
    Field {
        is_block: true,
        required: nested.min_items > 0,
        deprecated: field.deprecated || nested.block.deprecated.is_some(),
        description: nested.block.description.clone(),
        constraints,
        ..field
    }
}
