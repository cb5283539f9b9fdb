//! `count`, `for_each` and `enabled`.

use std::sync::atomic::Ordering::Relaxed;

use planproof_lang::Expr;
use planproof_lang::config::Repetition;
use planproof_model::convert::convert;
use planproof_model::{Diagnostic, Kind, Span, Text, Type, Value};

use crate::MAX_INSTANCES;
use crate::context::{Walk, typed};
use crate::tasks::Outcome;
use crate::values::{ANYTHING, Expansion, FrameId, Phase, Site};

impl Walk<'_> {
    /// The instances of a block or call in one frame.
    pub(super) async fn expand(&self, frame: FrameId, repetition: &Repetition, span: &Span) -> Outcome<Expansion> {
        let may_be_unknown = self.phase() == Phase::Validate || self.client().deferral_allowed;
        let expansion = match repetition {
            Repetition::Single => Expansion::Single,
            Repetition::Count(expr) => {
                let seen =
                    |value: &Value| if self.store.rules().ephemeral_counts { value.unmarked() } else { value.clone() };
                self.judged(frame, expr, |value| count(&seen(value), may_be_unknown)).await?
            }
            Repetition::ForEach(expr) => self.judged(frame, expr, |value| for_each(value, may_be_unknown)).await?,
            Repetition::Enabled(expr) => self.judged(frame, expr, |value| enabled(value, may_be_unknown)).await?,
        };
        let total = self.instance_count.load(Relaxed).saturating_add(expansion.len());
        if total > MAX_INSTANCES {
            let detail = format!("A configuration may have {MAX_INSTANCES} resource and module instances in all.");
            return Err(self.fail(Diagnostic::error("Too many instances", detail).at(span)));
        }
        self.instance_count.store(total, Relaxed);
        Ok(expansion)
    }

    async fn judged(
        &self,
        frame: FrameId,
        expr: &Expr,
        judge: impl Fn(&Value) -> Result<Expansion, Diagnostic>,
    ) -> Outcome<Expansion> {
        let value = self.value(&Site::of(frame), expr).await?;
        self.take(judge(&value).map_err(|error| error.at(expr.span())))
    }
}

/// A site that stands for any instance.
pub(super) fn any_instance(frame: FrameId, repetition: &Repetition) -> Site {
    let key = if matches!(repetition, Repetition::Count(_)) { Type::Number } else { Type::String };
    Site { frame, key: Some(Value::unknown(key)), each_value: Some(ANYTHING), own: None }
}

fn count(value: &Value, may_be_unknown: bool) -> Result<Expansion, Diagnostic> {
    let refuse = |detail: &str| Err(Diagnostic::error("Invalid count argument", detail));
    let value = typed(value, &Type::Number)?;
    if value.marks().is_ephemeral() {
        return refuse(
            "The given \"count\" is derived from an ephemeral value, which means that Terraform cannot persist it \
             between plan/apply rounds. Use only non-ephemeral values to specify the number of resource instances.",
        );
    }
    match (value.kind(), value.as_i64().map(usize::try_from)) {
        (Kind::Unknown, _) if may_be_unknown => Ok(Expansion::Unknown),
        (Kind::Unknown, _) => refuse(
            "The \"count\" value depends on resource attributes that cannot be determined until apply, so Terraform \
             cannot predict how many instances will be created. To work around this, use the -target argument to \
             first apply only the resources that the count depends on.",
        ),
        (Kind::Null, _) => refuse("The given \"count\" argument value is null. An integer is required."),
        (_, Some(Ok(count))) => Ok(Expansion::Count(count)),
        (_, Some(Err(_))) => {
            refuse("The given \"count\" argument value is unsuitable: must be greater than or equal to zero.")
        }
        (_, None) => refuse(
            "The given \"count\" argument value is unsuitable: value must be a whole number, \
                             between -9223372036854775808 and 9223372036854775807.",
        ),
    }
}

fn enabled(value: &Value, may_be_unknown: bool) -> Result<Expansion, Diagnostic> {
    let unsuitable =
        |why: &dyn std::fmt::Display| format!("The given \"enabled\" argument value is unsuitable: {why}.");
    let detail = match convert(value, &Type::Bool).map(|truth| truth.as_bool()) {
        _ if value.marks().is_sensitive() => {
            "Sensitive values, or values derived from sensitive values, cannot be used in \
            \"enabled\" arguments. If used, the sensitive value would be exposed by whether an instance is present."
                .into()
        }
        _ if value.marks().is_ephemeral() => unsuitable(&"the given value is ephemeral"),
        _ if value.is_null() => unsuitable(&"the given value is null"),
        Ok(Some(true)) => return Ok(Expansion::Single),
        Ok(Some(false)) => return Ok(Expansion::Count(0)),
        Ok(None) if may_be_unknown => return Ok(Expansion::Unknown),
        Ok(None) => "The given \"enabled\" argument value is derived from a value that won't be known until the apply \
            phase, so OpenTofu cannot determine whether an instance of this object is declared or not."
            .into(),
        Err(why) => unsuitable(&why),
    };
    Err(Diagnostic::error("Invalid enabled argument", detail))
}

fn for_each(value: &Value, may_be_unknown: bool) -> Result<Expansion, Diagnostic> {
    let refuse = |detail: &str| Err(Diagnostic::error("Invalid for_each argument", detail));
    let unsuitable = |why: &str| format!("The given \"for_each\" argument value is unsuitable: {why}");
    let is_set = matches!(value.ty(), Type::Set(_));
    let is_unknown = value.is_unknown() || (is_set && !value.is_wholly_known());
    if is_unknown && !may_be_unknown {
        let (kind, holds, better) = match is_set {
            true => (
                "set",
                "values",
                "use a map value where the keys are defined statically in your configuration and where only the values \
                 contain apply-time results",
            ),
            false => (
                "map",
                "keys",
                "define the map keys statically in your configuration and place apply-time results only in the map values",
            ),
        };
        return refuse(&format!(
            "The \"for_each\" {kind} includes {holds} derived from resource attributes that cannot be determined \
             until apply, and so Terraform cannot determine the full set of keys that will identify the instances \
             of this resource.\n\nWhen working with unknown values in for_each, it's better to \
             {better}.\n\nAlternatively, you could use the -target planning option to first apply only the \
             resources that the for_each value depends on, and then apply a second time to fully converge."
        ));
    }
    if value.marks().is_sensitive() {
        return refuse(
            "Sensitive values, or values derived from sensitive values, cannot be used as for_each arguments. If used, \
             the sensitive value could be exposed as a resource instance key.",
        );
    }
    if value.marks().is_ephemeral() {
        return refuse(EPHEMERAL_FOR_EACH);
    }
    if value.is_null() {
        return refuse(&unsuitable(
            "the given \"for_each\" argument value is null. A map, or set of strings is allowed.",
        ));
    }
    if !matches!(value.ty(), Type::Dynamic | Type::Map(_) | Type::Set(_) | Type::Object(_)) {
        return refuse(&unsuitable(&format!(
            "the \"for_each\" argument must be a map, or set of strings, and you have provided a value of type {}.",
            value.ty()
        )));
    }
    if is_unknown {
        return Ok(Expansion::Unknown);
    }
    let Some(elements) = value.elements() else { return Ok(Expansion::ForEach(value.clone())) };
    let entry = |element: &Value| -> Result<(Text, Value), Diagnostic> {
        let why = match (element.kind(), element.ty()) {
            (Kind::String(key), _) => return Ok((key.clone(), element.clone())),
            (_, Type::String) => "\"for_each\" sets must not contain null values.".to_owned(),
            (_, other) => format!(
                "\"for_each\" supports maps and sets of strings, but you have provided a set containing type {other}."
            ),
        };
        Err(Diagnostic::error("Invalid for_each set argument", unsuitable(&why)))
    };
    Ok(Expansion::ForEach(Value::object(elements.iter().map(entry).collect::<Result<Vec<_>, _>>()?)))
}

pub(super) const EPHEMERAL_FOR_EACH: &str = "The given \"for_each\" value is derived from an ephemeral value, which \
    means that Terraform cannot persist it between plan/apply rounds. Use only non-ephemeral values to specify a \
    resource's instance keys.";
