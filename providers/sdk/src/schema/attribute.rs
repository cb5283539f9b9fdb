//! One attribute or block, with its behaviour.

use std::sync::Arc;

use planproof_model::schema::Nesting;
use planproof_model::{Text, Value};

use super::Rule;
use crate::{Field, IntoValue, PlanModifier, Result, Schema, Shape};

type Validator = Arc<dyn Fn(&Value) -> Result<()> + Send + Sync>;

/// One attribute or block. Each option of `#[attr(…)]` is the method of its name.
///
/// Without `required`, `optional`, `computed` or a `default`, an `Option` or `Attr` is optional, and any
/// other type is required.
#[derive(Clone)]
pub struct Attribute {
    pub(crate) shape: Shape,
    /// Its place in the struct, which is a function parameter's place in the call.
    pub(crate) position: usize,
    pub(crate) required: bool,
    pub(crate) optional: bool,
    pub(crate) computed: bool,
    pub(crate) sensitive: bool,
    pub(crate) write_only: bool,
    pub(crate) identity: bool,
    pub(crate) block: bool,
    pub(crate) object: bool,
    pub(crate) variadic: bool,
    pub(crate) description: Text,
    pub(crate) deprecated: Option<Text>,
    pub(crate) default: Option<Value>,
    pub(crate) modifiers: Vec<Box<dyn PlanModifier>>,
    pub(crate) pair_by: Option<Text>,
    pub(crate) rules: Vec<Rule>,
    pub(crate) validators: Vec<Validator>,
    /// Mistakes in building it, which are reported when the provider starts.
    pub(crate) mistakes: Vec<String>,
}

macro_rules! flags {
    ($($(#[$doc:meta])* $flag:ident,)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $flag(mut self) -> Self {
            self.$flag = true;
            self
        }
    )*};
}

impl Attribute {
    /// The attribute for a field of type `T`.
    pub fn of<T: Field>() -> Self {
        Self::shaped(T::shape())
    }

    pub(crate) fn shaped(shape: Shape) -> Self {
        Self {
            shape,
            position: 0,
            required: false,
            optional: false,
            computed: false,
            sensitive: false,
            write_only: false,
            identity: false,
            block: false,
            object: false,
            variadic: false,
            description: Text::default(),
            deprecated: None,
            default: None,
            modifiers: Vec::new(),
            pair_by: None,
            rules: Vec::new(),
            validators: Vec::new(),
            mistakes: Vec::new(),
        }
    }

    flags! {
        /// The configuration must set it, or for a block, write at least one.
        required,
        /// The configuration may set it.
        optional,
        /// The provider sets it; with `optional`, only when the configuration does not.
        computed,
        /// It is never shown.
        sensitive,
        /// `create` and `update` get its value, which is never stored.
        write_only,
        /// It is part of the resource's identity, which the SDK then fills in from the state.
        identity,
        /// A model, or a list or set of them, is written as `name { … }` rather than `name = …`.
        block,
        /// A model, or a collection of them, has a plain object type, as protocol 5 needs. All of its
        /// attributes must then be written, and their options do not apply.
        object,
        /// A function's last parameter, a `Vec`, takes all remaining arguments.
        variadic,
    }

    /// Sets the documentation, which the derive takes from the doc comment.
    #[must_use]
    pub fn description(mut self, text: &str) -> Self {
        self.description = text.into();
        self
    }

    /// Warns everyone who sets it.
    #[must_use]
    pub fn deprecated(mut self, message: &str) -> Self {
        self.deprecated = Some(message.into());
        self
    }

    /// The planned value when the configuration has none. It makes the attribute optional and computed.
    #[must_use]
    pub fn default(mut self, value: impl IntoValue) -> Self {
        self.default = Some(value.into_value());
        self.optional().computed()
    }

    /// Adds a plan modifier. They run in the order that they are added.
    #[must_use]
    pub fn modifier(mut self, modifier: impl PlanModifier) -> Self {
        self.modifiers.push(Box::new(modifier));
        self
    }

    /// Pairs the objects of a list or set with their prior selves by the attribute `key`, rather than by
    /// position, for the plan modifiers inside them. An object with a new key has no state to use.
    #[must_use]
    pub fn pair_by(mut self, key: &str) -> Self {
        self.pair_by = Some(key.into());
        self
    }

    /// Gives it semantic equality. `equivalent` gets the prior and the new value, both known.
    #[must_use]
    pub fn equality<T: Field>(mut self, equivalent: impl Fn(T, T) -> bool + Send + Sync + 'static) -> Self {
        self.shape = self.shape.equality(equivalent);
        self
    }

    /// For an API that cannot tell null from an empty string or collection: when `create`, `update` or `read`
    /// returns either, and the plan or the state had either, that one is kept.
    #[must_use]
    pub fn empty_is_null(mut self) -> Self {
        self.shape.empty_is_null = true;
        self
    }

    /// Adds a check of the configured value, once it is set and wholly known. The fuzzer cannot read it.
    #[must_use]
    pub fn validator<T: Field>(mut self, check: impl Fn(T) -> Result<()> + Send + Sync + 'static) -> Self {
        self.validators.push(Arc::new(move |value| check(T::from_value(value)?)));
        self
    }

    pub(crate) fn is_required(&self) -> bool {
        let can_be_left_out = self.shape.holds_null || (self.block && self.shape.element().is_some());
        self.required || !(self.optional || self.computed || can_be_left_out)
    }

    pub(crate) fn is_optional(&self) -> bool {
        self.optional || !(self.computed || self.is_required())
    }

    pub(crate) fn has_modifiers(&self) -> bool {
        !self.modifiers.is_empty()
    }

    /// The schema inside a block or nested attribute.
    pub(crate) fn nested(&self) -> Option<(Nesting, &Schema)> {
        if self.object { None } else { self.shape.objects() }
    }

    /// Whether `value` is null. To the Framework, no blocks at all are a null too.
    pub(crate) fn is_unset(&self, value: &Value) -> bool {
        value.is_null() || (self.block && value.elements().is_some_and(<[Value]>::is_empty))
    }
}
