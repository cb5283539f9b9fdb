//! Runs the provisioners of an object that has just been created, or is about to be deleted.

use planproof_lang::config::{Address, Module, Provisioner, ProvisionerKind};
use planproof_lang::decode::decode;
use planproof_lang::syntax::Body;
use planproof_lang::{Reference, Target};
use planproof_model::schema::Block;
use planproof_model::{Diagnostic, Value};

use super::Subject;
use crate::engine::{Progress, Work};
use crate::provisioner::{self, CONNECTION, LocalExec};
use crate::tasks::Outcome;
use crate::values::Site;

impl<'a> Subject<'a> {
    /// Stops at the first that fails and may not.
    pub(super) async fn provision(&self, object: &Value, at_destroy: bool) -> Outcome {
        for provisioner in self.provisioners().iter().filter(|it| it.at_destroy == at_destroy) {
            Box::pin(self.run_provisioner(provisioner, object)).await?;
        }
        Ok(())
    }

    /// Those of its block, or else of its `removed` block.
    fn provisioners(&self) -> &'a [Provisioner] {
        if let Some(block) = self.block {
            return &block.provisioners;
        }
        // Terraform takes the address in a `removed` block to start at the root, whichever module the block is in.
        let modules = self.walk.store.configuration.config.modules();
        let mut removed = modules.flat_map(|module| &module.removed).filter(|it| !it.provisioners.is_empty());
        let found =
            removed.find(|it| matches!(&it.from, Address::Resource(from) if from.config() == self.address.config()));
        found.map_or(&[], |removed| &removed.provisioners)
    }

    async fn run_provisioner(&self, provisioner: &Provisioner, object: &Value) -> Outcome {
        let (walk, name) = (self.walk, provisioner.kind.name());
        if let Some(error) = provisioner.missing_plugin() {
            return Err(walk.fail(error.with_address(self.address)));
        }
        let config = self.arguments(&provisioner.body, provisioner::schema(&provisioner.kind), object).await?;
        if let Some(connection) = &provisioner.connection {
            self.arguments(connection, &CONNECTION, object).await?;
        }
        let fail = |error: Diagnostic| walk.fail(error.at(&provisioner.span).with_address(self.address));
        if provisioner.kind != ProvisionerKind::LocalExec {
            let detail = format!("planproof connects to no other machine, so it cannot run the {name:?} provisioner.");
            let help = "it can be planned; to apply, leave its resource out, or use Terraform";
            return Err(fail(Diagnostic::error("Unsupported provisioner", detail).with_help(help)));
        } else if !walk.engine.run_provisioners {
            return Err(fail(Diagnostic::error("Provisioners are turned off", "This run executes no provisioner.")));
        }
        let tell =
            |progress: Progress<'_>| walk.engine.tell(Work::Provision("local-exec"), progress, self.address, object);
        tell(Progress::Began);
        let folder = walk.store.configuration.working_folder();
        let run = LocalExec { config: &config, folder, is_interrupted: walk.engine.is_interrupted.clone() };
        let result = run.run(|line| tell(Progress::Said(line))).await;
        tell(Progress::of(&result));
        if provisioner.may_fail { Ok(()) } else { result.map_err(fail) }
    }

    async fn arguments(&self, body: &Body, schema: &Block, object: &Value) -> Outcome<Value> {
        let walk = self.walk;
        let site = Site { key: self.address.key.to_value(), own: Some(object.clone()), ..self.site.clone() };
        // A deletion does not wait for the instances of its module to be known.
        let folder = self.nearest_module().folder.to_string_lossy();
        let own_path = |reference: &Reference| match &reference.target {
            Target::Path(name) if name == "module" => Some(Value::string(&*folder)),
            _ => None,
        };
        let decoded = walk.store.evaluate(walk.engine, &site, Some(&own_path), |scope| decode(body, schema, scope));
        let config = walk.take(decoded.await)?;
        if !walk.unmark(&config).is_wholly_known() {
            let detail = format!("A provisioner of {} still has unknown values during apply.", self.address);
            return Err(walk.fail(Diagnostic::error("Configuration contains unknown value", detail).at(&body.span)));
        }
        Ok(config)
    }

    /// The instance's module or, if that has been removed, the innermost caller that is left.
    fn nearest_module(&self) -> &'a Module {
        let (config, path) = (&self.walk.store.configuration.config, self.address.module.path());
        (1..=path.len()).rev().find_map(|depth| config.module(&path[..depth])).unwrap_or(&config.root)
    }
}
