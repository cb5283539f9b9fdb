//! Text that names a value: `module.a[0].cloud_queue.q["x"].rule[0].key` or `output.url`.

use planproof_lang::config::address_parts::Parts;
use planproof_lang::syntax::parse_expression;
use planproof_model::address::{AbsInstance, Key, ModuleInstance};
use planproof_model::{Marks, Path, SourceFile, Step, Text, Value};

/// What holds a value.
#[derive(Debug, PartialEq)]
pub enum Holder {
    /// The current object of a resource instance.
    Instance(AbsInstance),
    /// A root output.
    Output(Text),
}

/// A holder, and the way to a part of its value.
pub struct Locator {
    /// What holds the value.
    pub holder: Holder,
    /// Empty for the whole value.
    pub path: Path,
}

impl Locator {
    /// The error says what such a text looks like.
    pub fn parse(text: &str) -> Result<Self, String> {
        let split = |steps: Vec<Step>| {
            if let [Step::Attr(kind), Step::Attr(name), rest @ ..] = &steps[..]
                && kind == "output"
            {
                return Some(Self { holder: Holder::Output(name.clone()), path: rest.into() });
            }
            let (module, rest) = split_module(&steps)?;
            let mut parts = Parts(rest);
            parts.refuse_reserved().ok()?;
            let (resource, written) = parts.resource().ok()?;
            let address = AbsInstance { module, resource, key: key(written)? };
            Some(Self { holder: Holder::Instance(address), path: parts.0.into() })
        };
        steps(text)
            .and_then(split)
            .ok_or_else(|| format!("{text:?} is not an address like `cloud_queue.q[0].name` or `output.url`"))
    }

    /// The part of the holder's value. It has the marks of all that holds it, and inside an unknown it is unknown.
    pub fn select(&self, whole: &Value) -> Option<Value> {
        let (mut part, mut marks) = (whole, Marks::NONE);
        for step in self.path.iter() {
            if part.is_unknown() {
                break;
            }
            marks |= part.marks();
            part = match (part.elements(), step.position()) {
                (Some(elements), Some(position)) => elements.get(position)?,
                _ => part.at(std::slice::from_ref(step))?,
            };
        }
        Some(part.clone().marked(marks))
    }
}

/// The address of a resource instance.
pub fn instance(text: &str) -> Result<AbsInstance, String> {
    match Locator::parse(text) {
        Ok(Locator { holder: Holder::Instance(address), path }) if path.is_empty() => Ok(address),
        _ => Err(format!("{text:?} is not the address of a resource instance")),
    }
}

/// The steps of a traversal, its root included.
pub fn steps(text: &str) -> Option<Vec<Step>> {
    let is_word = |word: &str| {
        word.starts_with(|it: char| it.is_ascii_alphabetic())
            && word.bytes().all(|it| it == b'_' || it.is_ascii_alphanumeric())
    };
    if text.split('.').all(is_word) {
        return Some(text.split('.').map(Step::from).collect());
    }
    let expression = parse_expression(&SourceFile::new("<address>", text)).ok()?;
    let traversal = expression.as_traversal()?;
    Some([Step::Attr(traversal.root.clone())].into_iter().chain(traversal.steps.iter().cloned()).collect())
}

/// The module calls at the start of an address, and the rest.
pub(crate) fn split_module(steps: &[Step]) -> Option<(ModuleInstance, &[Step])> {
    let mut parts = Parts(steps);
    let calls = parts.calls().ok()?.into_iter().map(|(name, written)| Some((name.clone(), key(written)?)));
    Some((calls.collect::<Option<_>>()?, parts.0))
}

fn key(written: Option<&Step>) -> Option<Key> {
    if let Some(Step::Index(key)) = written { Key::from_value(key) } else { Some(Key::None) }
}
