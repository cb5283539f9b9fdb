//! Any text is refused with a diagnostic that points into it, or has a value; evaluating it twice changes nothing.

#![no_main]

use std::time::SystemTime;

use planproof_lang::files::{Files, Memory};
use planproof_lang::syntax::parse_expression;
use planproof_lang::{Host, Reference, Scope, evaluate};
use planproof_model::{Diagnostic, SourceFile, Type, Value};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(expr) = parse_expression(&SourceFile::new("main.tf", text)) else { return };
    let _ = expr.references();
    let world = World { files: Memory::from_iter([("a.txt", "text"), ("t/a.tftpl", "${a}")]) };
    let outcome = evaluate(&expr, &world);
    match &outcome {
        Ok(value) => drop(value.to_string()),
        Err(errors) => assert!(!errors.is_empty() && errors.iter().all(|error| error.span.is_some())),
    }
    assert_eq!(outcome, evaluate(&expr, &world));
});

struct World {
    files: Memory,
}

impl Scope for World {
    /// Everything is the object that the recorded cases know as `local.unknown`.
    fn resolve(&self, _: &Reference) -> Result<Value, Diagnostic> {
        let types = [
            ("any", Type::Dynamic),
            ("bool", Type::Bool),
            ("list", Type::list(Type::String)),
            ("map", Type::map(Type::String)),
            ("number", Type::Number),
            ("set", Type::set(Type::String)),
            ("string", Type::String),
        ];
        Ok(Value::object(types.map(|(name, ty)| (name, Value::unknown(ty)))))
    }

    fn host(&self) -> &dyn Host {
        self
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
        Some(SystemTime::UNIX_EPOCH)
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        bytes.fill(0);
    }
}
