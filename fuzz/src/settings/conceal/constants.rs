//! The values that surrounding HCL has before anything is applied.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::SystemTime;

use planproof_lang::files::{Files, Memory};
use planproof_lang::syntax::{Attribute, Body};
use planproof_lang::{Expr, Host, Reference, Scope, Target, evaluate};
use planproof_model::{Diagnostic, Type, Value};

/// The value of an expression that needs no more than the locals and the variables' defaults in `body`.
pub(super) fn value_of(expr: &Expr, body: &Body) -> Option<Value> {
    let scope = Constants { body, files: Memory::default(), known: RefCell::default() };
    evaluate(expr, &scope).ok().filter(Value::is_wholly_known)
}

pub(super) fn argument<'a>(body: &'a Body, name: &str) -> Option<&'a Expr> {
    body.attributes.iter().find(|attribute| attribute.name == name).map(|attribute| &attribute.expr)
}

pub(super) fn local<'a>(body: &'a Body, name: &str) -> Option<&'a Expr> {
    body.blocks.iter().filter(|block| block.type_name == "locals").find_map(|block| argument(&block.body, name))
}

/// A variable's block, and the default in it.
pub(super) fn default_of<'a>(body: &'a Body, name: &str) -> Option<(&'a Body, &'a Attribute)> {
    let mut variables = body.blocks.iter().filter(|block| block.type_name == "variable");
    let variable = &variables.find(|block| block.labels.first().is_some_and(|label| label.text == name))?.body;
    Some((variable, variable.attributes.iter().find(|attribute| attribute.name == "default")?))
}

struct Constants<'a> {
    body: &'a Body,
    files: Memory,
    /// One that is being worked out is unknown, which ends a cycle.
    known: RefCell<HashMap<Target, Value>>,
}

impl Scope for Constants<'_> {
    fn resolve(&self, Reference { target, .. }: &Reference) -> Result<Value, Diagnostic> {
        if let Some(known) = self.known.borrow().get(target) {
            return Ok(known.clone());
        }
        let unknown = Value::unknown(Type::Dynamic);
        self.known.borrow_mut().insert(target.clone(), unknown.clone());
        let expr = match target {
            Target::Local(name) => local(self.body, name),
            Target::Variable(name) => default_of(self.body, name).map(|(_, default)| &default.expr),
            _ => None,
        };
        let value = expr.and_then(|expr| evaluate(expr, self).ok()).unwrap_or(unknown);
        self.known.borrow_mut().insert(target.clone(), value.clone());
        Ok(value)
    }

    fn host(&self) -> &dyn Host {
        self
    }
}

impl Host for Constants<'_> {
    fn files(&self) -> &dyn Files {
        &self.files
    }

    fn is_applying(&self) -> bool {
        false
    }

    fn now(&self) -> SystemTime {
        SystemTime::now()
    }

    fn plan_time(&self) -> Option<SystemTime> {
        None
    }

    /// Nothing is random before an apply.
    fn fill_random(&self, _: &mut [u8]) {}
}
