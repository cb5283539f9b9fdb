//! Evaluates what must be known before a module can be loaded: its `source`, a provider's `for_each`, and the variables
//! behind them.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::time::SystemTime;

use planproof_model::convert::convert;
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostic, Diagnostics, Span, Text, Type, Value};

use super::inputs::{Given, unset};
use super::source::Source;
use super::version::Constraints;
use super::{Call, LoadOptions, Module, Variable, provider_instances};
use crate::files::Files;
use crate::{Expr, Host, Reference, Scope, Target, evaluate};

/// What the scopes of all modules share.
pub(super) struct Outside<'a> {
    files: &'a dyn Files,
    options: &'a LoadOptions,
    /// The values for root variables, once one is needed.
    given: RefCell<Option<SortedMap<Text, Given>>>,
    depth: Cell<usize>,
}

impl<'a> Outside<'a> {
    pub fn new(files: &'a dyn Files, options: &'a LoadOptions) -> Self {
        Self { files, options, given: RefCell::default(), depth: Cell::new(0) }
    }

    fn value(&self, variable: &Variable) -> Result<Option<Value>, Diagnostics> {
        let mut given = self.given.borrow_mut();
        if given.is_none() {
            *given = Some(self.options.inputs.gather(self.files)?);
        }
        match given.as_ref().and_then(|given| given.get(&variable.name)) {
            None if variable.default.is_none() => Err(unset(variable).into()),
            given => given.map(|given| given.read_for(variable)).transpose(),
        }
    }
}

/// A module's scope while loading. All that is not constant is unknown in it.
pub(super) struct Constants<'a> {
    outside: &'a Outside<'a>,
    module: &'a Module,
    caller: Option<(&'a Constants<'a>, &'a Call)>,
    evaluated: RefCell<HashMap<Target, Value>>,
}

impl<'a> Constants<'a> {
    pub fn of_root(outside: &'a Outside<'a>, module: &'a Module) -> Result<Self, Diagnostics> {
        Self { outside, module, caller: None, evaluated: RefCell::default() }.checked()
    }

    pub fn of_child(&'a self, call: &'a Call, module: &'a Module) -> Result<Self, Diagnostics> {
        Self { outside: self.outside, module, caller: Some((self, call)), evaluated: RefCell::default() }.checked()
    }

    /// A `const` variable must have a value, whether or not anything uses it.
    fn checked(self) -> Result<Self, Diagnostics> {
        for variable in self.module.variables.values().filter(|variable| variable.constant) {
            let value = self.variable(variable)?;
            self.evaluated.borrow_mut().insert(Target::Variable(variable.name.clone()), value);
        }
        Ok(self)
    }

    fn variable(&self, variable: &Variable) -> Result<Value, Diagnostics> {
        let given = match self.caller {
            None => self.outside.value(variable)?,
            Some((outer, call)) => match call.arguments.get(&variable.name) {
                None => None,
                Some(expr) => match evaluate(expr, outer)? {
                    value if value.is_wholly_known() || !variable.constant => Some(value),
                    _ => {
                        let detail = "Only a constant value can be passed into a constant module variable.";
                        return Err(Diagnostic::error("Const variables must be known", detail).at(expr.span()).into());
                    }
                },
            },
        };
        Ok(variable.prepare(given)?.marked(variable.marks()))
    }

    pub fn source(&self, call: &Call) -> Result<Source, Diagnostics> {
        let span = call.source.span().clone();
        let version = match &call.version {
            Some(expr) => Some(Constraints::from_value(&self.known(expr, "version")?, expr.span())?),
            None => None,
        };
        match convert(&self.known(&call.source, "source")?, &Type::String).ok().as_ref().and_then(Value::as_str) {
            Some(address) => Ok(Source { address: address.into(), version, span }),
            None => {
                Err(Diagnostic::error("Incorrect value type", "A module's source must be a string.").at(&span).into())
            }
        }
    }

    /// The instances of each of the module's `provider` blocks, in their order.
    pub fn provider_instances(&self) -> Result<Vec<SortedMap<Text, Value>>, Diagnostics> {
        let instances = |expr: &Expr| Ok(provider_instances(&evaluate(expr, self)?, expr.span())?);
        let blocks = self.module.providers.values();
        blocks.map(|block| block.for_each.as_ref().map_or_else(|| Ok(SortedMap::new()), instances)).collect()
    }

    fn known(&self, expr: &Expr, what: &str) -> Result<Value, Diagnostics> {
        let is_allowed = |it: &Reference| matches!(it.target, Target::Variable(_) | Target::Local(_) | Target::Path(_));
        let references = expr.references()?;
        if let Some(other) = references.iter().find(|reference| !self.is_all_static() && !is_allowed(reference)) {
            let detail = format!("The module {what} can only reference constant input variables and local values.");
            return Err(Diagnostic::error(format!("Invalid module {what}"), detail).at(&other.span).into());
        }
        let value = evaluate(expr, self)?;
        let mut error = if !value.deep_marks().is_empty() {
            let detail = format!("Sensitive or ephemeral values cannot be used as a module's {what}.");
            Diagnostic::error("Sensitive value not allowed", detail)
        } else if value.is_wholly_known() {
            return Ok(value);
        } else {
            let detail = "Only literal values and const variables can be evaluated during init.";
            Diagnostic::error(format!("Unknown module {what}"), detail)
        };
        error.help.extend(self.module.dialect.other_with(|it| it.static_variables).map(|other| other.advice()));
        Err(error.at(expr.span()).into())
    }

    fn is_all_static(&self) -> bool {
        self.module.dialect.rules().static_variables
    }

    fn once(
        &self,
        target: &Target,
        span: &Span,
        work: impl FnOnce() -> Result<Value, Diagnostics>,
    ) -> Result<Value, Diagnostic> {
        const MAX_CHAIN: usize = 32;
        if let Some(value) = self.evaluated.borrow().get(target) {
            return Ok(value.clone());
        }
        let depth = &self.outside.depth;
        if depth.get() == MAX_CHAIN {
            let detail = format!("A module's source may depend on a chain of at most {MAX_CHAIN} local values.");
            return Err(Diagnostic::error("Too many local values", detail).at(span));
        }
        // A local value that refers to itself finds this.
        self.evaluated.borrow_mut().insert(target.clone(), Value::unknown(Type::Dynamic));
        depth.update(|depth| depth + 1);
        let value = work();
        depth.update(|depth| depth - 1);
        let value = value.map_err(|mut errors| errors.swap_remove(0))?;
        self.evaluated.borrow_mut().insert(target.clone(), value.clone());
        Ok(value)
    }
}

impl Scope for Constants<'_> {
    fn resolve(&self, Reference { target, span, .. }: &Reference) -> Result<Value, Diagnostic> {
        let is_static = |variable: &&Variable| variable.constant || self.is_all_static();
        match target {
            Target::Variable(name) if let Some(variable) = self.module.variables.get(name).filter(is_static) => {
                self.once(target, &variable.span, || self.variable(variable))
            }
            Target::Local(name) if let Some(local) = self.module.locals.get(name) => {
                self.once(target, &local.span, || evaluate(&local.value, self))
            }
            Target::Path(name) if name == "module" => Ok(Value::string(self.module.folder.to_string_lossy())),
            Target::Path(name) if name == "root" => Ok(".".into()),
            Target::Path(name) if name == "cwd" => Ok(Value::string(self.files().root().to_string_lossy())),
            _ if !self.is_all_static() => Ok(Value::unknown(Type::Dynamic)),
            Target::Terraform(name) if name == "workspace" => Ok(self.outside.options.workspace.clone().into()),
            _ => {
                let detail = format!("Unable to use {target} in static context.");
                Err(Diagnostic::error("Dynamic value in static context", detail).at(span))
            }
        }
    }

    fn host(&self) -> &dyn Host {
        self
    }
}

/// Nothing is being applied, so no function asks for the time or for random bytes.
impl Host for Constants<'_> {
    fn files(&self) -> &dyn Files {
        self.outside.files
    }

    fn is_applying(&self) -> bool {
        false
    }

    fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH
    }

    fn plan_time(&self) -> Option<SystemTime> {
        None
    }

    fn fill_random(&self, _: &mut [u8]) {}
}
