//! What a body refers to and where its parts are, found without evaluating it.

use planproof_model::schema::{self, Nesting};
use planproof_model::{Diagnostics, Path, Span, Step};

use super::content::{Content, Item, Style};
use crate::structure::Report;
use crate::syntax::Body;
use crate::{Expr, Reference};

/// The references in the parts of a body that the schema knows, less the iterators of `dynamic` blocks.
pub fn references(body: &Body, schema: &schema::Block) -> Result<Vec<Reference>, Diagnostics> {
    let (mut found, mut errors) = (Vec::new(), Diagnostics::new());
    each_expression(body, schema, &Style::of(schema), &[], &mut |expr, iterators| {
        found.extend(errors.keep(expr.references_excluding(iterators)).into_iter().flatten());
    });
    if errors.is_empty() { Ok(found) } else { Err(errors) }
}

/// Whether a place lies in the content of a `dynamic` block, which Terraform looks at only for the blocks it generates.
pub fn is_generated(body: &Body, schema: &schema::Block, place: &Span) -> bool {
    let mut found = false;
    each_expression(body, schema, &Style::of(schema), &[], &mut |expr, iterators| {
        found |= !iterators.is_empty() && holds(expr.span(), place);
    });
    found
}

/// Whether a place lies in the `for_each` of a `dynamic` block that is inside no other.
pub fn is_expanded(body: &Body, schema: &schema::Block, place: &Span) -> bool {
    let content = Content::of(body, schema, &Style::of(schema), &mut Diagnostics::new());
    content.blocks.values().any(|group| {
        group.items.iter().any(|item| match item {
            Item::Static(block) => is_expanded(&block.body, &group.schema.block, place),
            Item::Dynamic(dynamic) => holds(dynamic.for_each.span(), place),
        })
    })
}

fn holds(span: &Span, place: &Span) -> bool {
    span.file() == place.file() && span.range().contains(&place.range().start)
}

fn each_expression(
    body: &Body,
    schema: &schema::Block,
    style: &Style<'_>,
    iterators: &[&str],
    visit: &mut dyn FnMut(&Expr, &[&str]),
) {
    let content = Content::of(body, schema, style, &mut Diagnostics::new());
    content.attributes.iter().flatten().for_each(|attribute| visit(&attribute.expr, iterators));
    for group in content.blocks.values() {
        for item in &group.items {
            match item {
                Item::Static(block) => each_expression(&block.body, &group.schema.block, style, iterators, visit),
                Item::Dynamic(dynamic) => {
                    visit(&dynamic.for_each, iterators);
                    let iterators = [iterators, &[&dynamic.iterator]].concat();
                    dynamic.label.iter().for_each(|label| visit(label, &iterators));
                    each_expression(&dynamic.content, &group.schema.block, style, &iterators, visit);
                }
            }
        }
    }
}

/// The innermost argument or block that is written for a path, or else the header of the whole block.
pub fn span_of(body: &Body, schema: &schema::Block, path: &Path) -> Span {
    locate(body, schema, &Style::of(schema), path).unwrap_or_else(|| body.span.clone())
}

fn locate(body: &Body, schema: &schema::Block, style: &Style<'_>, path: &[Step]) -> Option<Span> {
    let (first, rest) = path.split_first()?;
    let at = schema.members().iter().position(|(name, _)| Some(name.as_str()) == first.name())?;
    let content = Content::of(body, schema, style, &mut Diagnostics::new());
    if let Some(attribute) = content.attributes[at] {
        return Some(locate_in_value(&attribute.expr, rest).unwrap_or(&attribute.name_span).clone());
    }
    let group = content.blocks.get(&at)?;
    let dynamic = group.items.iter().position(|item| matches!(item, Item::Dynamic(_)));
    let (chosen, rest) = match (group.schema.nesting, rest.split_first()) {
        (Nesting::Single | Nesting::Group, _) | (_, None) => (Some(0), rest),
        // Past a dynamic block, positions in the value no longer match those in the text.
        (Nesting::List, Some((step, rest))) => (step.position().into_iter().chain(dynamic).min(), rest),
        (Nesting::Set, Some((_, rest))) => ((group.items.len() == 1).then_some(0), rest),
        (Nesting::Map, Some((step, rest))) => {
            let is_keyed =
                |item: &Item<'_>| matches!(item, Item::Static(block) if step.name() == Some(&block.labels[0].text));
            (group.items.iter().position(is_keyed).or(dynamic), rest)
        }
    };
    let item = chosen.and_then(|at| group.items.get(at));
    let (inner, header) = match item.or(group.items.first())? {
        Item::Static(block) => (&block.body, &block.span),
        Item::Dynamic(dynamic) => (&dynamic.content, &dynamic.span),
    };
    Some(item.and_then(|_| locate(inner, &group.schema.block, style, rest)).unwrap_or_else(|| header.clone()))
}

/// Follows a path through object and tuple constructors.
fn locate_in_value<'a>(expr: &'a Expr, path: &[Step]) -> Option<&'a Span> {
    let (step, rest) = path.split_first()?;
    let (place, inner) = match step.name() {
        Some(name) => {
            let is_named = |(key, _): &&(Expr, Expr)| key.as_string().or_else(|| key.as_keyword()) == Some(name);
            expr.as_object()?.iter().rfind(is_named).map(|(key, value)| (key, value))?
        }
        None => expr.as_tuple()?.get(step.position()?).map(|item| (item, item))?,
    };
    Some(locate_in_value(inner, rest).unwrap_or(place.span()))
}
