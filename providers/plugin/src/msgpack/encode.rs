//! From values to MessagePack.

use planproof_model::{Kind, Number, Refinement, Step, Type, Value};
use rmp::encode::{self as write, ByteBuf};

use super::{Mismatch, REFINED_UNKNOWN, UNKNOWN, refinement};

/// Terraform refuses large refinements, so a long prefix is cut.
const LONGEST_PREFIX: usize = 255;

/// Encodes `value` as a value of type `ty`. Marks are ignored.
pub(crate) fn encode(value: &Value, ty: &Type) -> Result<Vec<u8>, Mismatch> {
    let mut encoder = Encoder(ByteBuf::with_capacity(256));
    encoder.value(value, ty)?;
    Ok(encoder.0.into_vec())
}

/// Writing to memory cannot fail, so the results of writes are dropped.
struct Encoder(ByteBuf);

impl Encoder {
    fn value(&mut self, value: &Value, ty: &Type) -> Result<(), Mismatch> {
        if *ty == Type::Dynamic && *value.ty() != Type::Dynamic {
            let own_type = serde_json::to_vec(value.ty()).map_err(Mismatch::new)?;
            _ = write::write_array_len(&mut self.0, 2);
            _ = write::write_bin(&mut self.0, &own_type);
            return self.value(value, value.ty());
        }
        match (value.kind(), ty) {
            (Kind::Null, _) => _ = write::write_nil(&mut self.0),
            (Kind::Unknown, _) => self.unknown(value.refinement(), ty)?,
            (Kind::Bool(flag), Type::Bool) => _ = write::write_bool(&mut self.0, flag),
            (Kind::Number(number), Type::Number) => self.number(number),
            (Kind::String(text), Type::String) => self.text(text),
            (Kind::List(items) | Kind::Set(items) | Kind::Tuple(items), Type::List(element) | Type::Set(element)) => {
                self.sequence(items, std::iter::repeat(&**element))?;
            }
            (Kind::List(items) | Kind::Tuple(items), Type::Tuple(types)) if items.len() == types.len() => {
                self.sequence(items, types.iter())?;
            }
            (Kind::Map(entries) | Kind::Object(entries), Type::Map(element)) => {
                _ = write::write_map_len(&mut self.0, entries.len() as u32);
                for (key, item) in entries {
                    self.text(key);
                    self.value(item, element).map_err(|error| error.under(Step::Index(key.clone().into())))?;
                }
            }
            (Kind::Map(entries) | Kind::Object(entries), Type::Object(object)) => {
                if let Some((name, _)) = entries.iter().find(|(name, _)| object.get(name).is_none()) {
                    return Err(Mismatch::new("unsupported attribute").under(Step::Attr(name.clone())));
                }
                _ = write::write_map_len(&mut self.0, object.attributes().len() as u32);
                for (name, ty) in object.attributes() {
                    self.text(name);
                    let item = value.get(name).ok_or_else(|| Mismatch::new("attribute is required"));
                    item.and_then(|item| self.value(item, ty))
                        .map_err(|error| error.under(Step::Attr(name.clone())))?;
                }
            }
            _ => return Err(Mismatch::required(ty)),
        }
        Ok(())
    }

    fn sequence<'a>(&mut self, items: &[Value], types: impl Iterator<Item = &'a Type>) -> Result<(), Mismatch> {
        _ = write::write_array_len(&mut self.0, items.len() as u32);
        for (position, (item, ty)) in items.iter().zip(types).enumerate() {
            self.value(item, ty).map_err(|error| error.under(position.into()))?;
        }
        Ok(())
    }

    fn text(&mut self, text: &str) {
        _ = write::write_str(&mut self.0, text);
    }

    fn number(&mut self, number: &Number) {
        if let Some(integer) = number.as_i64() {
            _ = write::write_sint(&mut self.0, integer);
        } else if number.is_infinite() || (!number.is_integer() && number.as_exact_f64().is_some()) {
            _ = write::write_f64(&mut self.0, number.to_f64());
        } else {
            self.text(&number.to_string());
        }
    }

    fn unknown(&mut self, refined: Option<&Refinement>, ty: &Type) -> Result<(), Mismatch> {
        let promises = refined.map(|refined| promises(refined, ty)).unwrap_or_default();
        let mut body = Encoder(ByteBuf::new());
        let extension = if promises.is_empty() {
            body.0.as_mut_vec().push(0);
            UNKNOWN
        } else {
            _ = write::write_map_len(&mut body.0, promises.len() as u32);
            for (key, promise) in &promises {
                body.number(&(*key).into());
                body.value(promise, promise.ty())?;
            }
            REFINED_UNKNOWN
        };
        _ = write::write_ext_meta(&mut self.0, body.0.as_slice().len() as u32, extension);
        self.0.as_mut_vec().extend_from_slice(body.0.as_slice());
        Ok(())
    }
}

/// The parts of a refinement that say something about a value of type `ty`.
fn promises(refined: &Refinement, ty: &Type) -> Vec<(i64, Value)> {
    let mut promises = Vec::new();
    if refined.not_null && *ty != Type::Dynamic {
        promises.push((refinement::IS_NULL, false.into()));
    }
    match ty {
        Type::String if !refined.prefix.is_empty() => {
            let prefix = &refined.prefix[..refined.prefix.floor_char_boundary(LONGEST_PREFIX)];
            promises.push((refinement::PREFIX, prefix.into()));
        }
        Type::Number => {
            for (key, bound) in [(refinement::LOWER, &refined.lower), (refinement::UPPER, &refined.upper)] {
                if let Some(bound) = bound.as_ref().filter(|bound| !bound.number.is_infinite()) {
                    promises.push((key, Value::tuple([bound.number.clone().into(), bound.inclusive.into()])));
                }
            }
        }
        Type::List(_) | Type::Set(_) | Type::Map(_) => {
            promises.extend((refined.min_length > 0).then(|| (refinement::MIN_LENGTH, refined.min_length.into())));
            promises.extend(refined.max_length.map(|length| (refinement::MAX_LENGTH, length.into())));
        }
        _ => {}
    }
    promises
}
