//! `condition ? yes : no`.

use std::cmp::Ordering;

use planproof_model::convert::{convert, convert_unified, unify};
use planproof_model::{Bound, Diagnostic, GoQuoted, Span, Type, Value};

use super::Evaluator;
use crate::syntax::Expr;

const INCONSISTENT: &str = "Inconsistent conditional result types";

impl Evaluator<'_> {
    /// Both results are evaluated, because the type and the marks come from both.
    pub(super) fn conditional(&mut self, condition: &Expr, yes: &Expr, no: &Expr) -> Value {
        let before = self.branches.len();
        let (first, between) = (self.attempt(yes), self.branches.len());
        let outcomes = [first, self.attempt(no)];
        let inner = [between..self.branches.len(), before..between];
        if outcomes[0].0.ty() != outcomes[1].0.ty() && outcomes.iter().all(|(value, _)| *value.ty() != Type::Dynamic) {
            outcomes.iter().for_each(|(value, _)| self.spend_on_reading(value, condition.span()));
        }
        let Some(ty) = result_type(&outcomes[0].0, &outcomes[1].0) else {
            let span = Span::new(yes.span().file(), yes.span().range().start..no.span().range().end);
            let reason = mismatch(outcomes[0].0.ty(), outcomes[1].0.ty());
            let detail = format!("The true and false result expressions must have consistent types. {reason}.");
            return self.fail(&span, INCONSISTENT, detail);
        };
        let choice = self.value(condition);
        if self.branch_observer().is_some() {
            let taken = convert(&choice, &Type::Bool).ok().and_then(|choice| choice.as_bool());
            // What was decided in a result that is dropped counts for nothing.
            self.branches.drain(taken.map_or(before..inner[0].end, |taken| inner[usize::from(!taken)].clone()));
            self.branches.extend(taken.map(|taken| (condition.span().clone(), taken)));
        }
        self.choose(&choice, condition.span(), [yes, no], outcomes, ty)
    }

    fn choose(
        &mut self,
        choice: &Value,
        span: &Span,
        exprs: [&Expr; 2],
        [yes, no]: [(Value, Vec<Diagnostic>); 2],
        ty: Type,
    ) -> Value {
        let marks = choice.marks() | yes.0.marks() | no.0.marks();
        if choice.is_unknown() {
            return either(&yes.0, &no.0, ty).marked(marks);
        }
        let Some(choice) = convert(choice, &Type::Bool).ok().and_then(|choice| choice.as_bool()) else {
            if choice.is_null() {
                self.fail(
                    span,
                    "Null condition",
                    "The condition value is null. Conditions must either be true or false.",
                );
            } else {
                self.fail(span, "Incorrect condition type", "The condition expression must be of type bool.");
            }
            return Value::unknown(ty);
        };
        let ((value, errors), (other, _), expr) = if choice { (yes, no, exprs[0]) } else { (no, yes, exprs[1]) };
        self.errors.extend(errors);
        let converted = convert_unified(&value, other.ty(), &ty).unwrap_or_else(|error| {
            self.fail(expr.span(), INCONSISTENT, format!("The {choice} result value has the wrong type: {error}."));
            Value::unknown(ty)
        });
        converted.marked(marks)
    }
}

fn result_type(yes: &Value, no: &Value) -> Option<Type> {
    match (yes.ty(), no.ty()) {
        (_, other) if *yes == Value::default() => Some(other.clone()),
        (other, _) if *no == Value::default() => Some(other.clone()),
        (Type::Dynamic, _) | (_, Type::Dynamic) => Some(Type::Dynamic),
        (yes, no) => unify(&[yes.clone(), no.clone()]),
    }
}

/// A value that may turn out as either of two, with all that they have in common.
fn either(yes: &Value, no: &Value, ty: Type) -> Value {
    if yes.is_null() && no.is_null() {
        return Value::null(ty);
    }
    let same_type = yes.ty() == no.ty();
    let (yes, no) = (yes.range(), no.range());
    Value::unknown(ty).refined(|refinement| {
        refinement.not_null = yes.not_null && no.not_null;
        if same_type {
            refinement.lower = outer(yes.lower, no.lower, Ordering::Less);
            refinement.upper = outer(yes.upper, no.upper, Ordering::Greater);
            refinement.min_length = yes.min_length.min(no.min_length);
            refinement.max_length = yes.max_length.zip(no.max_length).map(|(yes, no)| yes.max(no));
        }
    })
}

/// The bound that lies further in the given direction.
fn outer(first: Option<Bound>, second: Option<Bound>, outwards: Ordering) -> Option<Bound> {
    let (first, second) = first.zip(second)?;
    let order = first.number.cmp(&second.number);
    Some(if order == outwards || (order.is_eq() && first.inclusive) { first } else { second })
}

/// Where two types differ.
fn mismatch(yes: &Type, no: &Type) -> String {
    structural_mismatch(yes, no).unwrap_or_else(|| {
        if yes.to_string() == no.to_string() {
            "At least one deeply-nested attribute or element is not compatible across both the 'true' and the 'false' \
             value"
                .to_owned()
        } else {
            format!("The 'true' value is {yes}, but the 'false' value is {no}")
        }
    })
}

fn structural_mismatch(yes: &Type, no: &Type) -> Option<String> {
    let absent = |name: &str, has: bool| {
        format!(
            "The '{has}' value includes object attribute {}, which is absent in the '{}' value",
            GoQuoted(name),
            !has
        )
    };
    let elements = |noun: &str, yes: &Type, no: &Type| {
        matches!((yes, no), (Type::Object(_), Type::Object(_)) | (Type::Tuple(_), Type::Tuple(_)))
            .then(|| format!("Mismatched {noun} element types: {}", mismatch(yes, no)))
    };
    match (yes, no) {
        (Type::Object(yes), Type::Object(no)) => {
            let differs = yes.attributes().iter().find(|(name, ty)| no.get(name) != Some(ty));
            match differs.map(|(name, ty)| (name, ty, no.get(name))) {
                Some((name, _, None)) => Some(absent(name, true)),
                Some((name, yes, Some(no))) => {
                    Some(format!("Type mismatch for object attribute {}: {}", GoQuoted(name), mismatch(yes, no)))
                }
                None => {
                    no.attributes().iter().find(|(name, _)| yes.get(name).is_none()).map(|only| absent(&only.0, false))
                }
            }
        }
        (Type::Tuple(yes), Type::Tuple(no)) if yes.len() != no.len() => {
            Some(format!("The 'true' tuple has length {}, but the 'false' tuple has length {}", yes.len(), no.len()))
        }
        (Type::Tuple(yes), Type::Tuple(no)) => {
            let position = yes.iter().zip(no.iter()).position(|(yes, no)| yes != no)?;
            Some(format!("Type mismatch for tuple element {position}: {}", mismatch(&yes[position], &no[position])))
        }
        (Type::List(yes), Type::List(no)) => elements("list", yes, no),
        (Type::Set(yes), Type::Set(no)) => elements("set", yes, no),
        (Type::Map(yes), Type::Map(no)) => elements("map", yes, no),
        _ => None,
    }
}
