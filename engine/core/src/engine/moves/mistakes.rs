//! What can be wrong with `moved` blocks, once the plan has shown which instances are declared.

use std::collections::BTreeMap;

use planproof_model::{Diagnostic, Diagnostics};

use super::endpoint::Place;
use super::{Moves, Statement};
use crate::engine::values::Store;

impl Moves {
    pub fn mistakes(&self, store: &Store) -> Diagnostics {
        let mut errors = Diagnostics::new();
        let mut destinations: BTreeMap<Place, (Place, &Statement)> = BTreeMap::new();
        let mut sources: BTreeMap<Place, (Place, &Statement)> = BTreeMap::new();
        for statement in &self.statements {
            let module = store.graph.module_at(statement.module.iter());
            for frame in module.into_iter().flat_map(|module| store.all_frames(module)) {
                let base = store.frame(frame).address.clone();
                let (from, to) = (statement.from.place(&base), statement.to.place(&base));
                let mut refuse = |summary, detail| errors.push(Diagnostic::error(summary, detail).at(&statement.span));
                if from == to {
                    let detail = format!(
                        "This statement declares a move from {from} to the same address, which is the same as not \
                         declaring this move at all."
                    );
                    refuse("Redundant move statement", detail);
                    continue;
                }
                let noun = from.noun();
                if is_declared(store, &from) {
                    let detail = format!(
                        "This statement declares a move from {from}, but that {noun} is still declared.\n\nChange your \
                         configuration so that it will be declared as {to} instead."
                    );
                    refuse("Moved object still exists", detail);
                }
                let (other, first) = destinations.entry(from.clone()).or_insert((to.clone(), statement));
                if *other != to {
                    let detail = format!(
                        "A statement at {} declared that {from} moved to {other}, but this statement instead declares \
                         that it moved to {to}.\n\nEach {noun} can move to only one destination.",
                        first.span
                    );
                    refuse("Ambiguous move statements", detail);
                }
                let (other, first) = sources.entry(to.clone()).or_insert((from.clone(), statement));
                if *other != from {
                    let detail = format!(
                        "A statement at {} declared that {other} moved to {to}, but this statement instead declares \
                         that {from} moved there.\n\nEach {noun} can have moved from only one source.",
                        first.span
                    );
                    refuse("Ambiguous move statements", detail);
                }
            }
        }
        if let Some(first) = self.cycle.first().filter(|_| errors.is_empty()) {
            let lines: String = self.cycle.iter().map(|at| format!("\n  - {}", self.statements[*at].span)).collect();
            let detail = format!(
                "The following chained move statements form a cycle, and so there is no final location to move objects \
                 to:{lines}"
            );
            errors.push(
                Diagnostic::error("Cyclic dependency in move statements", detail).at(&self.statements[*first].span),
            );
        }
        errors
    }
}

fn is_declared(store: &Store, place: &Place) -> bool {
    let expansion = || match &place.resource {
        Some((resource, _)) => {
            let frame = store.frame_at(&place.module)?;
            let module = store.frame(frame).module;
            store.expansion(frame, store.graph.declared(module, resource)?.0)
        }
        None => {
            let module = store.graph.module_at(place.module.iter().map(|(name, _)| name))?;
            store.expansion(store.frame_at(&place.module.parent()?)?, store.graph.modules[module].call?.0)
        }
    };
    let key = place.resource.as_ref().map(|(_, key)| key).or(place.module.last().map(|(_, key)| key));
    expansion().zip(key).is_some_and(|(expansion, key)| place.is_whole || expansion.contains(key))
}
