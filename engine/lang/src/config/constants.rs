//! Evaluates what must be known before a module can be loaded: its `source`, and the `const` variables behind it.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::time::SystemTime;

use planproof_model::convert::convert;
use planproof_model::{Diagnostic, Diagnostics, Text, Type, Value};

use super::source::Source;
use super::version::Constraints;
use super::{Call, Inputs, Local, Module};
use crate::files::Files;
use crate::{Expr, Host, Reference, Scope, Target, evaluate};

/// A module's scope while loading. All that is not constant is unknown in it.
pub(super) struct Constants<'a> {
    files: &'a dyn Files,
    folder: PathBuf,
    variables: BTreeMap<Text, Value>,
    locals: BTreeMap<Text, Local>,
    evaluated: RefCell<HashMap<Text, Value>>,
    depth: Cell<usize>,
}

impl<'a> Constants<'a> {
    pub fn of_root(files: &'a dyn Files, root: &Module, inputs: &Inputs) -> Result<Self, Diagnostics> {
        let mut given = BTreeMap::new();
        if root.variables.values().any(|variable| variable.constant) {
            given =
                inputs.resolve(files, &root.variables, |variable| variable.constant, &mut Diagnostics::new())?.values;
        }
        Self::new(files, root, |name| Ok(given.remove(name)))
    }

    pub fn of_child(&self, call: &Call, child: &Module) -> Result<Self, Diagnostics> {
        Self::new(self.files, child, |name| {
            let Some(expr) = call.arguments.get(name) else { return Ok(None) };
            let value = evaluate(expr, self)?;
            if !value.is_wholly_known() {
                let detail = "Only a constant value can be passed into a constant module variable.";
                return Err(Diagnostic::error("Const variables must be known", detail).at(expr.span()).into());
            }
            Ok(Some(value))
        })
    }

    fn new(
        files: &'a dyn Files,
        module: &Module,
        mut given: impl FnMut(&Text) -> Result<Option<Value>, Diagnostics>,
    ) -> Result<Self, Diagnostics> {
        let mut variables = BTreeMap::new();
        for variable in module.variables.values().filter(|variable| variable.constant) {
            variables.insert(variable.name.clone(), variable.prepare(given(&variable.name)?)?);
        }
        let locals = if module.calls.is_empty() { BTreeMap::new() } else { module.locals.clone() };
        let folder = module.folder.clone();
        Ok(Self { files, folder, variables, locals, evaluated: RefCell::default(), depth: Cell::new(0) })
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

    fn known(&self, expr: &Expr, what: &str) -> Result<Value, Diagnostics> {
        let is_allowed = |it: &Reference| matches!(it.target, Target::Variable(_) | Target::Local(_) | Target::Path(_));
        if let Some(other) = expr.references()?.iter().find(|reference| !is_allowed(reference)) {
            let detail = format!("The module {what} can only reference constant input variables and local values.");
            return Err(Diagnostic::error(format!("Invalid module {what}"), detail).at(&other.span).into());
        }
        let value = evaluate(expr, self)?;
        if !value.is_wholly_known() {
            let detail = "Only literal values and const variables can be evaluated during init.";
            return Err(Diagnostic::error(format!("Unknown module {what}"), detail).at(expr.span()).into());
        }
        Ok(value)
    }

    fn local(&self, name: &Text, local: &Local) -> Result<Value, Diagnostic> {
        const MAX_CHAIN: usize = 32;
        if let Some(value) = self.evaluated.borrow().get(name) {
            return Ok(value.clone());
        }
        if self.depth.get() == MAX_CHAIN {
            let detail = format!("A module's source may depend on a chain of at most {MAX_CHAIN} local values.");
            return Err(Diagnostic::error("Too many local values", detail).at(&local.span));
        }
        // A local value that refers to itself finds this.
        self.evaluated.borrow_mut().insert(name.clone(), Value::unknown(Type::Dynamic));
        self.depth.update(|depth| depth + 1);
        let value = evaluate(&local.value, self);
        self.depth.update(|depth| depth - 1);
        let value = value.map_err(|mut errors| errors.swap_remove(0))?;
        self.evaluated.borrow_mut().insert(name.clone(), value.clone());
        Ok(value)
    }
}

impl Scope for Constants<'_> {
    fn resolve(&self, reference: &Reference) -> Result<Value, Diagnostic> {
        match &reference.target {
            Target::Variable(name) if let Some(value) = self.variables.get(name) => Ok(value.clone()),
            Target::Local(name) if let Some(local) = self.locals.get(name) => self.local(name, local),
            Target::Path(name) if name == "module" => Ok(Value::string(self.folder.to_string_lossy())),
            Target::Path(name) if name == "root" => Ok(".".into()),
            Target::Path(name) if name == "cwd" => Ok(Value::string(self.files.root().to_string_lossy())),
            _ => Ok(Value::unknown(Type::Dynamic)),
        }
    }

    fn host(&self) -> &dyn Host {
        self
    }
}

/// Nothing is being applied, so no function asks for the time or for random bytes.
impl Host for Constants<'_> {
    fn files(&self) -> &dyn Files {
        self.files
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
