//! A resource's `lifecycle` block.

use planproof_model::address::{Mode, Resource};
use planproof_model::{Diagnostic, Diagnostics, Path, Span, Step};

use super::common::{conditions, unquoted};
use super::resources::keyword;
use crate::config::{ActionTrigger, AddressExpr, Condition, Event, Lifecycle};
use crate::structure::{Fields, Report, items, missing_argument, traversal};
use crate::syntax::Block;
use crate::{Expr, Target};

pub fn lifecycle(block: Block, owner: &Resource, diagnostics: &mut Diagnostics) -> Lifecycle {
    let mut fields = Fields::of(block, diagnostics);
    if owner.mode != Mode::Managed {
        refuse_managed_only(&mut fields, keyword(owner.mode));
    }
    let ignored = fields.expr("ignore_changes");
    let ignore_all_changes = ignored.as_ref().is_some_and(|expr| expr.as_keyword() == Some("all"));
    let listed = ignored.as_ref().filter(|_| !ignore_all_changes).and_then(|expr| fields.diagnostics.keep(items(expr)));
    let triggers = fields.blocks("action_trigger", &[]);
    let lifecycle = Lifecycle {
        create_before_destroy: fields.flag("create_before_destroy").unwrap_or_default(),
        prevent_destroy: fields.flag("prevent_destroy").unwrap_or_default(),
        enabled: fields.expr("enabled"),
        ignore_all_changes,
        ignore_changes: listed
            .into_iter()
            .flatten()
            .filter_map(|item| ignored_path(item, fields.diagnostics))
            .collect(),
        replace_triggered_by: fields.list("replace_triggered_by", replacement_trigger),
        preconditions: own_conditions(&mut fields, "precondition", owner),
        postconditions: own_conditions(&mut fields, "postcondition", owner),
        action_triggers: triggers.into_iter().map(|block| action_trigger(block, fields.diagnostics)).collect(),
    };
    fields.finish();
    lifecycle
}

fn refuse_managed_only(fields: &mut Fields<'_>, kind: &str) {
    let refuse = |fields: &mut Fields<'_>, span: &Span, part: &str, name: &str| {
        let detail = format!(
            "The lifecycle {part} {name:?} is defined only for managed resources (\"resource\" blocks), and is not \
             valid for {kind} resources."
        );
        fields.diagnostics.error(span, format!("Invalid {kind} resource lifecycle {part}"), detail);
    };
    for name in ["create_before_destroy", "prevent_destroy", "ignore_changes", "replace_triggered_by"] {
        if let Some(attribute) = fields.attribute(name) {
            refuse(fields, &attribute.name_span, "argument", name);
        }
    }
    for block in fields.blocks("action_trigger", &[]) {
        refuse(fields, &block.span, "nested block", "action_trigger");
    }
}

fn ignored_path(item: &Expr, diagnostics: &mut Diagnostics) -> Option<(Path, Span)> {
    if item.as_string() == Some("*") {
        let detail = "The [\"*\"] form of ignore_changes wildcard is was deprecated and is now invalid. Use \
                      \"ignore_changes = all\" to ignore changes to all attributes.";
        diagnostics.error(item.span(), "Invalid ignore_changes wildcard", detail);
        return None;
    }
    let bare = unquoted(item, diagnostics)?;
    let written = diagnostics.keep(traversal(&bare))?;
    let path = [Step::Attr(written.root.clone())].into_iter().chain(written.steps.iter().cloned()).collect();
    Some((path, item.span().clone()))
}

fn own_conditions(fields: &mut Fields<'_>, kind: &'static str, owner: &Resource) -> Vec<Condition> {
    let conditions = conditions(fields, kind);
    for expr in conditions.iter().flat_map(|it| [&it.condition, &it.error_message]) {
        let mut references = expr.references().into_iter().flatten();
        if let Some(own) = references.find(|it| matches!(&it.target, Target::Resource(resource) if resource == owner)) {
            let detail = format!("Configuration for {owner} may not refer to itself.");
            fields.diagnostics.error(&own.span, format!("Invalid reference in {kind}"), detail);
        }
    }
    conditions
}

fn replacement_trigger(item: &Expr, diagnostics: &mut Diagnostics) -> Option<AddressExpr> {
    let expr = item.as_native();
    let (before, mut resources) = (diagnostics.len(), 0);
    for reference in diagnostics.keep(expr.references())? {
        let (summary, detail) = match reference.target {
            Target::Resource(resource) if resource.mode != Mode::Action => {
                resources += 1;
                continue;
            }
            Target::CountIndex | Target::EachKey => continue,
            Target::EachValue => (
                "Invalid each reference in replace_triggered_by expression",
                "Only each.key may be used in replace_triggered_by.",
            ),
            _ => (
                "Invalid reference in replace_triggered_by expression",
                "Only resources, count.index, and each.key may be used in replace_triggered_by.",
            ),
        };
        diagnostics.error(item.span(), summary, detail);
    }
    if resources != 1 {
        let fault = if resources == 0 { "Missing resource reference" } else { "Multiple resource references" };
        let detail = format!("{fault} in replace_triggered_by expression.");
        diagnostics.error(item.span(), "Invalid replace_triggered_by expression", detail);
    }
    let refuse = |_| {
        let detail = "Unexpected expression found in replace_triggered_by.";
        Diagnostic::error("Invalid replace_triggered_by expression", detail).at(item.span())
    };
    if diagnostics.len() > before { None } else { diagnostics.keep(AddressExpr::read(expr).map_err(refuse)) }
}

fn action_trigger(block: Block, diagnostics: &mut Diagnostics) -> ActionTrigger {
    let span = block.span.clone();
    for name in ["events", "actions"] {
        if !block.body.attributes.iter().any(|attribute| attribute.name == name) {
            diagnostics.push(missing_argument(name, &span));
        }
    }
    let mut fields = Fields::of(block, diagnostics);
    let mut seen = Vec::new();
    let events = fields.list("events", |item, diagnostics| event(item, &mut seen, diagnostics));
    let actions = fields.list("actions", |item, diagnostics| Some(action(item, diagnostics)));
    let condition = fields.expr("condition");
    fields.finish();
    if actions.is_empty() {
        refuse_none("action", &span, diagnostics);
    }
    if events.is_empty() {
        refuse_none("event", &span, diagnostics);
    }
    ActionTrigger { events, condition, actions: actions.into_iter().flatten().collect(), span }
}

fn refuse_none(what: &str, span: &Span, diagnostics: &mut Diagnostics) {
    let detail = format!("At least one {what} must be specified for an action_trigger.");
    diagnostics.error(span, format!("No {what}s specified"), detail);
}

fn event(item: &Expr, seen: &mut Vec<Event>, diagnostics: &mut Diagnostics) -> Option<Event> {
    let keyword = item.as_keyword().unwrap_or_default();
    let event = match keyword {
        "before_create" => Event::BeforeCreate,
        "after_create" => Event::AfterCreate,
        "before_update" => Event::BeforeUpdate,
        "after_update" => Event::AfterUpdate,
        _ => {
            let detail = "The \"event\" argument supports the following values: before_create, after_create, \
                          before_update, after_update.";
            diagnostics.error(item.span(), format!("Invalid \"event\" value {keyword}"), detail);
            return None;
        }
    };
    if seen.contains(&event) {
        let detail = "The event is already defined in this action_trigger block.";
        diagnostics.error(item.span(), format!("Duplicate {keyword:?} event"), detail);
        return None;
    }
    seen.push(event);
    Some(event)
}

fn action(item: &Expr, diagnostics: &mut Diagnostics) -> Option<AddressExpr> {
    let expr = item.as_native();
    let mut actions = 0;
    for reference in diagnostics.keep(expr.references())? {
        match reference.target {
            Target::Resource(resource) if resource.mode == Mode::Action => actions += 1,
            Target::Resource(_) => {
                let detail = "action_triggers.actions must only refer to actions in the current module.";
                diagnostics.error(item.span(), "Invalid action argument inside action_triggers", detail);
            }
            Target::Module(_) => {
                let detail = "Actions can only be referenced in the module they are declared in.";
                diagnostics.error(item.span(), "Invalid reference to action outside this module", detail);
            }
            _ => {}
        }
    }
    match actions {
        0 => refuse_none("action", item.span(), diagnostics),
        1 => return diagnostics.keep(AddressExpr::read_instance(expr)),
        _ => diagnostics.error(
            item.span(),
            "Invalid action expression",
            "Multiple action references in actions expression.",
        ),
    }
    None
}
