//! Checks on the state that a step left, on its actions, and on what a query found.

use planproof_model::Value;
use planproof_model::address::{AbsInstance, Key};
use planproof_model::provider::ListResult;

use super::values::compare;
use super::{Match, Mismatch, checks, listed, require};
use crate::Outcome;
use crate::locator::{Holder, Locator};

impl Outcome {
    /// Where the step met a provider that the type could belong to, it must have the type: a misspelt one is always absent.
    fn require_type(&self, address: &AbsInstance) -> Result<(), Mismatch> {
        let (mode, wanted) = (address.resource.mode, &address.resource.type_name);
        let types = || self.trace().schemas().flat_map(|schemas| schemas.of(mode).names());
        let is_misspelt = types().any(|name| name.split('_').next() == wanted.split('_').next())
            && !types().any(|name| name == wanted);
        let hint = || planproof_lang::suggest::did_you_mean(wanted, types().map(|name| name.as_str()));
        require(!is_misspelt, || format!("no provider has the type {wanted}.{}", hint()))
    }

    /// The results of one `list` block, each as an object. The block must exist, or a misspelt name would pass as empty.
    fn results_of(&self, list: &str) -> Result<Vec<Value>, Mismatch> {
        let blocks = self.0.configuration.iter().flat_map(|configuration| configuration.config().root.resources.keys());
        let block = list.split('[').next().unwrap_or(list);
        require(blocks.map(ToString::to_string).any(|it| it == block), || format!("the query has no block {block}"))?;
        let own = self
            .found()
            .iter()
            .filter(|(address, _)| address.to_string() == list || address.containing().to_string() == list);
        let object = |type_name: &str, result: &ListResult| {
            let schema = self.trace().schemas().find_map(|schemas| schemas.resources.get(type_name));
            let resource = schema.map_or(result.resource.clone(), |schema| schema.block.mark_secrets(&result.resource));
            Value::object([
                ("display_name", (&result.display_name).into()),
                ("identity", result.identity.clone()),
                ("resource", resource),
            ])
        };
        Ok(own.map(|(address, result)| object(&address.resource.type_name, result)).collect())
    }
}

/// # Checks on the state, actions and queries
impl Outcome {
    checks! {
        /// The state has this instance or output.
        fn expect_exists / try_expect_exists(&self, path: &str) {
            self.find(path).map(drop)
        }

        /// The state lacks this instance or output. An address without a key stands for all of its instances.
        fn expect_absent / try_expect_absent(&self, path: &str) {
            if let Locator { holder: Holder::Instance(address), path: inside } = Locator::parse(path).map_err(Mismatch)? {
                self.require_type(&address)?;
                let (resource, is_whole) = (address.containing(), address.key == Key::None && inside.is_empty());
                let found = self.state().instances_of(&resource).map(|(found, _)| found).find(|found| is_whole && found.key != Key::None);
                found.map_or(Ok(()), |found| Err(Mismatch(format!("expected no {path}, but the state has {found}"))))?;
            }
            require(self.get(path).is_none(), || format!("expected no {path}, but the state has it"))
        }

        /// The object is tainted.
        fn expect_tainted / try_expect_tainted(&self, address: &str) {
            self.find(address)?;
            require(self.state().is_tainted(address), || format!("expected {address} to be tainted, but it is not"))
        }

        /// The object's identity is as expected.
        fn expect_identity / try_expect_identity(&self, address: &str, expected: impl Into<Match>) {
            self.find(address)?;
            compare(&format!("the identity of {address}"), &self.state().identity(address).unwrap_or_default(), expected)
        }

        /// The action ran, and its progress messages, in order, are as expected: `["stopping", "starting"]`.
        fn expect_progress / try_expect_progress(&self, action: &str, expected: impl Into<Match>) {
            let mut runs = self.invoked().iter().filter(|(address, _)| address.to_string() == action).peekable();
            require(runs.peek().is_some(), || format!("{action} did not run; these did: {}", listed(self.invoked().iter().map(|it| &it.0))))?;
            compare(&format!("the progress of {action}"), &Value::tuple(runs.flat_map(|(_, messages)| messages).map(Value::from)), expected)
        }

        /// The results of a `list` block are as expected. They are a list of objects, each with
        /// `display_name`, `identity` and `resource`, so [`Match::size`] and [`Match::contains`] suit.
        fn expect_found / try_expect_found(&self, list: &str, expected: impl Into<Match>) {
            compare(&format!("the results of {list}"), &Value::tuple(self.results_of(list)?), expected)
        }
    }
}
