//! Generated configurations as HCL.

use std::fmt::Write;

use planproof_model::HclQuoted;

use super::{Address, FieldId, Input, Naming, Outline, ROOT, Reference, Shape, is_unique};

/// One resource block to print.
pub(crate) struct Declaration<'a> {
    pub outline: &'a Outline,
    pub address: &'a Address,
    pub config: &'a Input,
    pub naming: &'a Naming,
    pub lifecycle: &'a Lifecycle,
    /// Tells this step's sources of unknown values from those of earlier steps, which are known by now.
    pub generation: usize,
}

#[derive(Default)]
pub(crate) struct Lifecycle {
    pub create_first: bool,
    pub ignored: Vec<String>,
}

impl Declaration<'_> {
    /// The resource block, after a `terraform_data` for each of its unknown values.
    pub fn print(&self) -> String {
        let mut printer = Printer { of: self, sources: String::new(), source_count: 0 };
        let mut body = printer.body(ROOT, self.config, 1);
        let mut lifecycle = String::new();
        if self.lifecycle.create_first {
            lifecycle += "    create_before_destroy = true\n";
        }
        let ignored = self.lifecycle.ignored.iter().filter(|name| self.outline.member(ROOT, name).is_some());
        let ignored: Vec<&str> = ignored.map(String::as_str).collect();
        if !ignored.is_empty() {
            _ = writeln!(lifecycle, "    ignore_changes = [{}]", ignored.join(", "));
        }
        if !lifecycle.is_empty() {
            body += &block("lifecycle", &lifecycle, 1);
        }
        let header = format!("resource {} \"{}\"", HclQuoted(&self.outline.type_name), self.address.name());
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
            Input::Reference(Reference { object, attribute, suffix }) => {
                let step = match planproof_lang::syntax::is_identifier(attribute) {
                    true => format!(".{attribute}"),
                    false => format!("[{}]", HclQuoted(attribute)),
                };
                match suffix.as_str() {
                    "" => format!("{object}{step}"),
                    _ => format!("\"${{{object}{step}}}{}", &HclQuoted(&naming.spell(suffix)).to_string()[1..]),
                }
            }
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
        let name = format!("later_{}{}_{}", self.of.address.name(), self.of.generation, self.source_count);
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
