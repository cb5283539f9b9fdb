//! From a step to a configuration that the engine can run, parsing no text twice.

use std::sync::Arc;

use planproof_engine::{Configuration, PlanOptions};
use planproof_lang::config::{self, Inputs, LoadOptions};
use planproof_lang::files::{Disk, Files, Memory, Overlay};

use super::{Loaded, Run, Stopped};
use crate::harness::lock::lock;
use crate::harness::step::{Base, Input, Step};

/// How many configurations a harness remembers.
const REMEMBERED: usize = 4;

impl Run {
    pub fn load(&mut self, step: Step) -> Result<Arc<Loaded>, Stopped> {
        self.load_for(step, false)
    }

    pub(super) fn load_for(&mut self, mut step: Step, is_query: bool) -> Result<Arc<Loaded>, Stopped> {
        let mut known = None;
        if step.base == Base::Current {
            let current = lock(&self.history).current.clone();
            known = current.as_ref().filter(|_| step.files.is_empty() && !is_query).map(|it| it.configuration.clone());
            let earlier = current.map_or_else(|| Step::hcl(""), |it| it.step.clone());
            step.base = earlier.base;
            step.files.splice(..0, earlier.files);
            step.inputs.splice(..0, earlier.inputs);
        }
        if step.base == Base::Nothing && known.is_none() {
            let is_it =
                |it: &&Arc<Loaded>| it.is_query == is_query && it.step.base == step.base && it.step.files == step.files;
            known = lock(&self.history).recent.iter().find(is_it).map(|it| it.configuration.clone());
        }
        let dialect = self.accept(config::dialect_or_environment(self.settings.dialect))?;
        // A variable can decide where a module is read from.
        let known =
            known.filter(|it| it.config().modules().all(|it| it.dialect == dialect && !it.is_shaped_by_variables()));
        let (is_new, inputs) = (known.is_none(), inputs(&step.inputs));
        let configuration = match known {
            Some(configuration) => configuration,
            None => {
                let shared = self.settings.variables.iter().map(|(name, it)| Input::Value(name.clone(), it.clone()));
                let all = self::inputs(shared.collect::<Vec<_>>().iter().chain(&step.inputs));
                let options = LoadOptions::default().query(is_query).inputs(all).dialect(dialect);
                let options = options.workspace(self.engine.workspace.clone());
                Configuration::new(Arc::new(self.accept(config::load(files(&step), &options))?))
            }
        };
        self.record.configuration = Some(configuration.clone());
        self.record.diagnostics.extend(configuration.config().warnings.iter().cloned());

        let shared = self
            .settings
            .variables
            .iter()
            .filter(|(name, _)| configuration.config().root.variables.contains_key(*name));
        let shared: Vec<_> = shared.map(|(name, value)| Input::Value(name.clone(), value.clone())).collect();
        let inputs = if shared.is_empty() { inputs } else { self::inputs(shared.iter().chain(&step.inputs)) };
        let mut variables = configuration.variables(&inputs, &mut self.record.diagnostics);
        for error in variables.as_mut().err().into_iter().flat_map(|errors| errors.iter_mut()) {
            if error.summary == "No value for required variable" {
                error.help.push("give it with `Step::var`".into());
            }
        }
        let mut options = step.options.clone();
        options.variables = self.accept(variables)?;
        self.record.trace.marked.extend(configuration.secret_values(&options.variables));

        let loaded = Arc::new(Loaded { step, configuration, options, is_query });
        if is_new {
            let recent = &mut lock(&self.history).recent;
            recent.truncate(REMEMBERED - 1);
            recent.insert(0, loaded.clone());
        }
        Ok(loaded)
    }

    /// Makes a configuration that was loaded elsewhere the current one.
    pub fn adopt(&mut self, configuration: Arc<Configuration>, options: PlanOptions) -> Arc<Loaded> {
        self.record.configuration = Some(configuration.clone());
        self.record.trace.marked.extend(configuration.secret_values(&options.variables));
        let folder = Step::folder(configuration.config().files.absolute(&configuration.config().root.folder));
        let step = options.variables.values.iter().fold(folder, |step, (name, value)| step.var(name, value));
        let loaded = Arc::new(Loaded { step, configuration, options, is_query: false });
        self.commit_to(&loaded);
        loaded
    }
}

fn inputs<'a>(given: impl IntoIterator<Item = &'a Input>) -> Inputs {
    given.into_iter().fold(Inputs::default(), |inputs, input| match input {
        Input::Value(name, value) => inputs.value(name.clone(), value.clone()),
        Input::Text(name, text) => inputs.text(name.clone(), text.clone()),
        Input::File(path) => inputs.file(path.clone()),
    })
}

fn files(step: &Step) -> Arc<dyn Files> {
    let added = step.files.iter().map(|(path, text)| (path, text.as_bytes())).collect::<Memory>();
    match &step.base {
        Base::Folder(folder) if step.files.is_empty() => Arc::new(Disk::new(folder)),
        Base::Folder(folder) => Arc::new(Overlay::new(Disk::new(folder), added)),
        _ => Arc::new(added),
    }
}
