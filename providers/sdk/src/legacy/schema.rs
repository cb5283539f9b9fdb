//! The fields of a legacy resource.

use planproof_model::schema::{Attribute, Constraint};
use planproof_model::sorted::SortedMap;
use planproof_model::{Text, Type, Value};

use super::ResourceData;

/// Named fields: those of a resource, or of a block in one.
pub(super) type Fields = SortedMap<Text, Field>;

/// Given the changed key, its old and new text, and the resource, says whether to ignore the change.
pub type DiffSuppressFunc = fn(key: &str, old: &str, new: &str, data: &ResourceData) -> bool;

/// SDKv2's `schema.Schema`: one attribute or block.
#[derive(Clone, Debug)]
#[must_use]
pub struct Field {
    pub(super) shape: Shape,
    pub(super) flags: Attribute,
    pub(super) force_new: bool,
    pub(super) default: Option<Value>,
    pub(super) max_items: usize,
    pub(super) state_func: Option<fn(&str) -> String>,
    pub(super) diff_suppress: Option<DiffSuppressFunc>,
}

#[derive(Clone, Debug)]
pub(super) enum Shape {
    Bool,
    Int,
    Float,
    String,
    List(Box<Field>),
    Set(Box<Field>),
    Map(Box<Field>),
    Object(Fields),
}

/// The field that a collection's count is read as.
pub(super) static COUNT: std::sync::LazyLock<Field> = std::sync::LazyLock::new(Field::int);

impl Field {
    fn new(shape: Shape) -> Self {
        let flags = Attribute::default();
        Self { shape, flags, force_new: false, default: None, max_items: 0, state_func: None, diff_suppress: None }
    }

    /// `TypeBool`.
    pub fn bool() -> Self {
        Self::new(Shape::Bool)
    }

    /// `TypeInt`.
    pub fn int() -> Self {
        Self::new(Shape::Int).validate(Constraint::Integer)
    }

    /// `TypeFloat`.
    pub fn float() -> Self {
        Self::new(Shape::Float)
    }

    /// `TypeString`.
    pub fn string() -> Self {
        Self::new(Shape::String)
    }

    /// `TypeList`. A configurable list of [objects](Self::object) is written as blocks.
    pub fn list(element: Field) -> Self {
        Self::new(Shape::List(Box::new(element)))
    }

    /// `TypeSet`. A configurable set of [objects](Self::object) is written as blocks.
    pub fn set(element: Field) -> Self {
        Self::new(Shape::Set(Box::new(element)))
    }

    /// `TypeMap`, whose elements must be primitive.
    pub fn map(element: Field) -> Self {
        Self::new(Shape::Map(Box::new(element)))
    }

    /// `schema.Resource` as the element of a list or set.
    pub fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Field)>) -> Self {
        Self::new(Shape::Object(fields.into_iter().map(|(name, field)| (name.into(), field)).collect()))
    }

    /// The configuration must set it.
    pub fn required(self) -> Self {
        Self { flags: self.flags.required(), ..self }
    }

    /// The configuration may set it.
    pub fn optional(self) -> Self {
        Self { flags: self.flags.optional(), ..self }
    }

    /// The provider may set it. It keeps its value until the provider sets another.
    pub fn computed(self) -> Self {
        Self { flags: self.flags.computed(), ..self }
    }

    /// Plans do not show it.
    pub fn sensitive(self) -> Self {
        Self { flags: self.flags.sensitive(), ..self }
    }

    /// `ForceNew`: a change replaces the resource. On blocks, only a change in their number does.
    pub fn force_new(self) -> Self {
        Self { force_new: true, ..self }
    }

    /// `Default`: the value of an optional primitive that the configuration leaves out.
    pub fn default(self, value: impl Into<Value>) -> Self {
        Self { default: Some(value.into()), ..self }
    }

    /// `MaxItems` of a list or set.
    pub fn max_items(self, max_items: usize) -> Self {
        Self { max_items, ..self }
    }

    /// `ValidateFunc`, as data that the fuzzer can read too: `OneOf`, `Length`, `Range` or `Pattern`.
    pub fn validate(self, constraint: Constraint) -> Self {
        Self { flags: self.flags.constraint(constraint), ..self }
    }

    /// `Description`.
    pub fn description(mut self, description: impl Into<Text>) -> Self {
        self.flags.description = description.into();
        self
    }

    /// `StateFunc`: what is planned and stored in place of the configured string.
    /// [`ResourceData::get`] still gives the configured one while it is being applied.
    pub fn state_func(self, state_func: fn(&str) -> String) -> Self {
        Self { state_func: Some(state_func), ..self }
    }

    /// `DiffSuppressFunc`.
    pub fn diff_suppress(self, suppress: DiffSuppressFunc) -> Self {
        Self { diff_suppress: Some(suppress), ..self }
    }

    pub(super) fn is_configurable(&self) -> bool {
        self.flags.required || self.flags.optional
    }

    pub(super) fn element(&self) -> Option<&Field> {
        match &self.shape {
            Shape::List(element) | Shape::Set(element) | Shape::Map(element) => Some(element),
            _ => None,
        }
    }

    /// An object's fields. Anything else has none.
    pub(super) fn fields(&self) -> &Fields {
        static NONE: Fields = Fields::new();
        if let Shape::Object(fields) = &self.shape { fields } else { &NONE }
    }

    pub(super) fn is_object(&self) -> bool {
        matches!(self.shape, Shape::Object(_))
    }

    pub(super) fn is_block(&self) -> bool {
        self.is_configurable() && self.element().is_some_and(Field::is_object)
    }

    /// The field that the next part of a key leads to, and the rest of the key.
    pub(super) fn step<'k>(&self, key: &'k str) -> Option<(&Field, Option<&'k str>)> {
        let (part, rest) = key.split_once('.').map_or((key, None), |(part, rest)| (part, Some(rest)));
        match &self.shape {
            Shape::Object(fields) => Some((fields.get(part)?, rest)),
            Shape::Map(_) if key == "%" => Some((&COUNT, None)),
            // A map's keys may have dots in them.
            Shape::Map(element) => Some((element, None)),
            Shape::List(_) | Shape::Set(_) if key == "#" => Some((&COUNT, None)),
            _ => Some((self.element()?, rest)),
        }
    }

    /// The field at a key such as `rule.0.port`.
    pub(super) fn at(&self, key: &str) -> Option<&Field> {
        let (field, rest) = self.step(key)?;
        rest.map_or(Some(field), |rest| field.at(rest))
    }

    pub(super) fn ty(&self) -> Type {
        match &self.shape {
            Shape::Bool => Type::Bool,
            Shape::Int | Shape::Float => Type::Number,
            Shape::String => Type::String,
            Shape::List(element) => Type::list(element.ty()),
            Shape::Set(element) => Type::set(element.ty()),
            Shape::Map(element) => Type::map(element.ty()),
            Shape::Object(fields) => Type::object(fields.iter().map(|(name, field)| (name.clone(), field.ty()))),
        }
    }
}
