//! `provisioner` and `connection` blocks.

use std::sync::Arc;

use planproof_model::{Diagnostics, Step};

use super::common::refuse_reserved;
use crate::config::{Address, Provisioner, ProvisionerKind};
use crate::structure::{Fields, Report, quoted};
use crate::syntax::{Block, Body, Traversal};

/// A resource's provisioners, and its own `connection` block.
pub fn of_resource(fields: &mut Fields<'_>) -> (Vec<Provisioner>, Option<Arc<Body>>) {
    let shared = connection(fields, "resource");
    let provisioners = provisioners(fields, shared.as_ref());
    if let Some(shared) = shared.as_ref().filter(|_| provisioners.iter().any(|it| it.at_destroy)) {
        refuse_outside_references(shared, fields.diagnostics);
    }
    (provisioners, shared.map(Arc::new))
}

/// The provisioners of a `removed` block for `from`.
pub fn of_removed(fields: &mut Fields<'_>, from: Option<&Address>) -> Vec<Provisioner> {
    if !matches!(from, Some(Address::Resource(_))) {
        let only = "valid only when a removed block targets a managed resource.";
        for block in fields.blocks("connection", &[]) {
            let detail = format!("Provisioner connection configuration is {only}");
            fields.diagnostics.error(&block.span, "Invalid connection block", detail);
        }
        for block in fields.blocks("provisioner", &["type"]) {
            fields.diagnostics.error(&block.span, "Invalid provisioner block", format!("Provisioners are {only}"));
        }
        return Vec::new();
    }
    let shared = connection(fields, "\"removed\" block");
    let provisioners = provisioners(fields, shared.as_ref());
    for provisioner in provisioners.iter().filter(|it| !it.at_destroy) {
        let detail = "Only destroy-time provisioners are valid in \"removed\" blocks. To declare a destroy-time \
                      provisioner, use:\n    when = destroy";
        fields.diagnostics.error(&provisioner.span, "Invalid provisioner block", detail);
    }
    provisioners
}

fn connection(fields: &mut Fields<'_>, owner: &str) -> Option<Body> {
    let detail = |first| format!("This {owner} already has a connection block at {first}.");
    let block = fields.single_as("connection", "Duplicate connection block", detail)?;
    Some(Body { span: block.span, ..block.body })
}

fn provisioners(fields: &mut Fields<'_>, shared: Option<&Body>) -> Vec<Provisioner> {
    let blocks = fields.blocks("provisioner", &["type"]).into_iter();
    blocks.filter_map(|block| provisioner(block, shared, fields.diagnostics)).collect()
}

fn provisioner(block: Block, shared: Option<&Body>, diagnostics: &mut Diagnostics) -> Option<Provisioner> {
    let (kind, span) = (kind(&block, diagnostics)?, block.span.clone());
    let mut fields = Fields::of(block, diagnostics);
    let at_destroy = keyword(&mut fields, "when", ["create", "destroy"]) == Some("destroy");
    let may_fail = keyword(&mut fields, "on_failure", ["continue", "fail"]) == Some("continue");
    let own = connection(&mut fields, "provisioner");
    refuse_reserved(&mut fields, "lifecycle", &[], "provisioner");
    let body = fields.rest("provisioner");
    if at_destroy {
        std::iter::once(&body).chain(&own).for_each(|body| refuse_outside_references(body, diagnostics));
    }
    let connection = match (own, shared) {
        (Some(mut own), Some(shared)) => {
            let is_open = |name| own.attributes.iter().all(|it| it.name != name);
            let inherited: Vec<_> = shared.attributes.iter().filter(|it| is_open(it.name.clone())).cloned().collect();
            own.attributes.extend(inherited);
            Some(own)
        }
        (own, shared) => own.or_else(|| shared.cloned()),
    };
    Some(Provisioner { kind, body: Arc::new(body), connection: connection.map(Arc::new), at_destroy, may_fail, span })
}

fn kind(block: &Block, diagnostics: &mut Diagnostics) -> Option<ProvisionerKind> {
    let (name, span) = (block.labels[0].text.as_str(), &block.labels[0].span);
    if matches!(name, "chef" | "habitat" | "puppet" | "salt-masterless") {
        let detail = format!(
            "The {name:?} provisioner was deprecated in Terraform 0.13.4 has been removed from Terraform. Visit \
             https://learn.hashicorp.com/collections/terraform/provision for alternatives to using provisioners that \
             are a better fit for the Terraform workflow."
        );
        diagnostics.error(span, format!("The {name:?} provisioner has been removed"), detail);
        return None;
    }
    Some(ProvisionerKind::named(&block.labels[0].text))
}

fn keyword(fields: &mut Fields<'_>, name: &'static str, choices: [&'static str; 2]) -> Option<&'static str> {
    let expr = fields.expr(name)?;
    if quoted(&expr).is_some() {
        let detail = "In this context, keywords are expected literally rather than in quotes. Terraform 0.11 and \
                      earlier required quotes, but quoted keywords are now deprecated and will be removed in a future \
                      version of Terraform. Remove the quotes surrounding this keyword to silence this warning.";
        fields.diagnostics.warning(expr.span(), "Quoted keywords are deprecated", detail);
    }
    let written = quoted(&expr).or(expr.as_keyword());
    let chosen = choices.into_iter().find(|choice| Some(*choice) == written);
    if chosen.is_none() {
        let detail = format!("The {name:?} argument requires one of the following keywords: {}.", choices.join(" or "));
        fields.diagnostics.error(expr.span(), format!("Invalid {name:?} keyword"), detail);
    }
    chosen
}

/// What runs at a deletion may refer only to the object itself, since all else may be gone by then.
fn refuse_outside_references(body: &Body, diagnostics: &mut Diagnostics) {
    let is_allowed = |Traversal { root, steps, .. }: &Traversal| match (root.as_str(), &steps[..]) {
        ("self" | "path" | "terraform", _) => true,
        ("count", [Step::Attr(name)]) => name == "index",
        ("each", [Step::Attr(name)]) => name == "key",
        _ => false,
    };
    for attribute in body.attributes.iter().filter(|it| !it.expr.traversals().into_iter().all(is_allowed)) {
        let detail = "Destroy-time provisioners and their connection configurations may only reference attributes of \
                      the related resource, via 'self', 'count.index', or 'each.key'.\n\nReferences to other resources \
                      during the destroy phase can cause dependency cycles and interact poorly with \
                      create_before_destroy.";
        diagnostics.error(attribute.expr.span(), "Invalid reference from destroy provisioner", detail);
    }
}
