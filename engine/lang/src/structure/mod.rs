//! Which arguments and blocks a body may hold, in either syntax, and HCL's words for those that it may not.

mod chain;
mod fields;
mod json;
mod json_file;

use planproof_model::{Diagnostic, Diagnostics, Span};

pub(crate) use chain::{Link, chain};
pub(crate) use fields::{Fields, constant, items, traversal};
pub(crate) use json::{is_json, json_blocks, json_body, quoted};
pub(crate) use json_file::parse_json;

use crate::suggest::did_you_mean;
use crate::syntax::{Attribute, Block};

/// The names that a body may use, for suggestions.
pub(crate) struct Expected<'a> {
    pub attributes: &'a [&'a str],
    pub blocks: &'a [&'a str],
}

impl Expected<'_> {
    pub fn refuse_attribute(&self, attribute: &Attribute) -> Diagnostic {
        let name = attribute.name.as_str();
        let (summary, detail) = if is_json(attribute) {
            let hint = did_you_mean(name, self.attributes.iter().chain(self.blocks).copied());
            ("Extraneous JSON object property", format!("No argument or block type is named {name:?}.{hint}"))
        } else {
            let hint = match self.blocks.contains(&name) {
                true => format!(" Did you mean to define a block of type {name:?}?"),
                false => did_you_mean(name, self.attributes.iter().copied()),
            };
            ("Unsupported argument", format!("An argument named {name:?} is not expected here.{hint}"))
        };
        Diagnostic::error(summary, detail).at(&attribute.name_span)
    }

    pub fn refuse_block(&self, name: &str, span: &Span) -> Diagnostic {
        let hint = match self.attributes.contains(&name) {
            true => {
                format!(" Did you mean to define argument {name:?}? If so, use the equals sign to assign it a value.")
            }
            false => did_you_mean(name, self.blocks.iter().copied()),
        };
        Diagnostic::error("Unsupported block type", format!("Blocks of type {name:?} are not expected here.{hint}"))
            .at(span)
    }
}

pub(crate) fn missing_argument(name: &str, span: &Span) -> Diagnostic {
    let detail = format!("The argument {name:?} is required, but no definition was found.");
    Diagnostic::error("Missing required argument", detail).at(span)
}

/// Native syntax refuses a repeat as it parses, so this is for JSON and for escaping blocks.
pub(crate) fn duplicate_argument(first: &Attribute, again: &Attribute) -> Diagnostic {
    let detail = format!("The argument {:?} was already set at {}.", first.name, first.span.extent());
    Diagnostic::error("Duplicate argument", detail).at(&again.name_span)
}

/// Whether a block has just the labels that are named.
pub(crate) fn check_labels(block: &Block, labels: &[&str], diagnostics: &mut Diagnostics) -> bool {
    let (name, count) = (&block.type_name, labels.len());
    let error = if let Some(extra) = block.labels.get(count) {
        let detail = match count {
            0 => format!("No labels are expected for {name} blocks."),
            _ => format!("Only {count} labels ({}) are expected for {name} blocks.", labels.join(", ")),
        };
        Diagnostic::error(format!("Extraneous label for {name}"), detail).at(&extra.span)
    } else if let Some(missing) = labels.get(block.labels.len()) {
        let detail = format!("All {name} blocks must have {count} labels ({}).", labels.join(", "));
        Diagnostic::error(format!("Missing {missing} for {name}"), detail).at(&block.span)
    } else {
        return true;
    };
    diagnostics.push(error);
    false
}

/// Ways to gather diagnostics and carry on.
pub(crate) trait Report {
    fn error(&mut self, span: &Span, summary: impl Into<String>, detail: impl Into<String>);

    fn warning(&mut self, span: &Span, summary: impl Into<String>, detail: impl Into<String>);

    /// The value, or `None` with the failure recorded.
    fn keep<T>(&mut self, result: Result<T, impl Into<Diagnostics>>) -> Option<T>;

    /// Whether there are so many that more would help nobody. Naming a line takes a scan of the file,
    /// so this keeps a file of nothing but repeats from taking quadratic time.
    fn is_full(&self) -> bool;
}

impl Report for Diagnostics {
    fn error(&mut self, span: &Span, summary: impl Into<String>, detail: impl Into<String>) {
        self.push(Diagnostic::error(summary, detail).at(span));
    }

    fn warning(&mut self, span: &Span, summary: impl Into<String>, detail: impl Into<String>) {
        self.push(Diagnostic::warning(summary, detail).at(span));
    }

    fn keep<T>(&mut self, result: Result<T, impl Into<Diagnostics>>) -> Option<T> {
        result.map_err(|errors| self.extend(errors.into())).ok()
    }

    fn is_full(&self) -> bool {
        const ENOUGH: usize = 100;
        self.len() >= ENOUGH && self.last().is_some_and(Diagnostic::is_error)
    }
}
