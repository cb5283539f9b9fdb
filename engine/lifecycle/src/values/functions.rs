//! Providers' functions, and the answers that they have given.

use std::collections::HashMap;
use std::sync::Arc;

use planproof_lang::functions::ResultHashes;
use planproof_lang::suggest::did_you_mean;
use planproof_model::address::{ModulePath, ProviderConfig, ProviderSource};
use planproof_model::provider::{FunctionError, FunctionRequest};
use planproof_model::schema::Function;
use planproof_model::{Diagnostic, Diagnostics, Text, Value};

use super::{ANYTHING, Store};
use crate::connections::Connection;
use crate::engine::Engine;

type Call = (ProviderSource, Text, Vec<Value>);

/// What providers have answered to one evaluation. Each call is made anew, so that one whose result varies is caught.
#[derive(Default)]
pub(super) struct Answers(HashMap<Call, Repeats>);

#[derive(Default)]
struct Repeats {
    results: Vec<Result<Value, FunctionError>>,
    /// How often the current attempt has made the call.
    made: usize,
}

impl Answers {
    pub fn next(&mut self, call: Call, needs: &mut Vec<Need>) -> Result<Value, FunctionError> {
        let repeats = self.0.entry(call.clone()).or_default();
        repeats.made += 1;
        repeats.results.get(repeats.made - 1).cloned().unwrap_or_else(|| {
            needs.push(Need::Result(call));
            Ok(ANYTHING)
        })
    }
}

/// What an evaluation cannot finish without.
pub(super) enum Need {
    Provider(ProviderSource),
    Result(Call),
}

#[derive(Default)]
pub(crate) struct Functions {
    providers: HashMap<ProviderSource, Result<Arc<Connection>, Diagnostics>>,
    /// Of providers' functions and those that read files. An apply starts with those of its plan.
    pub results: ResultHashes,
}

impl Functions {
    pub(super) fn signature(
        &self,
        source: ProviderSource,
        local_name: &str,
        name: &str,
        needs: &mut Vec<Need>,
    ) -> Result<Arc<Function>, Diagnostic> {
        let unknown = |detail: String| Diagnostic::error("Unknown provider function", detail);
        let functions = match self.providers.get(&source) {
            Some(Ok(connection)) => &connection.schema.functions,
            Some(Err(errors)) => return Err(errors.first().cloned().unwrap_or_else(|| unknown(String::new()))),
            None => {
                needs.push(Need::Provider(source));
                return Err(unknown(String::new()));
            }
        };
        functions.get(name).cloned().ok_or_else(|| {
            let suggestion = did_you_mean(name, functions.keys().map(Text::as_str));
            unknown(format!("The function {name:?} is not available from the provider {local_name:?}.{suggestion}"))
        })
    }
}

impl Store {
    pub(super) async fn satisfy(&self, engine: &Engine, needs: Vec<Need>, mut answers: Answers) -> Answers {
        answers.0.values_mut().for_each(|repeats| repeats.made = 0);
        for need in needs {
            match need {
                Need::Provider(source) => {
                    let address = ProviderConfig { module: ModulePath::ROOT, source: source.clone(), alias: None };
                    let connection = self.connections.open(engine, &address).await;
                    self.functions.borrow_mut().providers.insert(source, connection);
                }
                Need::Result(call) => {
                    let result = self.call(&call).await;
                    answers.0.entry(call).or_default().results.push(result);
                }
            }
        }
        answers
    }

    async fn call(&self, call: &Call) -> Result<Value, FunctionError> {
        let (source, name, arguments) = call;
        let connection = self.functions.borrow().providers.get(source).cloned().and_then(Result::ok);
        let connection = connection.ok_or_else(|| FunctionError::new("failed to launch provider plugin"))?;
        let request = FunctionRequest::default().name(name.clone()).arguments(arguments.clone());
        let result = connection.provider().call_function(request).await?;
        self.functions.borrow_mut().results.check(&format!("{source}::{name}"), arguments, &result)?;
        Ok(result)
    }
}
