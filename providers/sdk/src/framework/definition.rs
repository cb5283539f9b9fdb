//! All that follows from a model's schema. Every test builds a provider, so it is worked out once a process.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError, RwLock};

use planproof_model::schema::{self as plain, Block, Member};
use planproof_model::{Type, Value};

use crate::plan::draft;
use crate::schema::check::{self, Mistake, Role};
use crate::schema::publish;
use crate::{Attribute, Model, Schema, equivalence};

pub(crate) struct Definition {
    pub schema: Schema,
    pub published: Arc<plain::Schema>,
    pub mistakes: Vec<Mistake>,
    pub has_defaults: bool,
    pub has_modifiers: bool,
    has_equality: bool,
    has_blocks: bool,
    has_loose_drafts: bool,
}

impl Definition {
    pub fn of<M: Model>(role: Role) -> &'static Self {
        Self::cached(TypeId::of::<M>(), role, M::schema)
    }

    fn cached(model: TypeId, role: Role, schema: fn() -> Schema) -> &'static Self {
        static ALL: RwLock<BTreeMap<(TypeId, Role), &Definition>> = RwLock::new(BTreeMap::new());
        if let Some(known) = ALL.read().unwrap_or_else(PoisonError::into_inner).get(&(model, role)) {
            return known;
        }
        let definition = Box::new(Self::new(schema(), role));
        ALL.write()
            .unwrap_or_else(PoisonError::into_inner)
            .entry((model, role))
            .or_insert_with(|| Box::leak(definition))
    }

    fn new(schema: Schema, role: Role) -> Self {
        let mut published = plain::Schema::from(publish::block(&schema));
        if role == Role::Resource {
            published = published.version(schema.versions.current).identity(publish::identity(&schema));
        }
        Self {
            published: published.into(),
            mistakes: check::mistakes(&schema, role),
            has_defaults: schema.any(|attribute| attribute.default.is_some()),
            has_modifiers: schema.any(Attribute::has_modifiers),
            has_equality: schema.any(|attribute| attribute.shape.has_equality()),
            has_blocks: schema.any(|attribute| attribute.block),
            has_loose_drafts: schema
                .any(|attribute| attribute.nested().is_some_and(|it| it.1.any(Attribute::has_modifiers))),
            schema,
        }
    }

    pub fn ty(&self) -> &Type {
        self.published.block.ty()
    }

    pub fn null(&self) -> Value {
        Value::null(self.ty().clone())
    }

    /// A draft of the plan as a proper value.
    pub fn finished(&self, draft: &Value) -> Value {
        if self.has_loose_drafts { draft::finish_object(&self.schema, draft) } else { draft.clone() }
    }

    /// `new` with whatever means the same as in `prior` taken from there.
    pub fn keep_equivalent(&self, prior: &Value, new: Value) -> Value {
        if self.has_equality { equivalence::keep_in_object(&self.schema, prior, &new) } else { new }
    }

    /// An object as Terraform takes it: without write-only values, and with no list or set of blocks null.
    pub fn storable(&self, object: &Value) -> Value {
        let object = self.published.block.without_write_only(object);
        if self.has_blocks { with_empty_blocks(&self.published.block, &object) } else { object }
    }
}

fn with_empty_blocks(block: &Block, object: &Value) -> Value {
    object.map_children(|step, value| match step.name().and_then(|name| block.get(name)) {
        Some(Member::Block(nested)) if value.is_null() => nested.empty_value(),
        Some(Member::Block(nested)) => nested.map_objects(value, |inner| with_empty_blocks(&nested.block, inner)),
        _ => value.clone(),
    })
}
