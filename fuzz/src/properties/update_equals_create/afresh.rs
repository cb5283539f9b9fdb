//! Compares an object with the one that was created in its place, from the same configuration.

use planproof::explain::{Difference, differences};
use planproof_model::Value;

use crate::Property;
use crate::case::{FieldId, Input, Outline, ROOT};
use crate::properties::judge::{is_configured, located};
use crate::properties::likeness::{are_alike, is_blank, is_clock_reading, manner};
use crate::properties::{Judge, Sign, Violation};
use crate::trace::{Life, Moment};

struct Comparison<'a> {
    /// The create of the new object.
    now: Moment<'a>,
    outline: &'a Outline,
    property: Property,
    /// How the old object came to be, as opposed to a plain create.
    journey: &'static str,
    life: Life<'a>,
    fresh: Value,
    reached: Value,
}

pub(super) fn check(now: Moment, judge: &mut Judge) {
    let (object, outline) = (&now.object, judge.knowledge.outline.clone());
    let is_at_rest = now.check().is_some_and(|it| it.plan.as_ref().is_some_and(|plan| plan.changes.is_empty()));
    let Some(destroy) =
        now.earlier().take_while(|it| it.step == now.step).last().filter(|_| now.was_applied() && is_at_rest)
    else {
        return;
    };
    let Some((life, reached)) = destroy.life(object).zip(destroy.before.get(object)) else { return };
    let (property, journey) = match &life.configs[..] {
        _ if life.had_fault => (Property::RetryConverges, "After a failure and a retry"),
        _ if life.was_upgraded => (Property::Upgrade, "After the upgrade"),
        [_] => (Property::UnknownEqualsKnown, "With a value that was unknown at first"),
        _ => (Property::UpdateEqualsCreate, "After an update"),
    };
    let in_api = |birth: Moment, inventory: Option<&crate::settings::Inventory>| {
        let before = birth.inventory_before()?;
        let mut new = birth.inventory.as_ref()?.keys().filter(|id| !before.contains_key(*id));
        // With a parent made at the same time, it is the one that the state's id is in.
        let id = birth.stored(object).get("id").and_then(Value::as_str).map(str::to_owned).unwrap_or_default();
        let key = new.clone().find(|key| **key == id).or(new.next().filter(|_| new.next().is_none()))?;
        Value::from_untyped_json(&inventory?.get(key)?.to_string()).ok().filter(|it| !it.is_null())
    };
    let in_api = in_api(now, now.inventory.as_ref()).zip(in_api(life.birth, destroy.inventory_before()));
    let comparison = Comparison {
        now,
        outline: &outline,
        property,
        journey,
        life,
        fresh: now.stored(object),
        reached: reached.value.clone(),
    };
    comparison.compare_states(judge);
    in_api.iter().for_each(|(fresh, reached)| comparison.compare_in_api(fresh, reached, judge));
}

impl Comparison<'_> {
    fn violation(&self, kind: &str, id: FieldId, difference: &Difference) -> Violation {
        let summary = format!("{}, `{}` is not what a new object has", self.journey, self.outline[id].path);
        let violation = Violation::new(self.now, self.property, kind, summary, Sign::ChangedValue).at(id);
        violation.in_manner(manner(&difference.expected, &difference.actual)).explained(explain(difference))
    }

    fn is_configured(&self, id: FieldId) -> bool {
        is_configured(self.now, &self.now.object, id, self.outline)
    }

    fn compare_states(&self, judge: &mut Judge) {
        let mut all = located(self.outline, &self.fresh, &self.reached);
        all.retain(|(_, it)| !are_alike(&it.expected, &it.actual));
        let was_ever_set = |id| self.life.configs.iter().any(|config| config.sets(id, self.outline));
        let (chosen, derived): (Vec<_>, Vec<_>) = all.into_iter().partition(|(id, _)| was_ever_set(*id));
        if chosen.is_empty() {
            return self.compare_derived(derived, judge);
        }
        let parts = self.now.config(&self.now.object).map(|config| config.parts(self.outline)).unwrap_or_default();
        for (id, difference) in chosen {
            // To SDKv2 an empty value is the same as none.
            let is_empty = self.outline.is_legacy && parts.iter().any(|part| part.field == id && part.input.is_empty());
            let is_around_kept =
                self.outline.lineage(id).iter().any(|&it| self.outline[it].computed && !self.is_configured(it));
            if is_around_kept || (self.outline[id].computed && is_empty) {
                let mut violation = self.violation("afresh: kept", id, &difference);
                violation.symptom.property = Property::UpdateEqualsCreate;
                violation.summary = format!(
                    "`{}` keeps its value when it is unset, where a new object has another",
                    self.outline[id].path
                );
                violation.explanation += "\nIf the default is fixed, plan it whenever the attribute is unset.";
                let has_fixed_default = self.has_fixed_default(id, &difference.expected, judge);
                judge.report(self.now, violation.in_manner("").warning_if(!has_fixed_default));
            } else if !judge.is_volatile(id) {
                judge.report(
                    self.now,
                    self.violation("afresh: configured", id, &difference).resting_on(id, &difference),
                );
            }
        }
    }

    /// Whether what a new object gets for an unset attribute is plainly not the server's to choose: the
    /// description names it, the plan already knows it, no configuration could ask for it, or it is no value at
    /// all, which only a replacement could bring back.
    fn has_fixed_default(&self, id: FieldId, default: &Value, judge: &Judge) -> bool {
        let (domain, field) = (&judge.knowledge.domains[id], &self.outline[id]);
        let input = Input::from_value(&default.unmarked_deep());
        let planned = self.now.change(&self.now.object).and_then(|change| change.after.get(&field.name));
        let is_planned =
            field.parent == ROOT && planned.is_some_and(|planned| planned == default && !planned.is_null());
        let is_out_of_reach = matches!(&input, Input::Number(number) if !domain.range.hold(number));
        let is_stuck = default.is_null() && judge.knowledge.behaviour.replacing.contains(&id);
        domain.documented_default.as_ref() == Some(&input) || is_planned || is_out_of_reach || is_stuck
    }

    /// Looks among the computed attributes for one that follows from the configuration, and yet differs.
    fn compare_derived(&self, mut derived: Vec<(FieldId, Difference)>, judge: &mut Judge) {
        let (outline, is_remote) = (self.outline, judge.knowledge.behaviour.is_remote);
        let first_state = self.life.birth.stored(&self.now.object);
        let first = |difference: &Difference| first_state.at(&difference.path).cloned().unwrap_or_default();
        let is_direct = self.life.configs.len() == 1 && !self.life.had_fault;
        derived.retain(|(id, difference)| {
            let is_identifier = outline[*id].name == "id" || outline[*id].name.ends_with("_id");
            // What every new object starts with, and then moves on from, is a counter or a status.
            let is_counter = !is_direct && first(difference) == difference.expected;
            let is_now = is_clock_reading(&difference.expected) && is_remote;
            !is_identifier && !is_counter && !is_now && !judge.is_volatile(*id)
        });
        let Some((id, difference)) = derived.first() else { return };
        // A server may derive a value once and for all, or from the object's past.
        let is_recomputed = first(difference) != difference.actual && outline[*id].parent == ROOT && !is_remote;
        let may_be_intended = self.life.was_upgraded || !(is_direct || is_recomputed);
        let explanation = derived.iter().map(|(_, it)| explain(it)).collect::<Vec<_>>().join("\n");
        let violation = self
            .violation("afresh: computed", *id, difference)
            .in_manner("")
            .warning_if(may_be_intended)
            .explained(explanation);
        judge.report(self.now, derived.iter().fold(violation, |violation, (id, it)| violation.resting_on(*id, it)));
    }

    /// Compares what the API holds for the attributes on which the two states agree.
    fn compare_in_api(&self, fresh: &Value, reached: &Value, judge: &mut Judge) {
        let outline = self.outline;
        for difference in differences(fresh, reached) {
            let Some(name) = difference.path.first().and_then(|step| step.name()) else { continue };
            // The API's names may not be the schema's, but a value that was sent can be recognised.
            let holds = |id: &FieldId| {
                !is_blank(&difference.expected)
                    && difference.expected.as_str().is_some()
                    && self.fresh.get(&outline[*id].name).is_some_and(|it| it.unmarked() == difference.expected)
            };
            let found = outline.member(ROOT, name).or_else(|| outline.members(ROOT).iter().copied().find(holds));
            let Some(id) = found.filter(|&id| outline[id].configurable && !outline[id].write_only) else { continue };
            let field = &outline[id];
            let is_managed = !field.computed || self.is_configured(id);
            let is_hidden = self.fresh.get(&field.name) == self.reached.get(&field.name);
            if is_managed && is_hidden && !are_alike(&difference.expected, &difference.actual) && !judge.is_volatile(id)
            {
                let mut violation = self.violation("afresh: in the API", id, &difference).resting_on(id, &difference);
                violation.summary += " in the API, though the state says that it is";
                violation.sign = Sign::Unseen;
                judge.report(
                    self.now,
                    if field.secret { violation.explained("The values are sensitive.") } else { violation },
                );
            }
        }
    }
}

fn explain(Difference { path, actual, expected, .. }: &Difference) -> String {
    format!("{path} is {actual}, and {expected} in an object created with the same configuration.")
}
