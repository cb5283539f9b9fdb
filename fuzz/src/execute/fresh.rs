//! However an object came to its configuration, it must end as one that was created with it.

use planproof::explain::{Difference, differences};
use planproof_model::Value;

use super::apply::Attempt;
use super::likeness::{are_alike, is_blank, is_clock_reading};
use super::{Flow, Life, Observation, Run, Stop, sets};
use crate::Property;
use crate::history::Step;
use crate::input::Input;
use crate::outline::{FieldId, ROOT};
use crate::report::{Action, Sign};

/// An object as its state and the author's inventory show it.
struct Snapshot {
    state: Value,
    in_api: Value,
}

impl Run<'_> {
    pub(super) fn compare_last_with_fresh(&mut self) -> Flow {
        if self.objects.iter().any(|object| object.config.is_some() && !object.is_settled) {
            return Ok(());
        }
        self.current = self.objects.iter().position(|object| object.is_settled).unwrap_or(0);
        self.compare_with_fresh()
    }

    /// Destroys the current object, creates it afresh, and compares the two.
    pub(super) fn compare_with_fresh(&mut self) -> Flow {
        let object = self.object().clone();
        let Some(config) = object.config.as_ref().map(Input::wholly_known) else { return Ok(()) };
        let life = &object.life;
        let (property, journey) = match &life.configs[..] {
            _ if life.had_fault => (Property::RetryConverges, "After a failure and a retry"),
            _ if life.was_upgraded => (Property::Upgrade, "After the upgrade"),
            [only] if only.has_unknown() => (Property::UnknownEqualsKnown, "With a value that was unknown at first"),
            [] | [_] => return Ok(()),
            _ => (Property::UpdateEqualsCreate, "After an update"),
        };
        let is_wanted = self.goal().is_none_or(|goal| goal.kind.starts_with("afresh")) && !self.has_reached_goal();
        if !object.is_settled || !is_wanted || (self.case.must_stop)() {
            return Ok(());
        }
        let reached = self.snapshot()?;
        let transcript_steps = self.transcript.len();
        self.destroy(None)?;
        let Attempt::Applied = self.attempt(&Step::apply(config.clone()), &config)? else { return Err(Stop::Done) };
        self.trial.applied.pop();
        let fresh = self.snapshot()?;
        self.transcript.truncate(transcript_steps);
        self.checking(Action::CreateAfresh, |run| {
            let comparison = Comparison { property, journey, life };
            run.compare_states(&comparison, &fresh.state, &reached.state);
            run.compare_in_api(&comparison, &fresh, &reached);
            Ok(())
        })
    }

    fn snapshot(&mut self) -> Flow<Snapshot> {
        let id = self.object().life.inventory_id.clone();
        let listed = self.case.session.inventory()?.zip(id).and_then(|(mut all, id)| all.remove(&id));
        let in_api = listed.and_then(|json| Value::from_untyped_json(&json.to_string()).ok()).unwrap_or_default();
        Ok(Snapshot { state: self.stored(), in_api })
    }

    fn compare_states(&mut self, comparison: &Comparison, fresh: &Value, reached: &Value) {
        let subject = self.case.subject;
        let mut all = self.located_differences(fresh, reached);
        all.retain(|(_, it)| !are_alike(&it.expected, &it.actual));
        let was_ever_set = |id| comparison.life.configs.iter().any(|config| sets(config, id, subject));
        let (chosen, derived): (Vec<_>, Vec<_>) = all.into_iter().partition(|(id, _)| was_ever_set(*id));
        if chosen.is_empty() {
            return self.compare_derived(comparison, derived);
        }
        for (id, difference) in chosen {
            let field = &subject.outline[id];
            // To SDKv2 an empty value is the same as none.
            let is_unset = !self.is_configured(id) || (subject.outline.is_legacy && self.is_configured_empty(id));
            let is_kept = field.computed && is_unset;
            if !is_kept && self.case.habits.volatile.contains(&id) {
                continue;
            }
            let mut observation = if is_kept {
                let summary =
                    format!("`{}` keeps its value when it is unset, where a new object has another", field.path);
                Observation::new(Property::UpdateEqualsCreate, "afresh: kept", summary, Sign::ChangedValue)
                    .warning_if(!self.has_fixed_default(id, &difference.expected))
            } else {
                comparison.observation("afresh: configured", &field.path)
            };
            if !is_kept {
                observation = observation.resting_on(id, &difference);
            }
            self.observe(observation.at(id), || match is_kept {
                true => explain(&difference) + "\nIf the default is fixed, plan it whenever the attribute is unset.",
                false => explain(&difference),
            });
        }
    }

    fn is_configured_empty(&self, id: FieldId) -> bool {
        let parts = self.object().config.iter().flat_map(|config| config.parts(&self.case.subject.outline));
        parts.filter(|part| part.field == id).any(|part| part.input.is_empty())
    }

    /// Whether what a new object gets for an unset attribute is plainly not the server's to choose: the
    /// description names it, the plan already knows it, no configuration could ask for it, or it is no value at
    /// all, which only a replacement could bring back.
    fn has_fixed_default(&mut self, id: FieldId, default: &Value) -> bool {
        let (knowledge, field) = (&*self.case.knowledge, &self.case.subject.outline[id]);
        let input = Input::from_value(&default.unmarked_deep());
        let is_planned = field.parent == ROOT
            && self
                .object()
                .life
                .first_plan
                .get(&field.name)
                .is_some_and(|planned| planned == default && !planned.is_null());
        let is_out_of_reach = matches!(input, Input::Number(_)) && knowledge.is_out_of_range(id, &input);
        let is_stuck = default.is_null() && self.case.habits.replacing.contains(&id);
        knowledge.documented_default(id) == Some(&input) || is_planned || is_out_of_reach || is_stuck
    }

    /// Looks among the computed attributes for one that follows from the configuration, and yet differs.
    fn compare_derived(&mut self, comparison: &Comparison, mut derived: Vec<(FieldId, Difference)>) {
        let outline = &self.case.subject.outline;
        let first =
            |difference: &Difference| comparison.life.first_state.at(&difference.path).cloned().unwrap_or_default();
        let is_direct = comparison.life.configs.len() == 1 && !comparison.life.had_fault;
        derived.retain(|(id, difference)| {
            let is_identifier = outline[*id].name == "id" || outline[*id].name.ends_with("_id");
            // What every new object starts with, and then moves on from, is a counter or a status.
            let is_counter = !is_direct && first(difference) == difference.expected;
            let is_now = is_clock_reading(&difference.expected) && self.case.habits.is_remote;
            !is_identifier && !is_counter && !is_now && !self.case.habits.volatile.contains(id)
        });
        let Some((id, difference)) = derived.first() else { return };
        // A server may derive a value once and for all, or from the object's past.
        let is_recomputed =
            first(difference) != difference.actual && outline[*id].parent == ROOT && !self.case.habits.is_remote;
        let may_be_intended = comparison.life.was_upgraded || !(is_direct || is_recomputed);
        let mut observation =
            comparison.observation("afresh: computed", &outline[*id].path).at(*id).warning_if(may_be_intended);
        observation = derived.iter().fold(observation, |observation, (id, it)| observation.resting_on(*id, it));
        self.observe(observation, || derived.iter().map(|(_, it)| explain(it)).collect::<Vec<_>>().join("\n"));
    }

    /// Compares what the API holds for the attributes on which the two states agree.
    fn compare_in_api(&mut self, comparison: &Comparison, fresh: &Snapshot, reached: &Snapshot) {
        let outline = &self.case.subject.outline;
        if fresh.in_api.is_null() || reached.in_api.is_null() {
            return;
        }
        for difference in differences(&fresh.in_api, &reached.in_api) {
            let Some(name) = difference.path.first().and_then(|step| step.name()) else { continue };
            // The API's names may not be the schema's, but a value that was sent can be recognised.
            let holds = |id: &FieldId| {
                !is_blank(&difference.expected)
                    && difference.expected.as_str().is_some()
                    && fresh.state.get(&outline[*id].name).is_some_and(|it| it.unmarked() == difference.expected)
            };
            let found = outline.member(ROOT, name).or_else(|| outline.members(ROOT).iter().copied().find(holds));
            let Some(id) = found.filter(|&id| outline[id].configurable && !outline[id].write_only) else { continue };
            let field = &outline[id];
            let is_managed = !field.computed || self.is_configured(id);
            let is_hidden = fresh.state.get(&field.name) == reached.state.get(&field.name);
            if is_managed
                && is_hidden
                && !are_alike(&difference.expected, &difference.actual)
                && !self.case.habits.volatile.contains(&id)
            {
                let mut observation =
                    comparison.observation("afresh: in the API", &field.path).at(id).resting_on(id, &difference);
                observation.summary += " in the API, though the state says that it is";
                observation.sign = Sign::Unseen;
                self.observe(observation, || {
                    if field.secret { "The values are sensitive.".to_owned() } else { explain(&difference) }
                });
            }
        }
    }
}

/// How an object came to be, as opposed to a plain create.
struct Comparison<'a> {
    property: Property,
    journey: &'static str,
    life: &'a Life,
}

impl Comparison<'_> {
    fn observation(&self, kind: &str, path: &str) -> Observation {
        let summary = format!("{}, `{path}` is not what a new object has", self.journey);
        Observation::new(self.property, kind, summary, Sign::ChangedValue)
    }
}

fn explain(difference: &Difference) -> String {
    format!(
        "{} is {}, and {} in an object created with the same configuration.",
        difference.path, difference.actual, difference.expected
    )
}
