//! A function that looks outside the configuration must give the same result each time, as in Terraform.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use planproof::model::provider::{FunctionError, FunctionRequest, Provider, async_trait};
use planproof::model::schema::{Function, ProviderSchema};
use planproof::{Diagnostics, Harness, Step, Type, Value};

const INCONSISTENT: &str = "function returned an inconsistent result.";

#[test]
fn a_file_that_changes_between_plan_and_apply_fails_the_apply() {
    let readers = "file filebase64 filebase64sha256 filebase64sha512 filemd5 filesha1 filesha256 filesha512";
    let calls = readers.split(' ').map(|name| format!("{name}(\"old\")"));
    let others = [r#"fileexists("new")"#, r#"fileset(".", "n*")"#, r#"templatefile("old", {})"#];
    for call in calls.chain(others.map(String::from)) {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
        write("main.tf", &format!("locals {{ read = {call} }}\nresource \"terraform_data\" \"a\" {{}}"));
        write("old", "before");
        let mut tf = Harness::new();
        let plan = tf.plan(Step::folder(folder.path()));
        write("old", "after");
        write("new", "");
        let failure = plan.try_apply().expect_err(&call);
        let name = call.split('(').next().unwrap();
        assert_eq!(failure.diagnostics()[0].detail, format!("Call to function {name:?} failed: {INCONSISTENT}"));
        tf.apply(Step::folder(folder.path()));
    }
}

/// Its function gives a new number each time.
#[derive(Clone, Default)]
struct Counter(Arc<AtomicU32>);

#[async_trait]
impl Provider for Counter {
    async fn schema(&self) -> Result<Arc<ProviderSchema>, Diagnostics> {
        let mut schema = ProviderSchema::default();
        schema.functions.insert("next".into(), Arc::new(Function::default().returns(Type::Number)));
        Ok(Arc::new(schema))
    }

    async fn call_function(&self, _: FunctionRequest) -> Result<Value, FunctionError> {
        Ok(self.0.fetch_add(1, Ordering::Relaxed).into())
    }
}

#[test]
fn a_provider_function_that_varies_within_one_plan_fails_it() {
    let required = "terraform {\nrequired_providers {\ncounter = { source = \"hashicorp/counter\" }\n}\n}\n";
    for locals in ["a = NEXT\nb = NEXT", "a = [NEXT, NEXT]"] {
        let config = format!("{required}locals {{\n{}\n}}", locals.replace("NEXT", "provider::counter::next()"));
        let failure =
            Harness::new().like_terraform().provider("counter", Counter::default).try_plan(config).expect_err(locals);
        assert!(failure.diagnostics()[0].detail.ends_with(INCONSISTENT), "{failure}");
    }
}
