//! Warns of attributes that are written for a variable whose type has no place for them.

use planproof_model::{Diagnostics, Type};

use crate::structure::Report;
use crate::suggest::did_you_mean;
use crate::syntax::form::Form;
use crate::{Expr, TypeConstraint, evaluate_constant};

pub(super) fn warn(variable: &str, ty: Option<&TypeConstraint>, value: &Expr, diagnostics: &mut Diagnostics) {
    if let Some(constraint) = ty.filter(|_| value.span().dialect().rules().warns_of_dropped_attributes) {
        look(variable, &constraint.ty, value, diagnostics);
    }
}

fn look(variable: &str, ty: &Type, value: &Expr, diagnostics: &mut Diagnostics) {
    let mut inside = |ty: &Type, value: &Expr| look(variable, ty, value, diagnostics);
    match (ty, value.form()) {
        (Type::Map(ty), Form::Object { items, .. }) => items.iter().for_each(|(_, item)| inside(ty, item)),
        (Type::List(ty) | Type::Set(ty), Form::Tuple(items)) => items.iter().for_each(|item| inside(ty, item)),
        (Type::Tuple(types), Form::Tuple(items)) => types.iter().zip(items).for_each(|(ty, item)| inside(ty, item)),
        (Type::Map(ty) | Type::List(ty) | Type::Set(ty), Form::For(for_)) => inside(ty, &for_.value),
        (Type::Object(object), Form::Object { items, .. }) => {
            for (key, item) in items {
                let name = evaluate_constant(key).unwrap_or_default();
                let Some(name) = name.as_str() else { continue };
                if let Some(ty) = object.get(name) {
                    look(variable, ty, item, diagnostics);
                    continue;
                }
                let hint = did_you_mean(name, object.attributes().iter().map(|(name, _)| name.as_str()));
                let detail = format!("The type of the variable {variable:?} has no attribute {name:?} here.{hint}");
                diagnostics.warning(key.span(), "Object attribute is ignored", detail);
            }
        }
        _ => {}
    }
}
