//! Generated configurations as HCL.

use std::fmt::Write;

use planproof_model::HclQuoted;

use crate::input::{Input, UNIQUE};
use crate::outline::{FieldId, Outline, ROOT, Shape};

/// What makes one object's generated names its own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Naming {
    /// The letters that take the place of [`UNIQUE`].
    pub letters: String,
    /// What the author wants names to start with.
    pub prefix: String,
}

impl Naming {
    pub fn spell(&self, text: &str) -> String {
        text.replace(UNIQUE, &self.letters).replace(&UNIQUE.to_uppercase(), &self.letters.to_uppercase())
    }

    /// A provider's message as it would read about the generated text.
    pub fn unspell(&self, text: &str) -> String {
        text.replace(&self.letters, UNIQUE).replace(&self.letters.to_uppercase(), &UNIQUE.to_uppercase())
    }
}

pub(crate) fn is_unique(text: &str) -> bool {
    text.contains(UNIQUE) || text.contains(&UNIQUE.to_uppercase())
}

/// One resource block to print.
pub(crate) struct Declaration<'a> {
    pub outline: &'a Outline,
    pub name: &'a str,
    pub config: &'a Input,
    pub naming: &'a Naming,
    pub create_first: bool,
    /// Tells this step's sources of unknown values from those of earlier steps, which are known by now.
    pub generation: usize,
}

impl Declaration<'_> {
    /// The resource block, after a `terraform_data` for each of its unknown values.
    pub fn print(&self) -> String {
        let mut printer = Printer { of: self, sources: String::new(), source_count: 0 };
        let mut body = printer.body(ROOT, self.config, 1);
        if self.create_first {
            body.push_str("  lifecycle {\n    create_before_destroy = true\n  }\n");
        }
        let header = format!("resource {} \"{}\"", HclQuoted(&self.outline.type_name), self.name);
        printer.sources + &block(&header, &body, 0)
    }
}

struct Printer<'a> {
    of: &'a Declaration<'a>,
    sources: String,
    source_count: usize,
}

impl Printer<'_> {
    fn body(&mut self, id: FieldId, object: &Input, depth: usize) -> String {
        let outline = self.of.outline;
        let set = outline.members(id).iter().filter_map(|&member| Some((member, object.get(&outline[member].name)?)));
        let (blocks, attributes): (Vec<_>, Vec<_>) = set.partition(|&(member, _)| outline[member].is_block);
        let width = attributes.iter().map(|&(member, _)| outline[member].name.len()).max().unwrap_or(0);
        let mut body = String::new();
        for (member, input) in attributes {
            let value = self.expression(member, input);
            _ = writeln!(body, "{:indent$}{:width$} = {value}", "", outline[member].name.as_str(), indent = 2 * depth);
        }
        for (member, input) in blocks {
            body += &self.blocks(member, input, depth);
        }
        body
    }

    fn blocks(&mut self, id: FieldId, input: &Input, depth: usize) -> String {
        let field = &self.of.outline[id];
        let (name, element) = (field.name.as_str(), field.element().unwrap_or(id));
        let objects: Vec<(Option<&String>, &Input)> = match (&field.shape, input.known()) {
            (Shape::Map(_), Input::Map(all)) => all.iter().map(|(label, object)| (Some(label), object)).collect(),
            (_, Input::List(all)) => all.iter().map(|object| (None, object)).collect(),
            (_, object) => vec![(None, object)],
        };
        let once_later = (matches!(input, Input::Later(_)) && !objects.is_empty()).then(|| self.source("[1]"));
        let print = |(label, object): (Option<&String>, &Input)| match (label, &once_later) {
            (Some(label), _) => {
                block(&format!("{name} {}", HclQuoted(label)), &self.body(element, object, depth + 1), depth)
            }
            (None, None) => block(name, &self.body(element, object, depth + 1), depth),
            (None, Some(once)) => {
                let content = block("content", &self.body(element, object, depth + 2), depth + 1);
                let body = format!("{:indent$}for_each = {once}\n{content}", "", indent = 2 * depth + 2);
                block(&format!("dynamic \"{name}\""), &body, depth)
            }
        };
        objects.into_iter().map(print).collect()
    }

    fn expression(&mut self, id: FieldId, input: &Input) -> String {
        let Declaration { outline, naming, .. } = self.of;
        match input {
            Input::Null => "null".to_owned(),
            Input::Bool(flag) => flag.to_string(),
            Input::Number(number) => number.to_string(),
            Input::Text(text) if is_unique(text) => {
                let prefix = if outline[id].is_name() { naming.prefix.as_str() } else { "" };
                HclQuoted(&format!("{prefix}{}", naming.spell(text))).to_string()
            }
            Input::Text(text) => HclQuoted(text).to_string(),
            Input::Expression(source) => source.clone(),
            Input::List(all) => {
                let item = |(at, item)| self.expression(outline.child(id, None, at).unwrap_or(id), item);
                format!("[{}]", all.iter().enumerate().map(item).collect::<Vec<_>>().join(", "))
            }
            Input::Map(all) if all.is_empty() => "{}".to_owned(),
            Input::Map(all) => {
                let entry = |(name, item): (&String, _)| {
                    let value = self.expression(outline.child(id, Some(name), 0).unwrap_or(id), item);
                    if is_bare_key(name) {
                        format!("{name} = {value}")
                    } else {
                        format!("{} = {value}", HclQuoted(name))
                    }
                };
                format!("{{ {} }}", all.iter().map(entry).collect::<Vec<_>>().join(", "))
            }
            Input::Later(inner) => {
                let value = self.expression(id, inner);
                self.source(&value)
            }
        }
    }

    /// Declares a resource whose output turns out to be `value`, and refers to that.
    fn source(&mut self, value: &str) -> String {
        self.source_count += 1;
        let name = format!("later_{}{}_{}", self.of.name, self.of.generation, self.source_count);
        _ = writeln!(self.sources, "resource \"terraform_data\" \"{name}\" {{\n  input = {value}\n}}\n");
        format!("terraform_data.{name}.output")
    }
}

fn is_bare_key(name: &str) -> bool {
    planproof_lang::syntax::is_identifier(name) && !matches!(name, "for" | "null" | "true" | "false")
}

fn block(header: &str, body: &str, depth: usize) -> String {
    let indent = "  ".repeat(depth);
    if body.is_empty() {
        format!("{indent}{header} {{}}\n")
    } else {
        format!("{indent}{header} {{\n{body}{indent}}}\n")
    }
}
