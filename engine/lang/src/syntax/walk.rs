//! Finds what an expression uses: the names that it does not bind itself.

use planproof_model::{Diagnostics, Span, Text};

use super::form::{Call, Form, Variable};
use super::{Expr, Traversal};
use crate::Reference;

impl Expr {
    /// Everything that the expression refers to, in source order, whether or not evaluation would get there.
    pub fn references(&self) -> Result<Vec<Reference>, Diagnostics> {
        self.references_excluding(&[])
    }

    /// Like [`references`](Self::references), where the given names are bound by something else.
    pub fn references_excluding(&self, bound: &[&str]) -> Result<Vec<Reference>, Diagnostics> {
        let (mut references, mut errors) = (Vec::new(), Diagnostics::new());
        self.each_free_variable(bound, |variable| match variable.reference() {
            Some(Ok(reference)) => references.push(reference.clone()),
            Some(Err(error)) => errors.push(error.clone()),
            None => {}
        });
        if errors.is_empty() { Ok(references) } else { Err(errors) }
    }

    /// The traversals whose first name the expression does not bind itself, in source order.
    pub fn traversals(&self) -> Vec<&Traversal> {
        let mut traversals = Vec::new();
        self.each_free_variable(&[], |variable| traversals.push(&variable.traversal));
        traversals
    }

    /// The condition of each conditional in it, but for those that are constant.
    pub(crate) fn branches(&self) -> Vec<Span> {
        let mut conditions = Vec::new();
        self.walk(&mut Vec::new(), &mut |form, _| {
            if let Form::Conditional(condition, ..) = form {
                conditions.extend(condition.constant().is_none().then(|| condition.span().clone()));
            }
        });
        conditions
    }

    /// Each call in it, whether or not evaluation would get there.
    pub(crate) fn each_call<'a>(&'a self, mut visit: impl FnMut(&'a Call)) {
        self.walk(&mut Vec::new(), &mut |form, _| {
            if let Form::Call(call) = form {
                visit(call);
            }
        });
    }

    pub(crate) fn each_free_variable<'a>(&'a self, also_bound: &[&str], mut visit: impl FnMut(&'a Variable)) {
        self.walk(&mut Vec::new(), &mut |form, bound| {
            if let Form::Variable(variable) = form
                && !bound.iter().chain(also_bound).any(|name| *name == variable.traversal.root)
            {
                visit(variable);
            }
        });
    }

    /// Visits each part that is not constant, with the names that are bound there.
    fn walk<'a>(&'a self, bound: &mut Vec<&'a str>, visit: &mut impl FnMut(&'a Form, &[&'a str])) {
        if self.constant().is_some() {
            return;
        }
        visit(self.form(), bound);
        match self.form() {
            Form::For(for_) => {
                for_.collection.walk(bound, visit);
                let outer = bound.len();
                bound.extend(for_.key_name.iter().chain([&for_.value_name]).map(Text::as_str));
                for_.repeated().for_each(|child| child.walk(bound, visit));
                bound.truncate(outer);
            }
            Form::JsonString(string) => {
                if let Some(Ok(template)) = string.template(self.span()) {
                    template.walk(bound, visit);
                }
            }
            form => form.each_child(&mut |child| child.walk(bound, visit)),
        }
    }
}
