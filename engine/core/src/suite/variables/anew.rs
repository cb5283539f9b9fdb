//! Where there is no graph, each run evaluates the variables anew. They do not see each other: only what is given from
//! outside, the module's defaults, and the outputs of the last apply of each state.

use planproof_lang::Target;
use planproof_lang::config::Module;
use planproof_lang::config::testing::Run;
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostics, Marks, Text, Type, Value};

use super::{ForRun, Variables};
use crate::State;
use crate::suite::order::references;
use crate::suite::scope::Bindings;

impl Variables<'_> {
    pub(super) fn remember_state(&mut self, run: &Run, state: &State) {
        if let Some(earlier) = self.appliers.insert(run.state_key.clone(), run.name.clone()) {
            self.runs.remove(&earlier);
        }
        let sensitive = state.outputs().values().filter(|output| output.sensitive);
        self.secrets.extend(sensitive.map(|output| output.value.clone().marked(Marks::SENSITIVE)));
        let outputs = state.outputs().iter().map(|(name, output)| (name.clone(), output.value.clone()));
        self.runs.insert(run.name.clone(), Value::object(outputs));
    }

    pub(super) fn for_run_anew(&mut self, run: &Run, module: &Module) -> Result<ForRun, Diagnostics> {
        let with_defaults = |name: &Text, value: Value| match module.variables.get(name).and_then(|it| it.ty.as_ref()) {
            Some(ty) => ty.apply_defaults(&value),
            None => value,
        };
        let defaults = module.variables.iter().filter_map(|(name, it)| Some((name.clone(), it.default.clone()?)));
        let mut outside: SortedMap<Text, Value> = defaults.collect();
        for (name, value) in self.file.external.as_given() {
            outside.insert(name.clone(), with_defaults(name, value?));
        }
        let (variables, runs) = (Value::object(outside.clone()), Value::object(self.runs.clone()));
        let written = |name: &Text| {
            let expr = run.variables.get(name).or_else(|| self.file.variables.get(name))?;
            Some(self.evaluate_among(expr, &variables, &runs))
        };

        let values = module.variables.keys().filter_map(|name| Some(written(name)?.map(|it| (name.clone(), it))));
        let mut values = values.collect::<Result<SortedMap<_, _>, _>>()?;
        self.complete(&mut values, run, module)?;

        let mut for_assertions = Bindings::new();
        for reference in references(run.assertion_exprs()) {
            let Target::Variable(name) = &reference.target else { continue };
            let own = written(name).map(|value| value.unwrap_or(Value::unknown(Type::Dynamic)));
            let value = own.map(|value| with_defaults(name, value)).or_else(|| outside.get(name).cloned());
            let marks = module.variables.get(name).map_or(Marks::NONE, |variable| variable.marks());
            for_assertions.extend(value.map(|value| (reference.target, value.marked(marks))));
        }
        let given = outside.into_iter().chain(values.clone().into_iter().filter(|(_, value)| !value.is_null()));
        let runs = self.runs.iter().map(|(name, outputs)| (Target::Run(name.clone()), outputs.clone()));
        let for_providers = given.map(|(name, value)| (Target::Variable(name), value)).chain(runs).collect();
        Ok(ForRun { values, for_assertions, for_providers })
    }
}
