//! Circumstances in which a correct provider may break a property, so that it earns only a warning.

use super::{Observation, Run};
use crate::Property;
use crate::generate::is_inexact;
use crate::input::{Input, Part};

impl Run<'_> {
    pub(super) fn is_excusable(&self, observation: &Observation) -> bool {
        let (outline, object) = (&self.case.subject.outline, self.object());
        let configs = || object.config.iter().chain(&object.life.configs);
        let has = |test: &dyn Fn(&Part) -> bool| configs().any(|config| config.parts(outline).iter().any(test));
        // Few APIs can hold a null inside a collection.
        let has_null = || configs().any(Input::has_null);
        // Many pass their numbers through a double.
        let was_rounded = || {
            let shows_it =
                |part: &Part| observation.attribute.is_some_and(|id| outline.lineage(part.field).contains(&id));
            has(&|part| is_inexact(part.input.known()) && shows_it(part))
        };
        // SDKv2 loses track of an unknown inside a block, whatever the provider does.
        let is_beyond_its_sdk = || {
            let is_in_block = |part: &Part| outline.lineage(part.field).iter().any(|&id| outline[id].is_block);
            outline.is_legacy && has(&|part| matches!(part.input, Input::Later(_)) && is_in_block(part))
        };
        let went_with_predecessor = object.life.may_be_predecessor && observation.symptom.kind == "gone";
        observation.symptom.property != Property::NoPanic
            && (went_with_predecessor || has_null() || was_rounded() || is_beyond_its_sdk())
    }
}
