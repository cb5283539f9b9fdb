//! Runs the plan modifiers: an attribute's own first, then those inside it.

use std::collections::HashMap;

use planproof_model::schema::Nesting;
use planproof_model::{Path, Step, Type, Value};

use super::draft::{finish, loosen};
use crate::validate::addressable;
use crate::{Attribute, AttributePlan, Context, ResourcePlan, Result, Schema};

/// The modified draft, and the attributes that ask for a new object.
pub(super) fn modify(
    schema: &Schema,
    plan: &ResourcePlan,
    draft: &Value,
    cx: &mut Context,
) -> Result<(Value, Vec<Path>)> {
    let mut walk = Walk { plan, cx, path: Path::root(), requires_replace: Vec::new() };
    let sides = Sides { config: plan.config.0.clone(), prior: plan.prior.0.clone(), is_new: plan.is_create() };
    Ok((walk.object(schema, draft, &sides)?, walk.requires_replace))
}

struct Walk<'a> {
    plan: &'a ResourcePlan,
    cx: &'a mut Context,
    path: Path,
    requires_replace: Vec<Path>,
}

/// The configured and the prior value that go with a part of the plan.
struct Sides {
    config: Value,
    prior: Value,
    is_new: bool,
}

impl Sides {
    /// The two sides further in.
    fn part(&self, ty: &Type, find: impl Fn(&Value) -> Option<&Value>) -> Self {
        let part = |whole: &Value| match find(whole) {
            Some(part) => part.clone(),
            None if whole.is_unknown() => Value::unknown(ty.clone()),
            None => Value::null(ty.clone()),
        };
        Self { config: part(&self.config), prior: part(&self.prior), is_new: self.is_new }
    }
}

impl Walk<'_> {
    fn object(&mut self, schema: &Schema, draft: &Value, sides: &Sides) -> Result<Value> {
        schema.try_update(draft, Attribute::has_modifiers, |slot, attribute, value| {
            let sides = sides.part(&attribute.shape.ty, |object| slot.of(object));
            self.at(slot.name.into(), |walk| walk.attribute(attribute, value, &sides))
        })
    }

    fn attribute(&mut self, attribute: &Attribute, draft: &Value, sides: &Sides) -> Result<Value> {
        let draft =
            if attribute.has_modifiers() { self.own_modifiers(attribute, draft, sides)? } else { draft.clone() };
        match attribute.nested().filter(|(_, schema)| schema.any(Attribute::has_modifiers)) {
            Some((Nesting::Single, schema)) => self.object(schema, &draft, sides),
            Some((nesting, schema)) => self.elements(attribute, nesting, schema, &draft, sides),
            None => Ok(draft),
        }
    }

    fn own_modifiers(&mut self, attribute: &Attribute, draft: &Value, sides: &Sides) -> Result<Value> {
        let before = finish(&attribute.shape, draft);
        let mut plan = AttributePlan {
            attribute,
            path: &self.path,
            resource: self.plan,
            config: &sides.config,
            prior: &sides.prior,
            planned: before.clone(),
            is_new: sides.is_new,
            requires_replace: false,
            cx: self.cx,
        };
        for modifier in &attribute.modifiers {
            modifier.modify(&mut plan).map_err(|error| error.at(addressable(&self.path)))?;
        }
        if plan.requires_replace {
            self.requires_replace.push(addressable(&self.path));
        }
        Ok(if plan.planned == before { draft.clone() } else { plan.planned })
    }

    fn elements(
        &mut self,
        attribute: &Attribute,
        nesting: Nesting,
        schema: &Schema,
        draft: &Value,
        sides: &Sides,
    ) -> Result<Value> {
        let ty = attribute.shape.ty.element().unwrap_or(&Type::Dynamic);
        let key = attribute.pair_by.as_deref();
        let by_key = |all: &Value| -> HashMap<Value, Value> {
            let objects = all.elements().into_iter().flatten().rev();
            objects.filter_map(|object| Some((object.get(key?)?.clone(), object.clone()))).collect()
        };
        let (priors, configs) = (by_key(&sides.prior), by_key(&sides.config));
        loosen(draft).try_map_children(|step, object| {
            // Sets are paired by position, as in the Framework.
            let mut sides = sides.part(ty, |all| match step.name() {
                Some(key) => all.get(key),
                None => all.elements()?.get(step.position()?),
            });
            if let Some(key) = key.and_then(|key| object.get(key)) {
                sides.is_new = !priors.contains_key(key);
                sides.prior = priors.get(key).cloned().unwrap_or_else(|| Value::null(ty.clone()));
                if let Some(config) = configs.get(key).filter(|_| nesting == Nesting::Set) {
                    sides.config = config.clone();
                }
            }
            let step = match step {
                _ if nesting == Nesting::Set => Step::Index(object.clone()),
                Step::Attr(key) => Step::Index(key.into()),
                position => position,
            };
            self.at(step, |walk| walk.object(schema, object, &sides))
        })
    }

    fn at(&mut self, step: Step, visit: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Value> {
        self.path.push(step);
        let result = visit(self);
        self.path.pop();
        result
    }
}
