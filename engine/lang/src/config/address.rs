//! Addresses of modules and resources as users write them.

use std::fmt;
use std::str::FromStr;

use planproof_model::address::{AbsInstance, ConfigResource, Key, ModuleInstance, Resource};
use planproof_model::{Diagnostic, Diagnostics, Path, SourceFile, Span, Step, Text, Value};

use super::address_parts::{INVALID, Parts};
use crate::structure::{Link, chain, traversal};
use crate::syntax::parse_expression;
use crate::{Expr, Reference, Scope, evaluate, evaluate_constant};

/// A module or a resource, as in `-target` or a `moved` block. Where no key is written, it is [`Key::None`].
///
/// ```
/// use planproof_lang::config::{Address, parse_instance};
///
/// let target: Address = "module.net".parse()?;
/// assert!(target.contains(&parse_instance(r#"module.net[0].cloud_queue.q["a"]"#)?));
/// # Ok::<(), planproof_model::Diagnostics>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Address {
    /// A module call, or one instance of it.
    Module(ModuleInstance),
    /// A resource or action, or one instance of it.
    Resource(AbsInstance),
}

impl Address {
    /// Whether targeting this address selects the instance. Only the last key may be left out to mean all.
    pub fn contains(&self, instance: &AbsInstance) -> bool {
        let covers = |wanted: &Key, key: &Key| *wanted == Key::None || wanted == key;
        match self {
            Self::Resource(own) => {
                own.resource == instance.resource && own.module == instance.module && covers(&own.key, &instance.key)
            }
            Self::Module(own) => own.split_last().is_none_or(|((name, key), outer)| {
                let next = instance.module.strip_prefix(outer).and_then(<[_]>::first);
                next.is_some_and(|next| next.0 == *name && covers(key, &next.1))
            }),
        }
    }

    /// Reads an address whose keys are all constant.
    pub(super) fn read(expr: &Expr) -> Result<Self, Diagnostics> {
        traversal(expr)?;
        let written = Written::read(expr)?;
        written.refuse_extra()?;
        let module = written.module_instance(&evaluate_constant)?;
        Ok(match written.resource {
            None => Self::Module(module),
            Some(resource) => {
                Self::Resource(AbsInstance { module, resource, key: key(&written.key, &evaluate_constant)? })
            }
        })
    }
}

impl FromStr for Address {
    type Err = Diagnostics;

    fn from_str(text: &str) -> Result<Self, Diagnostics> {
        Self::read(&parse_expression(&SourceFile::new("<address>", text))?)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Module(module) => module.fmt(out),
            Self::Resource(instance) => instance.fmt(out),
        }
    }
}

/// Reads the address of a resource instance or an action, as `-replace`, `-invoke` and `import` take it.
pub fn parse_instance(text: &str) -> Result<AbsInstance, Diagnostics> {
    match text.parse()? {
        Address::Resource(instance) => Ok(instance),
        Address::Module(_) => Err(Diagnostic::error(INVALID, NO_RESOURCE).into()),
    }
}

/// The address of a resource or action whose keys may be computed, and which may go on to an attribute.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AddressExpr {
    /// The block, relative to the module where the address is written.
    pub target: ConfigResource,
    /// The whole address.
    pub span: Span,
    written: Written,
}

impl AddressExpr {
    pub(super) fn read(expr: &Expr) -> Result<Self, Diagnostic> {
        let written = Written::read(expr)?;
        let resource =
            written.resource.clone().ok_or_else(|| Diagnostic::error(INVALID, NO_RESOURCE).at(expr.span()))?;
        let target = ConfigResource { module: written.calls.iter().map(|(name, _)| name.clone()).collect(), resource };
        Ok(Self { target, span: expr.span().clone(), written })
    }

    /// As [`read`](Self::read), for an address that ends with the instance.
    pub(super) fn read_instance(expr: &Expr) -> Result<Self, Diagnostic> {
        let address = Self::read(expr)?;
        address.written.refuse_extra()?;
        Ok(address)
    }

    /// Whether a key follows the resource's name.
    pub fn is_keyed(&self) -> bool {
        self.written.key.is_some()
    }

    /// The references in its keys.
    pub fn references(&self) -> Result<Vec<Reference>, Diagnostics> {
        let Written { calls, key, rest, .. } = &self.written;
        let later = rest.iter().filter_map(Link::key);
        let mut found = Vec::new();
        for key in calls.iter().flat_map(|(_, key)| key).chain(key).chain(later) {
            found.extend(key.references()?);
        }
        Ok(found)
    }

    /// The instance, relative to the module where the address is written.
    pub fn instance(&self, scope: &dyn Scope) -> Result<AbsInstance, Diagnostics> {
        self.instance_by(&|expr| evaluate(expr, scope))
    }

    /// The instance, if no key is computed.
    pub fn constant(&self) -> Option<AbsInstance> {
        self.instance_by(&evaluate_constant).ok()
    }

    fn instance_by(&self, evaluate: Evaluate<'_>) -> Result<AbsInstance, Diagnostics> {
        let (module, key) = (self.written.module_instance(evaluate)?, key(&self.written.key, evaluate)?);
        Ok(AbsInstance { module, resource: self.target.resource.clone(), key })
    }

    /// The steps that follow the instance.
    pub fn attribute(&self, scope: &dyn Scope) -> Result<Path, Diagnostics> {
        let step = |link: &Link| match link {
            Link::Name(name) => Ok(Step::Attr(name.clone())),
            Link::Key(key) => evaluate(key, scope).map(Step::Index),
        };
        self.written.rest.iter().map(step).collect()
    }
}

const NO_RESOURCE: &str = "A resource instance address is required here. The module path must be followed by a \
    resource instance specification.";

type Evaluate<'a> = &'a dyn Fn(&Expr) -> Result<Value, Diagnostics>;

/// An address, split into its parts.
#[derive(Clone, Debug)]
struct Written {
    calls: Vec<(Text, Option<Expr>)>,
    resource: Option<Resource>,
    key: Option<Expr>,
    rest: Vec<Link>,
    span: Span,
}

impl Written {
    fn read(expr: &Expr) -> Result<Self, Diagnostic> {
        let Some(chain) = chain(expr) else {
            return traversal(expr).and(Err(Diagnostic::error(INVALID, NO_RESOURCE).at(expr.span())));
        };
        let refuse = |(summary, detail): (&str, String)| Diagnostic::error(summary, detail).at(expr.span());
        let written = |key: Option<&Link>| key?.key().cloned();
        let mut parts = Parts(&chain);
        let calls =
            parts.calls().map_err(refuse)?.into_iter().map(|(name, key)| (name.clone(), written(key))).collect();
        if expr.span().dialect().rules().reserves_type_names {
            parts.refuse_reserved().map_err(refuse)?;
        }
        let (resource, key) = (!parts.0.is_empty()).then(|| parts.resource()).transpose().map_err(refuse)?.unzip();
        Ok(Self { calls, resource, key: written(key.flatten()), rest: parts.0.to_vec(), span: expr.span().clone() })
    }

    fn refuse_extra(&self) -> Result<(), Diagnostic> {
        let detail = match (&self.key, self.rest.len()) {
            (_, 0) => return Ok(()),
            (None, 1) => "Resource instance key must be given in square brackets.",
            _ => "Unexpected extra operators after address.",
        };
        Err(Diagnostic::error(INVALID, detail).at(&self.span))
    }

    fn module_instance(&self, evaluate: Evaluate<'_>) -> Result<ModuleInstance, Diagnostics> {
        self.calls.iter().map(|(name, written)| Ok((name.clone(), key(written, evaluate)?))).collect()
    }
}

fn key(written: &Option<Expr>, evaluate: Evaluate<'_>) -> Result<Key, Diagnostics> {
    let Some(expr) = written else { return Ok(Key::None) };
    let value = evaluate(expr)?;
    let error = match Key::from_value(&value) {
        _ if value.marks().is_sensitive() => {
            Diagnostic::error("Invalid index expression", "The index expression of an address cannot be sensitive.")
        }
        Some(key) => return Ok(key),
        None => Diagnostic::error(INVALID, "Invalid resource instance key: either a string or an integer is required."),
    };
    Err(error.at(expr.span()).into())
}
