//! All that follows from a model's schema. Every test builds a provider, so it is worked out once a process.

use std::any::TypeId;
use std::sync::{Arc, PoisonError, RwLock};

use planproof_model::schema::{self as plain, Nesting};
use planproof_model::sorted::SortedMap;
use planproof_model::{Type, Value};

use crate::plan::draft;
use crate::schema::check::{self, Mistake, Role};
use crate::schema::{Concern, publish};
use crate::{Attribute, Model, Schema, equivalence};

pub(crate) struct Definition {
    pub schema: Schema,
    pub published: Arc<plain::Schema>,
    pub mistakes: Vec<Mistake>,
    pub has_defaults: bool,
    pub has_modifiers: bool,
    pub has_loose_drafts: bool,
    has_equality: bool,
    has_blocks: bool,
}

impl Definition {
    pub fn of<M: Model>(role: Role) -> &'static Self {
        Self::cached(TypeId::of::<M>(), role, M::schema)
    }

    fn cached(model: TypeId, role: Role, schema: fn() -> Schema) -> &'static Self {
        static ALL: RwLock<SortedMap<(TypeId, Role), &Definition>> = RwLock::new(SortedMap::new());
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
            has_loose_drafts: schema.any(draft::is_loose),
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
        if new == *prior {
            // Whoever compares the two again finds them shared.
            prior.clone()
        } else if self.has_equality {
            equivalence::keep_in_object(&self.schema, prior, &new)
        } else {
            new
        }
    }

    /// An object as Terraform takes it: without write-only values, and with no list or set of blocks null.
    pub fn storable(&self, object: &Value) -> Value {
        let object = self.published.block.without_write_only(object);
        if self.has_blocks { with_empty_blocks(&self.schema, &object) } else { object }
    }
}

fn with_empty_blocks(schema: &Schema, object: &Value) -> Value {
    let is_block: Concern = |attribute| attribute.block;
    schema.update(object, is_block, |_, attribute, value| match attribute.nested() {
        Some((Nesting::Single, inner)) => with_empty_blocks(inner, value),
        Some((Nesting::Set, inner)) if value.is_null() => Value::set(inner.ty(), []),
        Some((_, inner)) if value.is_null() => Value::list(inner.ty(), []),
        Some((_, inner)) if inner.any(is_block) => value.map_children(|_, object| with_empty_blocks(inner, object)),
        _ => value.clone(),
    })
}
