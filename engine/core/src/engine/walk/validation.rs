//! Checks a block once, for whatever instances and variables it may have.

use planproof_model::address::{Key, Mode};
use planproof_model::{Diagnostic, Value};

use super::expansion::any_instance;
use super::{Rule, Walk};
use crate::engine::graph::{Block, NodeId};
use crate::engine::instance::Subject;
use crate::engine::tasks::Outcome;

impl Walk<'_> {
    pub(super) async fn validate_block(&self, node: NodeId, block: &Block) -> Outcome {
        let mut outcome = self.imports(block).await.map(drop);
        for frame in self.store.frames(node).into_iter().filter(|_| block.body.is_some()) {
            outcome = outcome.and(self.expand(frame, &block.repetition, &block.span).await.map(drop));
            let address = self.store.address(frame, block).instance(Key::None);
            let mut subject = Subject::declared(self, &address, block, any_instance(frame, &block.repetition))?;
            outcome = outcome.and(match subject.config().await {
                Ok(config) if block.mode() == Mode::List => subject.validate_list(&config).await.map(drop),
                Ok(config) => subject.validate(&config).await,
                Err(failed) => Err(failed),
            });
            outcome = outcome.and(subject.judge(Rule::Precondition).await);
            subject.site.own = Some(Value::unknown(block.schema.block.ty().clone()));
            outcome = outcome.and(subject.judge(Rule::Postcondition).await);
        }
        self.warn_of_redundant_ignores(block)?;
        outcome
    }

    fn warn_of_redundant_ignores(&self, block: &Block) -> Outcome {
        for (path, span) in &block.lifecycle.ignore_changes {
            let attribute = block.schema.block.members_along(path).last().and_then(|member| member.as_attribute());
            if attribute.is_some_and(|attribute| attribute.computed && !attribute.optional) {
                let detail = format!(
                    "The attribute {} is decided by the provider alone and therefore there can be no configured value \
                     to compare with. Including this attribute in ignore_changes has no effect.",
                    path.to_string().trim_start_matches('.')
                );
                self.say(Diagnostic::warning("Redundant ignore_changes element", detail).at(span))?;
            }
        }
        Ok(())
    }
}
