//! `resource`, `data`, `ephemeral`, `list`, `action` and `check` blocks.

use std::sync::Arc;

use planproof_model::address::{self, Mode};
use planproof_model::{Diagnostics, Text};

use super::common::{check_name, conditions, depends_on, or_enabled, refuse_reserved, repetition};
use super::lifecycle::lifecycle;
use super::providers::{keyed_name, unresolved};
use super::provisioners;
use crate::config::{Check, Lifecycle, ProviderKey, Repetition, Resource};
use crate::structure::{Fields, Report};
use crate::syntax::{Block, Body};

/// The type of the block that declares such a resource.
pub fn keyword(mode: Mode) -> &'static str {
    match mode {
        Mode::Data => "data",
        Mode::Ephemeral => "ephemeral",
        Mode::List => "list",
        Mode::Action => "action",
        _ => "resource",
    }
}

pub fn resource(mode: Mode, block: Block, check: Option<Text>, diagnostics: &mut Diagnostics) -> Resource {
    let summaries = match mode {
        Mode::Data => ["Invalid data source name", "Invalid data resource name"],
        Mode::Ephemeral => ["Invalid ephemeral resource type", "Invalid ephemeral resource name"],
        Mode::List => ["Invalid list block name"; 2],
        Mode::Action => ["Invalid action type name", "Invalid action name"],
        _ => ["Invalid resource type name", "Invalid resource name"],
    };
    for (label, summary) in block.labels.iter().zip(summaries) {
        check_name(&label.text, &label.span, summary, diagnostics);
    }
    let address =
        address::Resource { mode, type_name: block.labels[0].text.clone(), name: block.labels[1].text.clone() };
    let (span, type_span) = (block.span.clone(), block.labels[0].span.clone());

    let mut fields = Fields::of(block, diagnostics);
    if check.is_some() {
        refuse_in_check(&mut fields);
    }
    let repetition: Repetition = repetition(&mut fields);
    let before = fields.diagnostics.len();
    let written = fields.expr("provider").and_then(|expr| keyed_name(&expr, "provider", fields.diagnostics));
    let (provider_name, key) = written.unzip();
    let provider_key = key.flatten().map(|expr| ProviderKey { expr, passed_to: None });
    let (mut include_resource, mut limit) = (None, None);
    if mode == Mode::List {
        if provider_name.is_none() && fields.diagnostics.len() == before {
            let detail = "You must specify a provider attribute when defining a list block.";
            fields.diagnostics.error(&span, "Missing \"provider\" attribute", detail);
        }
        (include_resource, limit) = (fields.expr("include_resource"), fields.expr("limit"));
    }
    let (mut provisioners, mut connection) = (Vec::new(), None);
    let (depends_on, lifecycle, body) = if matches!(mode, Mode::List | Mode::Action) {
        let config = fields.single_as("config", "Duplicate config block", |_| {
            let owner = if mode == Mode::List { "A list block" } else { "An action" };
            format!("{owner} must contain only one nested \"config\" block.")
        });
        fields.finish();
        let body = config.map_or_else(|| Body::empty(span.clone()), |config| Body { span: config.span, ..config.body });
        (Vec::new(), Lifecycle::default(), body)
    } else {
        let detail = |first| format!("This resource already has a lifecycle block at {first}.");
        let block = fields.single_as("lifecycle", "Duplicate lifecycle block", detail);
        let lifecycle = block.map(|block| lifecycle(block, &address, fields.diagnostics)).unwrap_or_default();
        refuse_reserved(&mut fields, "locals", &[], keyword(mode));
        if mode == Mode::Managed {
            (provisioners, connection) = provisioners::of_resource(&mut fields);
        }
        (depends_on(&mut fields), lifecycle, fields.rest(keyword(mode)))
    };
    let repetition = or_enabled(repetition, lifecycle.enabled.clone(), diagnostics);
    let (body, provider) = (Arc::new(body), unresolved());
    Resource {
        address,
        body,
        provider_name,
        provider,
        provider_key,
        repetition,
        depends_on,
        lifecycle,
        provisioners,
        connection,
        check,
        include_resource,
        limit,
        span,
        type_span,
    }
}

fn refuse_in_check(fields: &mut Fields<'_>) {
    for name in ["count", "for_each"] {
        if let Some(attribute) = fields.attribute(name) {
            let detail = "The \"count\" and \"for_each\" meta-arguments are not supported within nested data blocks.";
            fields.diagnostics.error(&attribute.name_span, format!("Invalid {name:?} attribute"), detail);
        }
    }
    for block in fields.blocks("lifecycle", &[]) {
        let detail = "Nested data blocks do not support \"lifecycle\" blocks as the lifecycle is managed by the \
                      containing block.";
        fields.diagnostics.error(&block.span, "Invalid lifecycle block", detail);
    }
}

/// A check, and the data source inside it.
pub fn check(block: Block, diagnostics: &mut Diagnostics) -> (Check, Option<Resource>) {
    let (label, span) = (block.labels[0].clone(), block.span.clone());
    check_name(&label.text, &label.span, "Invalid check block name", diagnostics);
    let mut fields = Fields::of(block, diagnostics);
    let mut blocks = fields.blocks("data", &["type", "name"]).into_iter();
    let data = blocks.next().map(|block| resource(Mode::Data, block, Some(label.text), fields.diagnostics));
    if let Some((first, again)) = data.as_ref().zip(blocks.next()) {
        let detail = format!("This check block already has a data resource defined at {}.", first.span.extent());
        fields.diagnostics.error(&again.span, "Multiple data resource blocks", detail);
    }
    let asserts = conditions(&mut fields, "assert");
    fields.finish();
    if asserts.is_empty() {
        diagnostics.error(&span, "Zero assert blocks", "Check blocks must have at least one assert block.");
    }
    (Check { data: data.as_ref().map(|data| data.address.clone()), asserts, span }, data)
}
