//! Checks a block once, for whatever instances and variables it may have.

use planproof_lang::config::Provisioner;
use planproof_lang::decode::decode;
use planproof_model::address::{Key, Mode};
use planproof_model::{Diagnostic, Value};

use super::expansion::any_instance;
use crate::context::{Rule, Walk};
use crate::graph::{Block, NodeId, check_path};
use crate::instance::Subject;
use crate::provisioner::{self, CONNECTION};
use crate::tasks::Outcome;
use crate::values::Site;

impl Walk<'_> {
    /// `references` says whether all of the block's references are right. Parts with wrong ones are left out.
    pub(super) async fn validate_block(&self, node: NodeId, block: &Block, references: Outcome) -> Outcome {
        let mut outcome = references;
        if references.is_ok() {
            outcome = self.imports(block).await.map(drop);
        }
        for frame in self.store.frames(node).into_iter().filter(|_| block.body.is_some()) {
            if block.sound.repetition {
                outcome = outcome.and(self.expand(frame, &block.repetition, &block.span).await.map(drop));
            }
            let address = self.store.address(frame, block).instance(Key::None);
            let mut subject = Subject::declared(self, &address, block, any_instance(frame, &block.repetition))?;
            if block.sound.body {
                outcome = outcome.and(self.validate_body(&subject, block).await);
            }
            if references.is_ok() && block.has_conditions() {
                outcome = outcome.and(subject.judge(Rule::Precondition).await);
                subject.site.own = Some(Value::unknown(block.schema.block.ty().clone()));
                outcome = outcome.and(subject.judge(Rule::Postcondition).await);
            }
            for provisioner in block.provisioners.iter().filter(|_| references.is_ok()) {
                subject.site.own = Some(Value::unknown(block.schema.block.ty().clone()));
                outcome.and(self.validate_provisioner(provisioner, &subject.site).await)?;
            }
        }
        outcome
    }

    async fn validate_provisioner(&self, provisioner: &Provisioner, site: &Site) -> Outcome {
        let schema = provisioner::schema(&provisioner.kind);
        let config = self.with_scope(site, |scope| decode(&provisioner.body, schema, scope)).await;
        let validate =
            |config| provisioner::validate(&provisioner.kind, &config).map_err(|it| it.at(&provisioner.span));
        let outcome = config.and_then(|config| self.take(validate(config)));
        let Some(connection) = &provisioner.connection else { return outcome };
        self.with_scope(site, |scope| decode(connection, &CONNECTION, scope)).await.and(outcome)
    }

    async fn validate_body(&self, subject: &Subject<'_>, block: &Block) -> Outcome {
        let config = subject.config().await?;
        match block.mode() {
            _ if !block.sound.expansion => Ok(()),
            Mode::List => Box::pin(subject.validate_list(&config)).await.map(drop),
            _ => self.check_ignore_changes(block).and(subject.validate(&config).await),
        }
    }

    fn check_ignore_changes(&self, block: &Block) -> Outcome {
        let mut outcome = Ok(());
        for (path, span) in &block.lifecycle.ignore_changes {
            outcome = outcome.and(self.take(check_path(&block.schema.block, path).map_err(|error| error.at(span))));
            let attribute = block.schema.block.members_along(path).last().and_then(|member| member.as_attribute());
            if attribute.is_some_and(|attribute| attribute.computed && !attribute.optional) {
                let detail = format!(
                    "Adding an attribute name to ignore_changes tells Terraform to ignore future changes to the \
                     argument in configuration after the object has been created, retaining the value originally \
                     configured.\n\nThe attribute {} is decided by the provider alone and therefore there can be no \
                     configured value to compare with. Including this attribute in ignore_changes has no effect. \
                     Remove the attribute from ignore_changes to quiet this warning.",
                    path.to_string().trim_start_matches('.')
                );
                self.say(Diagnostic::warning("Redundant ignore_changes element", detail).at(span))?;
            }
        }
        outcome
    }
}
