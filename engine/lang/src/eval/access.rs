//! Names, and the attributes, indexes and splats that follow a value.

use planproof_model::{Diagnostic, Span, Step, Type, Value};

use super::{ANYTHING, Evaluator, index};
use crate::syntax::Expr;
use crate::syntax::form::{Access, AccessKind, Form, Variable};
use crate::{Reference, Scope};

impl<'a> Evaluator<'a> {
    pub(super) fn variable(&mut self, variable: &Variable) -> Value {
        let steps = &variable.traversal.steps;
        let (mut value, remaining) = match self.bound_value(variable) {
            Some(value) => (value.clone(), steps.len()),
            None => self.referred_value(variable),
        };
        let taken = steps.len() - remaining;
        for (step, span) in steps[taken..].iter().zip(&variable.step_spans[taken..]) {
            value = self.step(&value, step, span);
        }
        value
    }

    pub(super) fn bound_value(&self, variable: &Variable) -> Option<&Value> {
        let name = &variable.traversal.root;
        let bound = self.bound.iter().rev().find(|(bound, _)| bound == name).map(|(_, value)| value);
        bound.or_else(|| self.rendering.as_ref()?.variables.get(name))
    }

    /// The value that the scope gives, and how many of the variable's steps are still to take.
    fn referred_value(&mut self, variable: &Variable) -> (Value, usize) {
        let (root, span) = (&variable.traversal.root, &variable.traversal.span);
        let (scope, reference) = match (self.scope, variable.reference()) {
            (None, _) => return (self.fail(span, "Variables not allowed", "Variables may not be used here."), 0),
            (_, None) => {
                return (self.fail(span, "Unknown variable", format!("There is no variable named {root:?}.")), 0);
            }
            (_, Some(Err(error))) => return (self.fail_for_good(error.clone(), span), 0),
            (Some(scope), Some(Ok(reference))) => (scope, reference),
        };
        if let [Step::Index(key), after @ ..] = &reference.rest[..]
            && let Some(instance) = instance(scope, reference, key)
        {
            return (instance, after.len());
        }
        (scope.resolve(reference).unwrap_or_else(|error| self.fail_for_good(error, span)), reference.rest.len())
    }

    /// The scope and the reference, if `expr` is a reference with no steps after its target.
    fn whole_target<'e>(&self, expr: &'e Expr) -> Option<(&'a dyn Scope, &'e Reference)> {
        let Form::Variable(variable) = expr.form() else { return None };
        if self.bound_value(variable).is_some() {
            return None;
        }
        let reference = variable.reference()?.as_ref().ok().filter(|reference| reference.rest.is_empty())?;
        Some((self.scope?, reference))
    }

    pub(super) fn access(&mut self, source: &Expr, steps: &[Access]) -> Value {
        let errors = self.errors.len();
        if let [Access { kind: AccessKind::Computed(key), span }, rest @ ..] = steps
            && let Some((scope, reference)) = self.whole_target(source)
        {
            let key = self.value(key);
            let element = instance(scope, reference, &key).unwrap_or_else(|| {
                let whole = self.value(source);
                self.index(&whole, &key, span)
            });
            return self.steps(element, rest, errors);
        }
        let value = self.value(source);
        self.steps(value, steps, errors)
    }

    /// Takes the steps into `value`, whose own errors begin at `errors`.
    fn steps(&mut self, mut value: Value, steps: &[Access], errors: usize) -> Value {
        for Access { kind, span } in steps {
            value = match kind {
                AccessKind::Static(step) => self.step(&value, step, span),
                AccessKind::Computed(key) => {
                    let key = self.value(key);
                    self.index(&value, &key, span)
                }
                AccessKind::Splat(_) if self.errors.len() > errors => ANYTHING,
                AccessKind::Splat(each) => {
                    let result = self.splat(&value.unmarked(), each, span);
                    self.within_limits(result, span).marked(value.marks())
                }
            };
        }
        value
    }

    fn step(&mut self, value: &Value, step: &Step, span: &Span) -> Value {
        match step {
            Step::Attr(name) => self.or_fail(index::attribute(value, name), span),
            Step::Index(key) => self.index(value, key, span),
        }
    }

    fn index(&mut self, value: &Value, key: &Value, span: &Span) -> Value {
        let is_opaque = value.is_unknown()
            && matches!(value.ty(), Type::Object(_))
            && key.ty().is_primitive()
            && !key.is_null()
            && !span.dialect().rules().indexes_unknown_objects;
        if is_opaque { ANYTHING.marked(value.marks()) } else { self.or_fail(index::index(value, key), span) }
    }

    fn or_fail(&mut self, outcome: Result<Value, Diagnostic>, span: &Span) -> Value {
        outcome.unwrap_or_else(|error| {
            self.keep_error(error, span);
            ANYTHING
        })
    }

    fn splat(&mut self, source: &Value, each: &[Access], span: &Span) -> Value {
        if let Some(items) = source.elements() {
            return self.splat_elements(source.ty(), items, each, span);
        }
        match source.ty() {
            Type::List(_) | Type::Set(_) | Type::Tuple(_) if source.is_null() => {
                let detail = "Splat expressions (with the * symbol) cannot be applied to null sequences.";
                self.fail(span, "Splat of null value", detail)
            }
            Type::List(_) | Type::Set(_) | Type::Tuple(_) => {
                let range = source.range();
                Value::unknown(self.splat_type(source.ty(), each)).refined(|refinement| {
                    refinement.not_null = true;
                    (refinement.min_length, refinement.max_length) = (range.min_length, range.max_length);
                })
            }
            _ if source.is_null() => Value::tuple([]),
            Type::Dynamic => ANYTHING,
            // Any other value counts as a tuple of itself, unless it turns out to be null.
            ty => {
                let result = self.splat_elements(&Type::tuple([ty.clone()]), std::slice::from_ref(source), each, span);
                if source.is_unknown() && !source.range().not_null { ANYTHING } else { result }
            }
        }
    }

    fn splat_elements(&mut self, source: &Type, items: &[Value], each: &[Access], span: &Span) -> Value {
        let errors = self.errors.len();
        let mut results = Vec::with_capacity(items.len());
        self.spend_on_elements(items.len() * each.len(), span);
        for item in items {
            if self.budget.is_exhausted() {
                return ANYTHING;
            }
            results.push(self.steps(item.clone(), each, self.errors.len()));
            self.cap_errors(errors);
        }
        if self.errors.len() > errors {
            // An inner splat has found its own type, and to ask again would double the work at each level.
            if matches!(source, Type::Tuple(_)) && each.iter().any(|it| matches!(it.kind, AccessKind::Splat(_))) {
                return Value::unknown(Value::tuple(results).ty().clone());
            }
            let kept = self.errors.len();
            let ty = self.splat_type(source, each);
            self.errors.truncate(kept);
            return Value::unknown(ty);
        }
        if matches!(source, Type::Tuple(_)) {
            return Value::tuple(results);
        }
        if results.is_empty() {
            return Value::list(self.splat_type(source, each).element().cloned().unwrap_or_default(), []);
        }
        let mut types = results.iter().map(Value::ty).filter(|ty| **ty != Type::Dynamic);
        let element = types.next().cloned().unwrap_or_default();
        if types.any(|ty| *ty != element) {
            let detail = "The second level of splat expression produced elements of different types, so it isn't \
                          possible to construct a valid list to represent the top-level result.\n\nConsider using a \
                          for expression instead, to produce a tuple-typed result which can therefore have \
                          non-homogenous element types.";
            return self.fail(span, "Invalid nested splat expressions", detail);
        }
        Value::list(element, results)
    }

    /// The type of a splat's result, found by taking the steps into unknown elements.
    fn splat_type(&mut self, source: &Type, each: &[Access]) -> Type {
        let errors = self.errors.len();
        let mut result_type = |element: &Type| {
            self.cap_errors(errors);
            self.steps(Value::unknown(element.clone()), each, self.errors.len()).ty().clone()
        };
        match source {
            Type::Tuple(elements) => Type::tuple(elements.iter().map(result_type)),
            _ => Type::list(result_type(source.element().unwrap_or(&Type::Dynamic))),
        }
    }
}

fn instance(scope: &dyn Scope, reference: &Reference, key: &Value) -> Option<Value> {
    let is_plain = key.marks().is_empty() && (key.as_number().is_some() || key.as_str().is_some());
    is_plain.then(|| scope.resolve_instance(reference, key))?
}
