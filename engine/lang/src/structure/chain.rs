//! Reads an expression as a chain of names and keys, whether the keys are constant or computed.

use planproof_model::{Span, Step, Text};

use crate::Expr;
use crate::syntax::form::{AccessKind, Form};

#[derive(Clone, Debug)]
pub(crate) enum Link {
    Name(Text),
    Key(Expr),
}

impl Link {
    pub fn key(&self) -> Option<&Expr> {
        match self {
            Self::Name(_) => None,
            Self::Key(key) => Some(key),
        }
    }

    fn of(step: &Step, span: &Span) -> Self {
        match step {
            Step::Attr(name) => Self::Name(name.clone()),
            Step::Index(key) => Self::Key(Expr::literal(key.clone(), span.clone())),
        }
    }
}

/// The links of an expression such as `a.b[each.key].c`.
pub(crate) fn chain(expr: &Expr) -> Option<Vec<Link>> {
    let (start, accesses) = match expr.as_native().form() {
        Form::Access(start, accesses) => (start, &accesses[..]),
        _ => (expr, &[][..]),
    };
    let traversal = start.as_traversal()?;
    let mut links = vec![Link::Name(traversal.root.clone())];
    links.extend(traversal.steps.iter().map(|step| Link::of(step, start.span())));
    for access in accesses {
        links.push(match &access.kind {
            AccessKind::Static(step) => Link::of(step, &access.span),
            AccessKind::Computed(key) => Link::Key(key.clone()),
            AccessKind::Splat(_) => return None,
        });
    }
    Some(links)
}
