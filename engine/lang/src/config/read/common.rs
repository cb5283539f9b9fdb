//! Arguments and blocks that several kinds of block share.

use planproof_model::address::Mode;
use planproof_model::{Diagnostic, Diagnostics, SourceFile, Span};

use crate::config::{Condition, Dependency, Repetition};
use crate::structure::{Fields, Report, quoted, traversal};
use crate::syntax::{Block, is_identifier, parse_expression};
use crate::{Expr, Reference, Target};

pub fn check_name(name: &str, span: &Span, summary: &str, diagnostics: &mut Diagnostics) {
    if !is_identifier(name) {
        let detail = "A name must start with a letter or underscore and may contain only letters, digits, \
                      underscores, and dashes.";
        let lead = if summary.ends_with("alias") { "An alias must be a valid name. " } else { "" };
        diagnostics.error(span, summary, format!("{lead}{detail}"));
    }
}

pub fn repetition(fields: &mut Fields<'_>) -> Repetition {
    match (fields.expr("count"), fields.attribute("for_each")) {
        (None, None) => Repetition::Single,
        (Some(count), None) => Repetition::Count(count),
        (count, Some(for_each)) => {
            if count.is_some() {
                let detail = "The \"count\" and \"for_each\" meta-arguments are mutually-exclusive, only one should \
                              be used to be explicit about the number of resources to be created.";
                fields.diagnostics.error(
                    &for_each.name_span,
                    "Invalid combination of \"count\" and \"for_each\"",
                    detail,
                );
            }
            Repetition::ForEach(for_each.expr)
        }
    }
}

/// Adds a `lifecycle` block's `enabled` to what the block around it says.
pub fn or_enabled(repetition: Repetition, enabled: Option<Expr>, diagnostics: &mut Diagnostics) -> Repetition {
    let Some(enabled) = enabled else { return repetition };
    let pair = match repetition {
        Repetition::Count(_) => "\"count\" and \"enabled\"",
        Repetition::ForEach(_) => "\"enabled\" and \"for_each\"",
        _ => return Repetition::Enabled(enabled),
    };
    let detail = format!("The {pair} meta-arguments are mutually-exclusive.");
    diagnostics.error(enabled.span(), format!("Invalid combination of {pair}"), detail);
    repetition
}

pub fn depends_on(fields: &mut Fields<'_>) -> Vec<Dependency> {
    fields.list("depends_on", |item, diagnostics| {
        let expr = unquoted(item, diagnostics)?;
        let written = diagnostics.keep(traversal(&expr))?;
        let mut reference = match Reference::parse(written) {
            Ok(reference) => reference,
            Err(mistake) => return Some(Err(mistake.at(item.span()))),
        };
        if matches!(&reference.target, Target::Resource(resource) if resource.mode == Mode::Action) {
            let detail = "The depends_on attribute cannot reference action blocks directly. You must reference a \
                          resource or data source instead.";
            diagnostics.error(item.span(), "Invalid depends_on Action Reference", detail);
        }
        reference.span = item.span().clone();
        Some(Ok(reference))
    })
}

/// A reference without the quotes that Terraform 0.11 required around it.
pub fn unquoted(expr: &Expr, diagnostics: &mut Diagnostics) -> Option<Expr> {
    let Some(text) = quoted(expr) else {
        return Some(expr.clone());
    };
    let detail = "In this context, references are expected literally rather than in quotes. Terraform 0.11 and \
                  earlier required quotes, but quoted references are now deprecated and will be removed in a future \
                  version of Terraform. Remove the quotes surrounding this reference to silence this warning.";
    diagnostics.warning(expr.span(), "Quoted references are deprecated", detail);
    let parsed = parse_expression(&SourceFile::in_dialect(expr.span().file().name(), text, expr.span().dialect()));
    diagnostics
        .keep(parsed.map_err(|errors| errors.into_iter().map(|error| error.at(expr.span())).collect::<Diagnostics>()))
}

/// The blocks of a type that hold a `condition` and an `error_message`.
pub fn conditions(fields: &mut Fields<'_>, kind: &'static str) -> Vec<Condition> {
    fields.blocks(kind, &[]).into_iter().filter_map(|block| condition(block, fields.diagnostics)).collect()
}

fn condition(block: Block, diagnostics: &mut Diagnostics) -> Option<Condition> {
    let (kind, span) = (block.type_name.clone(), block.span.clone());
    let mut fields = Fields::of(block, diagnostics);
    let (condition, error_message) = (fields.required("condition"), fields.required("error_message"));
    fields.finish();
    let condition = condition?;
    if condition.references().is_ok_and(|references| references.is_empty()) {
        let detail = "The condition expression must refer to at least one object from elsewhere in the \
                      configuration, or else its result would not be checking anything.";
        diagnostics.error(condition.span(), format!("Invalid {kind} expression"), detail);
    }
    Some(Condition { condition, error_message: error_message?, span })
}

/// Refuses the blocks of a type that Terraform keeps for later.
pub fn refuse_reserved(fields: &mut Fields<'_>, name: &'static str, labels: &[&str], within: &str) {
    for block in fields.blocks_of_any_dialect(name, labels) {
        let detail = format!("The block type name {name:?} is reserved for use by Terraform in a future version.");
        let error = Diagnostic::error(format!("Reserved block type name in {within} block"), detail);
        fields.refuse(name, error.at(&block.type_span));
    }
}
