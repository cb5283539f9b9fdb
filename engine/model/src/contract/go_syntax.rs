//! Values and types as Terraform's contract errors spell them: `cty.StringVal("a")`.

use std::fmt::{self, Display, Formatter};

use crate::{GoQuoted, Kind, Number, Path, Refinement, Step, Text, Type, Value};

/// Displays a value or a type as Go's `%#v` does. Marked values are hidden.
pub(super) struct Go<'a, T>(pub(super) &'a T);

impl Display for Go<'_, Value> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (value, ty) = (self.0, self.0.ty());
        let element = Go(ty.element().unwrap_or(ty));
        match value.kind() {
            _ if !value.marks().is_empty() => value.fmt(out),
            Kind::Null => write!(out, "cty.NullVal({})", Go(ty)),
            Kind::Unknown if *ty == Type::Dynamic => out.write_str("cty.DynamicVal"),
            Kind::Unknown => {
                write!(out, "cty.UnknownVal({})", Go(ty))?;
                value.refinement().map_or(Ok(()), |refinement| Go(refinement).fmt(out))
            }
            Kind::Bool(flag) => out.write_str(if flag { "cty.True" } else { "cty.False" }),
            Kind::Number(number) => Go(number).fmt(out),
            Kind::String(text) => write!(out, "cty.StringVal({})", GoQuoted(text)),
            Kind::List([]) => write!(out, "cty.ListValEmpty({element})"),
            Kind::Set([]) => write!(out, "cty.SetValEmpty({element})"),
            Kind::Map([]) => write!(out, "cty.MapValEmpty({element})"),
            Kind::Tuple([]) => out.write_str("cty.EmptyTupleVal"),
            Kind::Object([]) => out.write_str("cty.EmptyObjectVal"),
            Kind::List(items) => slice(out, "ListVal", "Value", items),
            Kind::Set(items) => slice(out, "SetVal", "Value", items),
            Kind::Tuple(items) => slice(out, "TupleVal", "Value", items),
            Kind::Map(entries) => map(out, "MapVal", "Value", entries),
            Kind::Object(entries) => map(out, "ObjectVal", "Value", entries),
        }
    }
}

impl Display for Go<'_, Type> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            Type::Dynamic => out.write_str("cty.DynamicPseudoType"),
            Type::Bool => out.write_str("cty.Bool"),
            Type::Number => out.write_str("cty.Number"),
            Type::String => out.write_str("cty.String"),
            Type::List(element) => write!(out, "cty.List({})", Go(&**element)),
            Type::Set(element) => write!(out, "cty.Set({})", Go(&**element)),
            Type::Map(element) => write!(out, "cty.Map({})", Go(&**element)),
            Type::Tuple(elements) if elements.is_empty() => out.write_str("cty.EmptyTuple"),
            Type::Tuple(elements) => slice::<Type>(out, "Tuple", "Type", elements),
            Type::Object(object) if object.attributes().is_empty() => out.write_str("cty.EmptyObject"),
            Type::Object(object) if !object.optional().is_empty() => {
                let plain = Go(&Type::object(object.attributes().to_vec())).to_string();
                let names: Vec<_> = object.optional().iter().map(|name| GoQuoted(name).to_string()).collect();
                let attributes = &plain["cty.Object(".len()..plain.len() - 1];
                write!(out, "cty.ObjectWithOptionalAttrs({attributes}, []string{{{}}})", names.join(", "))
            }
            Type::Object(object) => map::<Type>(out, "Object", "Type", object.attributes()),
        }
    }
}

impl Display for Go<'_, Number> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self.0.as_exact_f64() {
            _ if self.0.is_integer() => write!(out, "cty.NumberIntVal({})", general(&self.0.to_string())),
            Some(float) if float.is_finite() => write!(out, "cty.NumberFloatVal({})", general(&shortest(float))),
            _ if self.0.is_infinite() => write!(out, "cty.NumberFloatVal({})", self.0),
            _ => write!(out, "cty.MustParseNumberVal(\"{}\")", self.0),
        }
    }
}

impl Display for Go<'_, Refinement> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let promise = self.0;
        if *promise == (Refinement { not_null: true, ..Refinement::default() }) {
            return out.write_str(".RefineNotNull()");
        }
        write!(out, ".Refine(){}", if promise.not_null { ".NotNull()" } else { "" })?;
        if !promise.prefix.is_empty() {
            write!(out, ".StringPrefixFull({})", GoQuoted(&promise.prefix))?;
        }
        for (end, bound) in [("Lower", &promise.lower), ("Upper", &promise.upper)] {
            if let Some(bound) = bound {
                write!(out, ".Number{end}Bound({}, {})", Go(&bound.number), bound.inclusive)?;
            }
        }
        if promise.min_length != 0 {
            write!(out, ".CollectionLengthLowerBound({})", promise.min_length)?;
        }
        if let Some(most) = promise.max_length {
            write!(out, ".CollectionLengthUpperBound({most})")?;
        }
        out.write_str(".NewValue()")
    }
}

fn slice<'a, T>(out: &mut Formatter<'_>, constructor: &str, element: &str, items: &'a [T]) -> fmt::Result
where
    Go<'a, T>: Display,
{
    let items: Vec<_> = items.iter().map(|item| Go(item).to_string()).collect();
    write!(out, "cty.{constructor}([]cty.{element}{{{}}})", items.join(", "))
}

fn map<'a, T>(out: &mut Formatter<'_>, constructor: &str, element: &str, entries: &'a [(Text, T)]) -> fmt::Result
where
    Go<'a, T>: Display,
{
    let entries: Vec<_> = entries.iter().map(|(key, item)| format!("{}:{}", GoQuoted(key), Go(item))).collect();
    write!(out, "cty.{constructor}(map[string]cty.{element}{{{}}})", entries.join(", "))
}

/// The fewest digits that read back as `float`. Of two that are as near, Go takes the even one.
fn shortest(float: f64) -> String {
    let text = float.to_string();
    let even = format!("{float:.*}", text.split_once('.').map_or(0, |(_, fraction)| fraction.len()));
    if even.parse() == Ok(float) { even } else { text }
}

/// A plain decimal in Go's `%g` form, which takes an exponent from a million up and below 0.0001.
fn general(decimal: &str) -> String {
    let (sign, unsigned) = decimal.split_at(usize::from(decimal.starts_with('-')));
    let all_digits = unsigned.replace('.', "");
    let digits = all_digits.trim_start_matches('0');
    let point = unsigned.find('.').unwrap_or(unsigned.len());
    let exponent = point as i64 - (all_digits.len() - digits.len()) as i64 - 1;
    if digits.is_empty() || (-4..6).contains(&exponent) {
        return decimal.to_owned();
    }
    let (first, rest) = digits.trim_end_matches('0').split_at(1);
    format!("{sign}{first}{}{rest}e{exponent:+03}", if rest.is_empty() { "" } else { "." })
}

/// A path as Go's `%#v` writes it.
pub fn go_path(path: &Path) -> String {
    let step = |step: &Step| match step {
        Step::Attr(name) => format!("cty.GetAttrStep{{Name:{}}}", GoQuoted(name)),
        Step::Index(key) => format!("cty.IndexStep{{Key:{}}}", Go(key)),
    };
    format!("cty.Path{{{}}}", path.iter().map(step).collect::<Vec<_>>().join(", "))
}
