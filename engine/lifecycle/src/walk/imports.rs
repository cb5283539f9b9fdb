//! Evaluates `import` blocks to the instances that they name.

use planproof_lang::Expr;
use planproof_lang::config::{Import, ImportBy, Repetition};
use planproof_model::address::{AbsInstance, Key};
use planproof_model::schema::Identity;
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostic, Step, Type, Value};

use super::expansion::EPHEMERAL_FOR_EACH;
use crate::context::{Walk, no_configuration, typed};
use crate::graph::Block;
use crate::tasks::Outcome;
use crate::values::{Phase, Site};

impl Walk<'_> {
    /// The id or identity for each instance that is yet to be imported.
    pub(super) async fn imports(&self, block: &Block) -> Outcome<SortedMap<AbsInstance, Value>> {
        if let Some((address, id)) = self.brief.import {
            return Ok((address.config() == block.address).then(|| (address.clone(), id.into())).into_iter().collect());
        }
        let mut imports = SortedMap::new();
        if self.phase() == Phase::Validate || (self.phase() == Phase::Plan && !self.plans_nothing()) {
            for import in &block.imports {
                Box::pin(self.import_block(block, import, &mut imports)).await?;
            }
        }
        Ok(imports)
    }

    async fn import_block(
        &self,
        block: &Block,
        import: &Import,
        imports: &mut SortedMap<AbsInstance, Value>,
    ) -> Outcome {
        let may_be_unknown = self.phase() == Phase::Validate || self.client().deferral_allowed;
        let sites = match &import.for_each {
            None => vec![Site::default()],
            Some(expr) => {
                let collection = self.value(&Site::default(), expr).await?;
                self.take(iterations(&collection, may_be_unknown).map_err(|error| error.at(expr.span())))?
            }
        };
        for site in sites {
            let address = self.with_scope(&site, |scope| import.to.instance(scope)).await?;
            if block.body.is_some() {
                self.take(check_key(&address.key, &block.repetition).map_err(|error| error.at(&import.to.span)))?;
            }
            let (ImportBy::Id(expr) | ImportBy::Identity(expr)) = &import.by;
            let target = self.value(&site, expr).await?;
            if self.store.rules().strict_imports && !target.marks().is_empty() {
                let detail = "The import ID cannot be sensitive or ephemeral.";
                return Err(self.fail(Diagnostic::error("Invalid import id argument", detail).at(expr.span())));
            }
            let target = self.unmark(&target);
            if target.as_str() == Some("") && block.body.is_some() && !self.store.rules().refuses_empty_imports {
                continue;
            }
            let target = self.take(check_target(&target, import, block, may_be_unknown, expr))?;
            let is_stored = self.store.state.lock().instances.contains_key(&address);
            if block.body.is_none() && self.phase() == Phase::Plan {
                self.take(check_generation(block, import, self.options.generate_config, is_stored))?;
            }
            if !is_stored {
                imports.insert(address, target);
            }
        }
        Ok(())
    }
}

fn check_generation(block: &Block, import: &Import, is_requested: bool, is_stored: bool) -> Result<(), Diagnostic> {
    let address = &block.address;
    let detail = if !address.module.is_empty() {
        format!(
            "Resource {address} not found. Only resources within the root module are eligible for config generation."
        )
    } else if import.to.is_keyed() || import.for_each.is_some() {
        "The given import block is not compatible with config generation. The -generate-config-out option cannot be \
         used with import blocks which use for_each, or resources which use for_each or count."
            .to_owned()
    } else if is_requested {
        return Ok(());
    } else if is_stored {
        let note = format!("{address} is in the state and has an import block, but no resource block");
        return Err(no_configuration(address).at(&import.to.span).with_note(note));
    } else {
        format!(
            "The configuration for the given import target {address} does not exist. If you wish to automatically \
             generate config for this resource, use the -generate-config-out option within terraform plan. \
             Otherwise, make sure the target resource exists within your configuration. For example:\n\n  terraform \
             plan -generate-config-out=generated.tf"
        )
    };
    Err(Diagnostic::error("Configuration for import target does not exist", detail).at(&import.to.span))
}

fn iterations(collection: &Value, may_be_unknown: bool) -> Result<Vec<Site>, Diagnostic> {
    let refuse = |detail: &str| Err(Diagnostic::error("Invalid for_each argument", detail));
    if !collection.is_wholly_known() {
        let detail = "The \"for_each\" expression includes values derived from other resource attributes that cannot \
                      be determined until apply, and so Terraform cannot determine the full set of values that might \
                      be used to import this resource.";
        return if may_be_unknown { Ok(Vec::new()) } else { refuse(detail) };
    }
    if collection.marks().is_ephemeral() {
        return refuse(EPHEMERAL_FOR_EACH);
    }
    if collection.ty().is_primitive() && !collection.is_null() {
        return refuse("The \"for_each\" expression must be a collection.");
    }
    let site = |(step, value): (Step, &Value)| {
        let key = match step {
            Step::Attr(name) => name.into(),
            Step::Index(key) => key,
        };
        Site { key: Some(key), each_value: Some(value.clone().marked(collection.marks())), ..Site::default() }
    };
    Ok(collection.children().map(site).collect())
}

fn check_key(key: &Key, repetition: &Repetition) -> Result<(), Diagnostic> {
    let detail = match (key, repetition) {
        (Key::None, Repetition::Single | Repetition::Enabled(_))
        | (Key::Index(_), Repetition::Count(_))
        | (Key::Name(_), Repetition::ForEach(_)) => {
            return Ok(());
        }
        (Key::Name(_), _) => "The target resource does not use for_each.",
        (Key::Index(_), _) => "The target resource does not use count.",
        (_, Repetition::Count(_)) => "The target resource is using count.",
        _ => "The target resource is using for_each.",
    };
    Err(Diagnostic::error("Invalid import 'to' expression", detail))
}

fn check_target(
    given: &Value,
    import: &Import,
    block: &Block,
    may_be_unknown: bool,
    expr: &Expr,
) -> Result<Value, Diagnostic> {
    let (argument, ty) = match (&import.by, &block.schema.identity) {
        (ImportBy::Id(_), _) => ("id", Some(Type::String)),
        (ImportBy::Identity(_), identity) => ("identity", identity.as_ref().map(identity_constraint)),
    };
    let refuse =
        |detail: String| Diagnostic::error(format!("Invalid import {argument} argument"), detail).at(expr.span());
    let ty = ty.ok_or_else(|| refuse("The resource type has no identity to import it by.".into()))?;
    let target = typed(given, &ty).map_err(|error| error.at(expr.span()))?;
    if target.is_null() {
        return Err(refuse(format!("The import {} cannot be null.", if argument == "id" { "ID" } else { argument })));
    }
    if target.as_str() == Some("") {
        return Err(refuse(
            "The import ID value evaluates to an empty string, please provide a non-empty value.".into(),
        ));
    }
    if !may_be_unknown && !target.is_wholly_known() {
        return Err(refuse(format!(
            "The import block \"{argument}\" argument depends on resource attributes that cannot be determined until \
             apply, so Terraform cannot plan to import this resource."
        )));
    }
    Ok(target)
}

fn identity_constraint(identity: &Identity) -> Type {
    let attributes = || identity.block.attributes();
    let optional = attributes().filter(|(_, attribute)| !attribute.required).map(|(name, _)| name.clone()).collect();
    Type::object_with_optional(attributes().map(|(name, attribute)| (name.clone(), attribute.ty.clone())), optional)
}
