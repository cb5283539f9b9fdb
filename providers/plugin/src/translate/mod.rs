//! Between the model's requests and responses and the protocol's messages. Each pair is described
//! once: the client reads the description one way, and the server the other.

mod fields;
mod function;
mod messages;
#[cfg(feature = "client")]
pub(crate) mod read_schema;
#[cfg(feature = "server")]
pub(crate) mod write_schema;

use std::cell::RefCell;
use std::sync::Arc;

use bytes::Bytes;
use planproof_model::address::Mode;
use planproof_model::schema::{Nesting, ProviderSchema, Schema};
use planproof_model::{Diagnostic, Diagnostics, Type};

pub(crate) use self::function::Signature;
use crate::msgpack::Mismatch;
use crate::proto;

/// The protocol's number for each way of nesting.
const NESTINGS: [(i32, Nesting); 5] =
    [(1, Nesting::Single), (2, Nesting::List), (3, Nesting::Set), (4, Nesting::Map), (5, Nesting::Group)];

/// Something of the model that `Wire` stands for in the protocol.
///
/// A value that does not fit is reported to the context and left out, so that the rest of its
/// message, with the provider's own diagnostics, still arrives.
pub(crate) trait Translate<Wire>: Sized {
    fn into_wire(self, context: Context<'_>) -> Wire;
    fn from_wire(wire: Wire, context: Context<'_>) -> Self;
}

/// A response of the model, which can always carry more diagnostics.
pub(crate) trait Response: Default {
    fn diagnostics_mut(&mut self) -> &mut Diagnostics;

    fn with(mut self, more: Diagnostics) -> Self {
        self.diagnostics_mut().extend(more);
        self
    }
}

/// What a call is about.
#[derive(Clone, Copy)]
pub(crate) enum Subject<'a> {
    Provider,
    Block(Mode, &'a str),
    Store(&'a str),
}

/// The types of the values in one call.
#[derive(Default)]
pub(crate) struct Types {
    object: Option<Type>,
    identity: Option<Type>,
    provider_meta: Option<Type>,
    /// For an import, which may also give objects of other types.
    provider: Option<Arc<ProviderSchema>>,
}

impl Types {
    pub(crate) fn of(provider: &Arc<ProviderSchema>, subject: Subject<'_>) -> Result<Self, Diagnostics> {
        let unknown = |kind: &str, name: &str| {
            Diagnostic::error(format!("Unknown {kind}"), format!("This provider has no {kind} named {name:?}."))
        };
        let schema: &Schema = match subject {
            Subject::Provider => &provider.provider,
            Subject::Block(mode, name) => provider.of(mode).get(name).ok_or_else(|| unknown(kind_of(mode), name))?,
            Subject::Store(name) => provider.state_stores.get(name).ok_or_else(|| unknown("state store", name))?,
        };
        Ok(Self {
            object: Some(schema.block.ty().clone()),
            identity: schema.identity.as_ref().map(|identity| identity.block.ty().clone()),
            provider_meta: provider.provider_meta.as_ref().map(|meta| meta.block.ty().clone()),
            provider: Some(provider.clone()),
        })
    }

    /// For a value on its own.
    fn only(ty: &Type) -> Self {
        Self { object: Some(ty.clone()), ..Self::default() }
    }

    pub(crate) fn encode<Wire>(&self, model: impl Translate<Wire>) -> Translated<Wire> {
        self.translate(|context| model.into_wire(context))
    }

    pub(crate) fn decode<Wire, Model: Translate<Wire>>(&self, wire: Wire) -> Translated<Model> {
        self.translate(|context| Model::from_wire(wire, context))
    }

    fn translate<T>(&self, translate: impl FnOnce(Context<'_>) -> T) -> Translated<T> {
        let errors = RefCell::default();
        let result = translate(Context { ty: self.object.as_ref(), types: self, errors: &errors });
        Translated { result, errors: errors.into_inner() }
    }
}

fn kind_of(mode: Mode) -> &'static str {
    match mode {
        Mode::Data => "data source",
        Mode::Ephemeral => "ephemeral resource type",
        Mode::List => "list resource type",
        Mode::Action => "action type",
        _ => "resource type",
    }
}

/// A translation, and what had to be left out of it.
pub(crate) struct Translated<T> {
    pub result: T,
    pub errors: Diagnostics,
}

impl<T> Translated<T> {
    pub(crate) fn whole(self) -> Result<T, Diagnostics> {
        if self.errors.is_empty() { Ok(self.result) } else { Err(self.errors) }
    }
}

/// The type of the value at hand, and where its faults go.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    /// `None` where the provider has declared no schema for it.
    ty: Option<&'a Type>,
    types: &'a Types,
    errors: &'a RefCell<Diagnostics>,
}

impl Context<'_> {
    fn identity(self) -> Self {
        Self { ty: self.types.identity.as_ref(), ..self }
    }

    fn provider_meta(self) -> Self {
        Self { ty: self.types.provider_meta.as_ref(), ..self }
    }

    /// Translates with the types of the named resource type, where the provider has one.
    fn of_resource<T>(self, name: &str, translate: impl FnOnce(Context<'_>) -> T) -> T {
        match self.types.provider.as_ref().and_then(|it| Types::of(it, Subject::Block(Mode::Managed, name)).ok()) {
            Some(types) => translate(Context { ty: types.object.as_ref(), types: &types, errors: self.errors }),
            None => translate(self),
        }
    }

    fn bool(self) -> Self {
        Self { ty: Some(&Type::Bool), ..self }
    }

    fn number(self) -> Self {
        Self { ty: Some(&Type::Number), ..self }
    }

    fn report(self, Mismatch { path, message }: Mismatch) {
        let at = if path.is_empty() { String::new() } else { format!("{path}: ") };
        let detail = format!("A value does not fit the provider's schema: {at}{message}.");
        self.errors
            .borrow_mut()
            .push(Diagnostic::error("Invalid value in the plugin protocol", detail).with_path(path));
    }
}

/// For diagnostics, which need no types and always fit.
#[cfg(feature = "client")]
pub(crate) fn decode_diagnostics(wire: Vec<proto::Diagnostic>) -> Diagnostics {
    Types::default().decode(wire).result
}

#[cfg(feature = "server")]
pub(crate) fn encode_diagnostics(diagnostics: Diagnostics) -> Vec<proto::Diagnostic> {
    Types::default().encode(diagnostics).result
}

/// The pieces of a state, each with its place in the whole. There is always a first one, since it
/// carries more than bytes.
pub(crate) fn with_ranges(mut chunks: Vec<Vec<u8>>) -> impl Iterator<Item = (Bytes, proto::Range)> {
    chunks.resize(chunks.len().max(1), Vec::new());
    chunks.into_iter().scan(0, |next, chunk| {
        let start = std::mem::replace(next, *next + chunk.len() as i64);
        Some((chunk.into(), proto::Range { start, end: start.max(*next - 1) }))
    })
}
