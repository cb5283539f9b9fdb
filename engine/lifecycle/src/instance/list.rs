//! Runs one instance of a `list` block.

use std::ops::ControlFlow;

use planproof_lang::Expr;
use planproof_model::provider::{ListRequest, ListResult};
use planproof_model::{Diagnostic, Type, Value};

use super::Subject;
use crate::context::typed;
use crate::graph::NodeId;
use crate::tasks::Outcome;
use crate::values::Phase;

const DEFAULT_LIMIT: i64 = 100;

impl Subject<'_> {
    pub async fn list(&self, node: NodeId) -> Outcome {
        self.refuse_self_reference()?;
        let config = self.config().await?;
        if !config.is_wholly_known() {
            return Err(self.fail("config is not known", "A list block cannot use values that only an apply can tell."));
        }
        let (include_resource, limit) = self.validate_list(&config).await?;
        let limit = limit.as_i64().unwrap_or(DEFAULT_LIMIT).unsigned_abs();
        let include_resource = include_resource.as_bool() == Some(true) || self.walk.options.generate_config;
        let type_name = &self.address.resource.type_name;
        let request = ListRequest::default().type_name(type_name.clone()).config(config.unmarked_deep());

        self.walk.report.borrow_mut().listed.push((self.address.clone(), config.clone()));
        let mut results: Vec<ListResult> = Vec::new();
        let mut take = |result: ListResult| {
            results.extend(Some(result).filter(|_| (results.len() as u64) < limit));
            if (results.len() as u64) < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        if limit > 0 {
            self.hear(self.provider.list(request.include_resource(include_resource).limit(limit), &mut take).await)?;
        }

        let managed = self.connection.schema.resources.get(type_name).cloned().unwrap_or_default();
        let (mut data, mut found) = (Vec::new(), Vec::new());
        for mut result in results {
            if result.identity.is_null() {
                let fault = format_args!("listed {:?} for {} without an identity", result.display_name, self.address);
                return Err(self.blame("Incomplete list result", fault));
            }
            result.resource = match include_resource {
                true => managed.block.mark_sensitive(&managed.block.without_write_only(&result.resource)),
                false => Value::null(managed.block.ty().clone()),
            };
            data.push(Value::object([
                ("display_name", result.display_name.as_str().into()),
                ("identity", result.identity.clone()),
                ("state", result.resource.clone()),
            ]));
            let generated = match self.walk.options.generate_config {
                true => Some(Box::pin(self.generate_import(&result, found.len())).await?),
                false => None,
            };
            found.push((result, generated));
        }
        let report = &mut *self.walk.report.borrow_mut();
        for (result, generated) in found {
            report.found.push((self.address.clone(), result));
            report.generated.extend(generated);
        }
        self.publish(node, Some(Value::object([("config", config), ("data", Value::tuple(data))])));
        Ok(())
    }

    /// Gives `include_resource` and `limit`.
    pub async fn validate_list(&self, config: &Value) -> Outcome<(Value, Value)> {
        let block = self.block;
        let limit = self.list_argument("limit", block.and_then(|it| it.limit.as_ref()), DEFAULT_LIMIT.into()).await?;
        let include =
            self.list_argument("include_resource", block.and_then(|it| it.include_resource.as_ref()), false.into());
        let include = include.await?;
        let request = self.validate_request(config).include_resource(include.clone()).limit(limit.clone());
        self.hear(self.provider.validate(request).await)?;
        Ok((include, limit))
    }

    async fn list_argument(&self, name: &str, expr: Option<&Expr>, default: Value) -> Outcome<Value> {
        let Some(expr) = expr else { return Ok(default) };
        let refuse = |why: &dyn std::fmt::Display| {
            let detail = format!("The given \"{name}\" argument value is unsuitable: {why}.");
            self.walk.fail(Diagnostic::error(format!("Invalid {name:?} argument"), detail).at(expr.span()))
        };
        let given = self.walk.value(&self.site, expr).await?.unmarked_deep();
        match self.walk.take(typed(&given, default.ty()).map_err(|error| error.at(expr.span())))? {
            value if value.is_null() => {
                let required = if name == "limit" { "A number" } else { "A boolean" };
                let detail = format!("The given {name:?} argument value is null. {required} is required.");
                Err(self.walk.fail(Diagnostic::error(format!("Invalid {name:?} argument"), detail).at(expr.span())))
            }
            value if value.is_unknown() && self.walk.phase() == Phase::Validate => Ok(value),
            value if value.is_unknown() => Err(refuse(&"it cannot be determined until apply")),
            value if value.as_i64().is_some_and(|limit| limit < 0) => {
                let detail = "The given \"limit\" argument value is unsuitable: must be greater than or equal to zero.";
                Err(self.walk.fail(Diagnostic::error("Invalid limit argument", detail).at(expr.span())))
            }
            value if *value.ty() == Type::Number && value.as_i64().is_none() => {
                Err(refuse(&"it is not a whole number"))
            }
            value => Ok(value),
        }
    }
}
