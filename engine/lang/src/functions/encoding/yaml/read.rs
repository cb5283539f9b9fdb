//! A YAML document as a value: sequences are tuples, and mappings objects.

use std::collections::HashMap;
use std::fmt::Display;

use libyaml_safer::{EventData, ScalarStyle};
use planproof_model::convert::convert;
use planproof_model::provider::FunctionError;
use planproof_model::{Text, Type, Value};

use super::events::{Events, Source, placed};
use super::scalar::{STANDARD_TAG, resolve};
use crate::functions::call::{Outcome, check_elements, failure};
use crate::limits::MAX_VALUE_DEPTH;

pub(in crate::functions) fn decode(source: &str) -> Outcome {
    let source = Source::new(source);
    let mut reader = Reader { events: source.events()?, anchors: HashMap::new(), count: 0 };
    let _stream_start = reader.next()?;
    if !matches!(reader.next()?, EventData::DocumentStart { .. }) {
        return Err(reader.error("missing start of document"));
    }
    let value = reader.next_value(0)?;
    let _document_end = reader.next()?;
    match reader.next()? {
        EventData::StreamEnd => Ok(value),
        _ => Err(reader.error("unexpected extra content after value")),
    }
}

struct Reader<'a> {
    events: Events<'a>,
    /// An anchor has no value while its own node is being read.
    anchors: HashMap<String, Option<Value>>,
    /// Events read and entries merged, which bound the work that aliases can cause.
    count: usize,
}

impl Reader<'_> {
    fn next(&mut self) -> Outcome<EventData> {
        self.spend(1)?;
        self.events.next()
    }

    fn spend(&mut self, count: usize) -> Outcome<()> {
        self.count += count;
        check_elements(self.count)
    }

    fn error(&self, problem: impl Display) -> FunctionError {
        self.events.error(problem)
    }

    fn next_value(&mut self, depth: usize) -> Outcome {
        let event = self.next()?;
        self.value(event, depth)
    }

    fn value(&mut self, event: EventData, depth: usize) -> Outcome {
        let (anchor, value) = match event {
            EventData::Alias { anchor } => return self.alias(&anchor),
            EventData::Scalar { anchor, tag, value, style, .. } => (anchor, self.scalar(tag, &value, style)?),
            EventData::SequenceStart { anchor, tag, .. } => {
                self.open(&anchor, tag, "seq", depth)?;
                (anchor, self.sequence(depth + 1)?)
            }
            EventData::MappingStart { anchor, tag, .. } => {
                self.open(&anchor, tag, "map", depth)?;
                (anchor, self.mapping(depth + 1)?)
            }
            _ => return Err(self.error("expecting a value")),
        };
        if value.depth() > MAX_VALUE_DEPTH {
            return Err(self.too_deep());
        }
        self.anchors.extend(anchor.map(|anchor| (anchor, Some(value.clone()))));
        Ok(value)
    }

    fn too_deep(&self) -> FunctionError {
        self.error(format_args!("the document is nested past the limit of {MAX_VALUE_DEPTH} levels"))
    }

    fn alias(&self, anchor: &str) -> Outcome {
        match self.anchors.get(anchor) {
            Some(Some(value)) => Ok(value.clone()),
            Some(None) => {
                Err(self.error(format_args!("cannot refer to anchor {anchor:?} from inside its own definition")))
            }
            None => Err(self.error(format_args!("reference to undefined anchor {anchor:?}"))),
        }
    }

    fn scalar(&self, tag: Option<String>, text: &str, style: ScalarStyle) -> Outcome {
        let is_quoted = matches!(style, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted);
        let value = resolve(tag.as_deref(), text, is_quoted).map_err(|problem| self.error(problem))?;
        // An untagged block scalar is resolved like a plain one, and then made a string again.
        if tag.is_none() && style != ScalarStyle::Plain {
            return convert(&value, &Type::String).map_err(failure);
        }
        Ok(value)
    }

    fn open(&mut self, anchor: &Option<String>, tag: Option<String>, kind: &str, depth: usize) -> Outcome<()> {
        if depth == MAX_VALUE_DEPTH {
            return Err(self.too_deep());
        }
        if let Some(tag) = tag.filter(|tag| tag.strip_prefix(STANDARD_TAG) != Some(kind)) {
            return Err(self.error(format_args!(
                "can't interpret {} as {tag}",
                if kind == "map" { "mapping" } else { "sequence" }
            )));
        }
        self.anchors.extend(anchor.clone().map(|anchor| (anchor, None)));
        Ok(())
    }

    fn sequence(&mut self, depth: usize) -> Outcome {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                EventData::SequenceEnd => return Ok(Value::tuple(items)),
                event => items.push(self.value(event, depth)?),
            }
        }
    }

    fn mapping(&mut self, depth: usize) -> Outcome {
        let mut entries: Vec<(Text, Value)> = Vec::new();
        loop {
            match self.next()? {
                EventData::MappingEnd => return Ok(Value::object(entries)),
                EventData::Scalar { tag: None, value, .. } if value == "<<" => {
                    let key = self.events.position;
                    let merged = self.next_value(depth)?;
                    let refusal =
                        || placed(key.line, key.column, format_args!("cannot merge {} into mapping", merged.ty()));
                    let merged = merged.entries().ok_or_else(refusal)?;
                    self.spend(merged.len())?;
                    entries.extend_from_slice(merged);
                }
                EventData::Scalar { tag, value, style, .. } => {
                    let key = convert(&self.scalar(tag, &value, style)?, &Type::String).map_err(failure)?;
                    let key = key.as_str().ok_or_else(|| self.error("mapping key cannot be null"))?;
                    entries.push((key.into(), self.next_value(depth)?));
                }
                _ => return Err(self.error("only strings are allowed as mapping keys")),
            }
        }
    }
}
