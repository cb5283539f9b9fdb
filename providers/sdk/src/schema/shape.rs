//! What a field's Rust type says about its attribute.

use std::sync::Arc;

use planproof_model::schema::{Constraint, Nesting};
use planproof_model::{Type, Value};

use crate::{Field, Result, Schema};

pub(crate) type Equality = Arc<dyn Fn(&Value, &Value) -> bool + Send + Sync>;

/// What the schema knows of a [`Field`] type. Only those who implement that trait need it.
#[derive(Clone)]
pub struct Shape {
    pub(crate) ty: Type,
    pub(crate) inside: Inside,
    pub(crate) holds_null: bool,
    pub(crate) holds_unknown: bool,
    pub(crate) equality: Option<Equality>,
    pub(crate) empty_is_null: bool,
    /// What the type's own reading enforces.
    pub(crate) constraints: Vec<Constraint>,
}

#[derive(Clone)]
pub(crate) enum Inside {
    /// Nothing: a configured value is valid unless there is a function that refuses it.
    Plain(Option<fn(&Value) -> Result<()>>),
    Elements(Box<Shape>),
    Attributes(Box<Schema>),
}

impl Shape {
    /// The shape of a type that is read as a whole. Validation refuses the values that it cannot read.
    pub fn plain<T: Field>() -> Self {
        Self::new(T::ty(), Inside::Plain(Some(|value| T::from_value(value).map(drop))))
    }

    /// The shape of a type that can read every known value of its Terraform type.
    pub(crate) fn total<T: Field>() -> Self {
        Self::new(T::ty(), Inside::Plain(None))
    }

    /// Tells the fuzzer of something that reading the type requires.
    #[must_use]
    pub fn constraint(mut self, constraint: Constraint) -> Self {
        self.constraints.push(constraint);
        self
    }

    /// Gives it semantic equality. `equivalent` gets the prior and the new value, both known.
    #[must_use]
    pub fn equality<T: Field>(mut self, equivalent: impl Fn(T, T) -> bool + Send + Sync + 'static) -> Self {
        self.equality = Some(Arc::new(move |prior, new| match (T::from_value(prior), T::from_value(new)) {
            (Ok(prior), Ok(new)) => equivalent(prior, new),
            _ => false,
        }));
        self
    }

    pub(crate) fn collection(of: fn(Type) -> Type, element: Self) -> Self {
        let constraints = element.constraints.iter().map(|each| Constraint::Each(each.clone().into())).collect();
        Self { constraints, ..Self::new(of(element.ty.clone()), Inside::Elements(element.into())) }
    }

    pub(crate) fn object(schema: Schema) -> Self {
        Self::new(schema.ty(), Inside::Attributes(schema.into()))
    }

    fn new(ty: Type, inside: Inside) -> Self {
        Self {
            ty,
            inside,
            holds_null: false,
            holds_unknown: false,
            equality: None,
            empty_is_null: false,
            constraints: Vec::new(),
        }
    }

    pub(crate) fn element(&self) -> Option<&Self> {
        if let Inside::Elements(element) = &self.inside { Some(element) } else { None }
    }

    /// The schema of the object, or of the objects in the collection.
    pub(crate) fn objects(&self) -> Option<(Nesting, &Schema)> {
        match (&self.inside, &self.ty) {
            (Inside::Attributes(schema), _) => Some((Nesting::Single, schema)),
            (Inside::Elements(element), ty) if let Inside::Attributes(schema) = &element.inside => match ty {
                Type::Set(_) => Some((Nesting::Set, schema)),
                Type::Map(_) => Some((Nesting::Map, schema)),
                _ => Some((Nesting::List, schema)),
            },
            _ => None,
        }
    }

    pub(crate) fn schema_mut(&mut self) -> Option<&mut Schema> {
        match &mut self.inside {
            Inside::Plain(_) => None,
            Inside::Elements(element) => element.schema_mut(),
            Inside::Attributes(schema) => Some(schema),
        }
    }

    /// Whether any part has semantic equality.
    pub(crate) fn has_equality(&self) -> bool {
        self.equality.is_some()
            || self.empty_is_null
            || match &self.inside {
                Inside::Plain(_) => false,
                Inside::Elements(element) => element.has_equality(),
                Inside::Attributes(schema) => schema.attributes.iter().any(|(_, inner)| inner.shape.has_equality()),
            }
    }
}
