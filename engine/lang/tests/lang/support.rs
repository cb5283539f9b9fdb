//! A scope to evaluate against, and short ways to use it.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::SystemTime;

use planproof_lang::files::{Files, Memory};
use planproof_lang::syntax::parse_expression;
use planproof_lang::{Expr, Host, Reference, Scope, evaluate};
use planproof_model::provider::FunctionError;
use planproof_model::schema::Function;
use planproof_model::{Diagnostic, Diagnostics, SourceFile, Value};

#[derive(Default)]
pub struct World {
    /// By the way that each is referred to, such as `var.a`.
    pub values: Vec<(&'static str, Value)>,
    pub files: Memory,
    /// The signature of `provider::test::list`, which gives its arguments back as a tuple.
    pub function: Option<Arc<Function>>,
    /// What was asked of the scope.
    pub log: RefCell<Vec<String>>,
}

impl World {
    pub fn with(values: impl IntoIterator<Item = (&'static str, Value)>) -> Self {
        Self { values: values.into_iter().collect(), ..Self::default() }
    }

    pub fn evaluate(&self, text: &str) -> Result<Value, Diagnostics> {
        evaluate(&parse_expression(&SourceFile::new("main.tf", text))?, self)
    }

    /// The one error that the expression gives.
    #[track_caller]
    pub fn error(&self, text: &str) -> Diagnostic {
        let mut errors = self.evaluate(text).expect_err("the expression should fail");
        assert_eq!(errors.len(), 1, "{errors}");
        errors.remove(0)
    }

    fn find(&self, reference: &Reference) -> Option<&Value> {
        self.values.iter().find(|(name, _)| *name == reference.target.to_string()).map(|(_, value)| value)
    }
}

#[track_caller]
pub fn parse(text: &str) -> Expr {
    parse_expression(&SourceFile::new("main.tf", text)).unwrap()
}

#[track_caller]
pub fn value(text: &str) -> Value {
    World::default().evaluate(text).unwrap()
}

impl Scope for World {
    fn resolve(&self, reference: &Reference) -> Result<Value, Diagnostic> {
        self.log.borrow_mut().push(reference.target.to_string());
        self.find(reference).cloned().ok_or_else(|| Diagnostic::error("Undeclared", reference.target.to_string()))
    }

    fn resolve_instance(&self, reference: &Reference, key: &Value) -> Option<Value> {
        let instance = self.find(reference)?.elements()?.get(usize::try_from(key.as_i64()?).ok()?)?;
        self.log.borrow_mut().push(format!("{}[{key}]", reference.target));
        Some(instance.clone())
    }

    fn host(&self) -> &dyn Host {
        self
    }

    fn provider_function(&self, _: &str, name: &str) -> Result<Arc<Function>, Diagnostic> {
        self.function.clone().ok_or_else(|| Diagnostic::error("Unknown provider function", name))
    }

    fn call_provider_function(&self, _: &str, name: &str, arguments: Vec<Value>) -> Result<Value, FunctionError> {
        let arguments = Value::tuple(arguments);
        self.log.borrow_mut().push(format!("{name}{arguments}"));
        Ok(arguments)
    }
}

impl Host for World {
    fn files(&self) -> &dyn Files {
        &self.files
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

    fn fill_random(&self, bytes: &mut [u8]) {
        bytes.fill(0);
    }
}
