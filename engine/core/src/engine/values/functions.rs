//! Providers' functions, and the answers that they have given.

use std::collections::HashMap;
use std::sync::Arc;

use planproof_lang::suggest::did_you_mean;
use planproof_model::address::{ModulePath, ProviderConfig, ProviderSource};
use planproof_model::provider::{FunctionError, FunctionRequest};
use planproof_model::schema::Function;
use planproof_model::{Diagnostic, Diagnostics, Text, Value};

use super::{ANYTHING, Store};
use crate::engine::Engine;
use crate::engine::connections::Connection;

type Call = (ProviderSource, Text, Vec<Value>);

pub(in crate::engine) type FunctionResults = HashMap<Call, Result<Value, FunctionError>>;

/// What an evaluation cannot finish without.
pub(super) enum Need {
    Provider(ProviderSource),
    Result(Call),
}

#[derive(Default)]
pub(in crate::engine) struct Functions {
    providers: HashMap<ProviderSource, Result<Arc<Connection>, Diagnostics>>,
    pub results: FunctionResults,
    /// The results while planning, which an apply must get again.
    pub planned: FunctionResults,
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

    pub(super) fn result(&self, call: Call, needs: &mut Vec<Need>) -> Result<Value, FunctionError> {
        self.results.get(&call).cloned().unwrap_or_else(|| {
            needs.push(Need::Result(call));
            Ok(ANYTHING)
        })
    }
}

impl Store {
    pub(super) async fn satisfy(&self, engine: &Engine, needs: Vec<Need>) {
        for need in needs {
            match need {
                Need::Provider(source) => {
                    let address = ProviderConfig { module: ModulePath::ROOT, source: source.clone(), alias: None };
                    let connection = self.connections.open(engine, &address).await;
                    self.functions.borrow_mut().providers.insert(source, connection);
                }
                Need::Result(call) if self.functions.borrow().results.contains_key(&call) => {}
                Need::Result(call) => {
                    let result = self.call(&call).await;
                    self.functions.borrow_mut().results.insert(call, result);
                }
            }
        }
    }

    async fn call(&self, call: &Call) -> Result<Value, FunctionError> {
        let (source, name, arguments) = call;
        let connection = self.functions.borrow().providers.get(source).cloned().and_then(Result::ok);
        let connection = connection.ok_or_else(|| FunctionError::new("failed to launch provider plugin"))?;
        let request = FunctionRequest::default().name(name.clone()).arguments(arguments.clone());
        let result = connection.provider.call_function(request).await?;
        match self.functions.borrow().planned.get(call) {
            Some(Ok(planned)) if !planned.is_unknown() && !result.is_unknown() && *planned != result => {
                Err(FunctionError::new("function returned an inconsistent result"))
            }
            _ => Ok(result),
        }
    }
}
