//! From MessagePack to values.

use std::borrow::Cow;

use planproof_model::{Bound, Number, ObjectType, Refinement, Step, Text, Type, Value};
use rmp::{Marker, decode as read};

use super::{Mismatch, REFINED_UNKNOWN, refinement};

/// The same as for values in JSON, which every stored value must pass through.
const MAX_DEPTH: usize = 128;

/// Decodes a value of type `ty`.
pub(crate) fn decode(bytes: &[u8], ty: &Type) -> Result<Value, Mismatch> {
    Decoder(bytes).value(ty, 0)
}

/// What is left to read.
struct Decoder<'a>(&'a [u8]);

impl<'a> Decoder<'a> {
    fn value(&mut self, ty: &Type, depth: usize) -> Result<Value, Mismatch> {
        use Marker::{Ext8, Ext16, Ext32, FixExt1, FixExt2, FixExt4, FixExt8, FixExt16, Null};
        if depth > MAX_DEPTH {
            return Err(Mismatch::new(format_args!("the value is nested past the limit of {MAX_DEPTH} levels")));
        }
        let required = || Mismatch::required(ty);
        match (self.peek().ok_or_else(|| Mismatch::new("the value is cut short"))?, ty) {
            (Null, _) => {
                self.take(1);
                Ok(Value::null(ty.clone()))
            }
            (FixExt1 | FixExt2 | FixExt4 | FixExt8 | FixExt16 | Ext8 | Ext16 | Ext32, _) => {
                self.unknown(ty).ok_or_else(|| Mismatch::new("malformed unknown value"))
            }
            (_, Type::Bool) => self.bool().map(Value::from).ok_or_else(required),
            (_, Type::Number) => self.number().map(Value::from).ok_or_else(required),
            (_, Type::String) => self.text().map(Value::string).ok_or_else(required),
            (_, Type::Dynamic) => {
                let own_type =
                    self.own_type().ok_or_else(|| Mismatch::new("a pair of a type and a value is required"))?;
                self.value(&own_type, depth + 1)
            }
            (_, Type::List(element) | Type::Set(element)) => {
                let length = self.array_length().ok_or_else(required)?;
                let items = self.sequence(std::iter::repeat_n(&**element, length), depth)?;
                one_type(element, items.iter())?;
                let collect = if matches!(ty, Type::List(_)) { Value::list } else { Value::set };
                Ok(collect((**element).clone(), items))
            }
            (_, Type::Tuple(types)) => {
                self.array_length().filter(|length| *length == types.len()).ok_or_else(required)?;
                self.sequence(types.iter(), depth).map(Value::tuple)
            }
            (_, Type::Map(element)) => self.map(ty, element, depth),
            (_, Type::Object(object)) => self.object(ty, object, depth),
        }
    }

    fn sequence<'t>(&mut self, types: impl Iterator<Item = &'t Type>, depth: usize) -> Result<Vec<Value>, Mismatch> {
        let item = |(position, ty): (usize, _)| self.value(ty, depth + 1).map_err(|error| error.under(position.into()));
        types.enumerate().map(item).collect()
    }

    fn map(&mut self, ty: &Type, element: &Type, depth: usize) -> Result<Value, Mismatch> {
        let mut entries = Vec::new();
        for _ in 0..self.map_length().ok_or_else(|| Mismatch::required(ty))? {
            let key = Text::from(self.key()?);
            let item = self.value(element, depth + 1).map_err(|error| error.under(Step::Index(key.clone().into())))?;
            entries.push((key, item));
        }
        one_type(element, entries.iter().map(|(_, item)| item))?;
        Ok(Value::map(element.clone(), entries))
    }

    fn object(&mut self, ty: &Type, object: &ObjectType, depth: usize) -> Result<Value, Mismatch> {
        let attributes = object.attributes();
        let mut found = vec![None; attributes.len()];
        for _ in 0..self.map_length().ok_or_else(|| Mismatch::required(ty))? {
            let name = self.key()?;
            let blame = |error: Mismatch| error.under(Step::Attr(Text::new(&name)));
            let position = attributes
                .binary_search_by(|(known, _)| known.as_str().cmp(&name))
                .map_err(|_| blame(Mismatch::new("unsupported attribute")))?;
            found[position] = Some(self.value(&attributes[position].1, depth + 1).map_err(blame)?);
        }
        match found.iter().position(Option::is_none) {
            Some(absent) => Err(Mismatch::new("attribute is required").under(Step::Attr(attributes[absent].0.clone()))),
            None => Ok(Value::object_of(ty, found.into_iter().flatten())),
        }
    }

    fn unknown(&mut self, ty: &Type) -> Option<Value> {
        let extension = read::read_ext_meta(&mut self.0).ok()?;
        let mut body = Decoder(self.take(extension.size as usize)?);
        let unknown = Value::unknown(ty.clone());
        if extension.size <= 1 {
            return Some(unknown);
        }
        if extension.typeid != REFINED_UNKNOWN {
            return None;
        }
        let mut refined = Refinement::default();
        for _ in 0..body.map_length()? {
            match body.number()?.as_i64()? {
                refinement::IS_NULL if body.bool()? => return Some(Value::null(ty.clone())),
                refinement::IS_NULL => refined.not_null = true,
                refinement::PREFIX => refined.prefix = body.text()?.into(),
                refinement::LOWER => refined.lower = Some(body.bound()?),
                refinement::UPPER => refined.upper = Some(body.bound()?),
                refinement::MIN_LENGTH => refined.min_length = read::read_int(&mut body.0).ok()?,
                refinement::MAX_LENGTH => refined.max_length = Some(read::read_int(&mut body.0).ok()?),
                // A promise of a later version. Knowing less about an unknown is always sound.
                _ => break,
            }
        }
        Some(unknown.refined(|refinement| *refinement = refined))
    }

    fn bound(&mut self) -> Option<Bound> {
        self.array_length().filter(|length| *length == 2)?;
        Some(Bound { number: self.number()?, inclusive: self.bool()? })
    }

    fn own_type(&mut self) -> Option<Type> {
        self.array_length().filter(|length| *length == 2)?;
        serde_json::from_str::<Type>(&self.text()?).ok().map(|ty| ty.without_optional())
    }

    fn number(&mut self) -> Option<Number> {
        match self.peek()? {
            Marker::F32 => Number::from_binary_f64(read::read_f32(&mut self.0).ok()?.into()),
            Marker::F64 => Number::from_binary_f64(read::read_f64(&mut self.0).ok()?),
            Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => self.text()?.parse().ok(),
            _ => read::read_int::<i128, _>(&mut self.0).ok().map(Number::from),
        }
    }

    /// Go's strings may hold any bytes. Terraform stores those that are not text as U+FFFD.
    fn text(&mut self) -> Option<Cow<'a, str>> {
        let length = match self.peek()? {
            Marker::Bin8 | Marker::Bin16 | Marker::Bin32 => read::read_bin_len(&mut self.0).ok()?,
            _ => read::read_str_len(&mut self.0).ok()?,
        };
        self.take(length as usize).map(String::from_utf8_lossy)
    }

    fn key(&mut self) -> Result<Cow<'a, str>, Mismatch> {
        self.text().ok_or_else(|| Mismatch::new("all keys must be strings"))
    }

    fn bool(&mut self) -> Option<bool> {
        read::read_bool(&mut self.0).ok()
    }

    fn array_length(&mut self) -> Option<usize> {
        read::read_array_len(&mut self.0).ok().map(|length| length as usize)
    }

    fn map_length(&mut self) -> Option<u32> {
        read::read_map_len(&mut self.0).ok()
    }

    fn peek(&self) -> Option<Marker> {
        self.0.first().copied().map(Marker::from_u8)
    }

    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }
}

/// Elements that bring their own types must agree on one.
fn one_type<'v>(element: &Type, items: impl Iterator<Item = &'v Value>) -> Result<(), Mismatch> {
    if !element.has_dynamic() {
        return Ok(());
    }
    let mut types = items.map(Value::ty).filter(|ty| **ty != Type::Dynamic);
    let first = types.next();
    if types.all(|ty| Some(ty) == first) { Ok(()) } else { Err(Mismatch::new("all elements must have the same type")) }
}
