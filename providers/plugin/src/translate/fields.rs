//! The kinds of field that messages are made of.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use bytes::Bytes;
use planproof_model::provider::{ClientCapabilities, Deferred, RawState};
use planproof_model::{Diagnostic, Diagnostics, Path, Severity, Step, Text, Type, Value};

use super::{Context, Translate};
use crate::msgpack::{self, Mismatch};
use crate::proto;

/// Translations that cannot fail: the model's type and the protocol's, then each way.
macro_rules! simple {
    ($($model:ty, $wire:ty: |$from_model:ident| $into:expr, |$from_wire:ident| $from:expr;)*) => {$(
        impl Translate<$wire> for $model {
            fn into_wire(self, _: Context<'_>) -> $wire {
                let $from_model = self;
                $into
            }

            fn from_wire($from_wire: $wire, _: Context<'_>) -> Self {
                $from
            }
        }
    )*};
}

simple! {
    bool, bool: |flag| flag, |flag| flag;
    String, String: |text| text, |text| text;
    Text, String: |text| text.into(), |text| text.into();
    Vec<u8>, Bytes: |bytes| bytes.into(), |bytes| bytes.into();
    u64, i64: |count| count.try_into().unwrap_or(i64::MAX), |count| count.try_into().unwrap_or(0);
    Path, proto::AttributePath: |path| wire_path(&path), |path| model_path(path);
    Diagnostics, Vec<proto::Diagnostic>:
        |all| all.iter().map(wire_diagnostic).collect(),
        |all| all.into_iter().map(model_diagnostic).collect();
    Option<Deferred>, Option<proto::Deferred>: |why| why.map(wire_deferred), |why| why.map(model_deferred);
    Option<SystemTime>, Option<proto::Timestamp>: |time| time.map(wire_time), |time| time.and_then(model_time);
    ClientCapabilities, Option<proto::ClientCapabilities>: |all| Some(wire_capabilities(all)), |all| model_capabilities(all);
}

/// A repeated field.
impl<Model: Translate<Wire>, Wire> Translate<Vec<Wire>> for Vec<Model> {
    fn into_wire(self, context: Context<'_>) -> Vec<Wire> {
        self.into_iter().map(|item| item.into_wire(context)).collect()
    }

    fn from_wire(wire: Vec<Wire>, context: Context<'_>) -> Self {
        wire.into_iter().map(|item| Model::from_wire(item, context)).collect()
    }
}

impl Translate<Option<proto::DynamicValue>> for Value {
    fn into_wire(self, context: Context<'_>) -> Option<proto::DynamicValue> {
        let encoded = msgpack::encode(&self, context.ty?).map_err(|error| context.report(error)).ok()?;
        Some(proto::DynamicValue { msgpack: encoded.into(), json: Bytes::new() })
    }

    fn from_wire(wire: Option<proto::DynamicValue>, context: Context<'_>) -> Self {
        let Some(ty) = context.ty else { return Value::default() };
        decode_value(&wire.unwrap_or_default(), ty).unwrap_or_else(|error| {
            context.report(error);
            Value::null(ty.clone())
        })
    }
}

fn decode_value(wire: &proto::DynamicValue, ty: &Type) -> Result<Value, Mismatch> {
    if !wire.msgpack.is_empty() {
        msgpack::decode(&wire.msgpack, ty)
    } else if !wire.json.is_empty() {
        let decoded = Value::from_json(&String::from_utf8_lossy(&wire.json), ty);
        decoded.map_err(|error| Mismatch { path: error.path, message: error.message })
    } else {
        Ok(Value::null(ty.clone()))
    }
}

impl Translate<Option<proto::Identity>> for Value {
    fn into_wire(self, context: Context<'_>) -> Option<proto::Identity> {
        (!self.is_null()).then(|| proto::Identity { identity_data: self.into_wire(declared_identity(context)) })
    }

    fn from_wire(wire: Option<proto::Identity>, context: Context<'_>) -> Self {
        let data = wire.and_then(|identity| identity.identity_data);
        let context = if data.is_some() { declared_identity(context) } else { context.identity() };
        Value::from_wire(data, context)
    }
}

fn declared_identity(context: Context<'_>) -> Context<'_> {
    if context.identity().ty.is_none() {
        context.report(Mismatch::new("there is an identity, but the resource type declares none"));
    }
    context.identity()
}

impl Translate<Option<proto::RawState>> for Option<RawState> {
    fn into_wire(self, context: Context<'_>) -> Option<proto::RawState> {
        let stored = self?;
        let json = stored.json().map_err(|error| context.report(Mismatch::new(error))).ok()?;
        Some(proto::RawState { json: json.into_owned().into(), flatmap: Vec::new() })
    }

    fn from_wire(wire: Option<proto::RawState>, context: Context<'_>) -> Self {
        let wire = wire?;
        if wire.json.is_empty() && !wire.flatmap.is_empty() {
            context.report(Mismatch::new("state written by Terraform 0.11 or earlier is not supported"));
        }
        (!wire.json.is_empty()).then(|| RawState::from_json(String::from_utf8_lossy(&wire.json)))
    }
}

impl Translate<Option<proto::RawState>> for RawState {
    fn into_wire(self, context: Context<'_>) -> Option<proto::RawState> {
        Some(self).into_wire(context)
    }

    fn from_wire(wire: Option<proto::RawState>, context: Context<'_>) -> Self {
        <Option<RawState>>::from_wire(wire, context).unwrap_or_default()
    }
}

/// The protocol cannot name an element of a set, so a path into one ends at the set.
fn wire_path(path: &Path) -> proto::AttributePath {
    let step = |step: &Step| {
        let mut wire = proto::Step::default();
        match step {
            Step::Attr(name) => wire.attribute_name = Some(name.to_string()),
            Step::Index(key) if key.as_str().is_some() => wire.element_key_string = key.as_str().map(str::to_owned),
            Step::Index(key) => wire.element_key_int = Some(key.as_i64()?),
        }
        Some(wire)
    };
    proto::AttributePath { steps: path.iter().map_while(step).collect() }
}

fn model_path(path: proto::AttributePath) -> Path {
    let step = |step: proto::Step| {
        let key = step.element_key_string.map(Value::from).or(step.element_key_int.map(Value::from));
        step.attribute_name.map(|name| Step::Attr(name.into())).or(key.map(Step::Index))
    };
    path.steps.into_iter().filter_map(step).collect()
}

const ERROR: i32 = 1;
const WARNING: i32 = 2;

/// The protocol has no place for notes and help but the detail.
fn wire_diagnostic(diagnostic: &Diagnostic) -> proto::Diagnostic {
    let paragraphs = std::iter::once(&diagnostic.detail).chain(&diagnostic.notes).chain(&diagnostic.help);
    let paragraphs: Vec<&str> = paragraphs.map(String::as_str).filter(|text| !text.is_empty()).collect();
    proto::Diagnostic {
        severity: if diagnostic.is_error() { ERROR } else { WARNING },
        summary: diagnostic.summary.clone(),
        detail: paragraphs.join("\n\n"),
        attribute: diagnostic.path.as_ref().filter(|path| !path.is_empty()).map(wire_path),
    }
}

fn model_diagnostic(wire: proto::Diagnostic) -> Diagnostic {
    let severity = if wire.severity == WARNING { Severity::Warning } else { Severity::Error };
    let mut diagnostic = Diagnostic::new(severity, wire.summary, wire.detail);
    diagnostic.origin = planproof_model::Origin::Provider;
    diagnostic.path = wire.attribute.map(model_path).filter(|path| !path.is_empty());
    diagnostic
}

fn wire_deferred(why: Deferred) -> proto::Deferred {
    let reason = match why {
        Deferred::ResourceConfigUnknown => 1,
        Deferred::ProviderConfigUnknown => 2,
        _ => 3,
    };
    proto::Deferred { reason }
}

fn model_deferred(wire: proto::Deferred) -> Deferred {
    match wire.reason {
        1 => Deferred::ResourceConfigUnknown,
        2 => Deferred::ProviderConfigUnknown,
        _ => Deferred::AbsentPrerequisite,
    }
}

fn wire_time(time: SystemTime) -> proto::Timestamp {
    let since = time.duration_since(UNIX_EPOCH).unwrap_or_default();
    proto::Timestamp { seconds: since.as_secs().cast_signed(), nanos: since.subsec_nanos().cast_signed() }
}

/// Go's zero time, long before the epoch, means never.
fn model_time(wire: proto::Timestamp) -> Option<SystemTime> {
    UNIX_EPOCH.checked_add(Duration::new(wire.seconds.try_into().ok()?, wire.nanos.try_into().ok()?))
}

fn wire_capabilities(client: ClientCapabilities) -> proto::ClientCapabilities {
    proto::ClientCapabilities {
        deferral_allowed: client.deferral_allowed,
        write_only_attributes_allowed: client.write_only_allowed,
    }
}

fn model_capabilities(wire: Option<proto::ClientCapabilities>) -> ClientCapabilities {
    let wire = wire.unwrap_or_default();
    ClientCapabilities::default()
        .deferral_allowed(wire.deferral_allowed)
        .write_only_allowed(wire.write_only_attributes_allowed)
}
