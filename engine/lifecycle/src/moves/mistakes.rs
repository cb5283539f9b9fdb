//! What can be wrong with `moved` blocks, once the plan has shown which instances are declared.

use planproof_model::sorted::{self, SortedMap};
use planproof_model::{Diagnostic, Diagnostics, Span};

use super::endpoint::Place;
use super::{Moves, Statement};
use crate::values::Store;

impl Moves {
    pub fn mistakes(&self, store: &Store) -> Diagnostics {
        let mut errors = Diagnostics::new();
        let mut destinations: SortedMap<Place, (Place, &Statement)> = SortedMap::new();
        let mut sources: SortedMap<Place, (Place, &Statement)> = SortedMap::new();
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
                let short = noun.rsplit(' ').next().unwrap_or(noun);
                if is_declared(store, &from) {
                    let place = declaration(store, &from).map(|span| format!(" at {}", span.beginning()));
                    let detail = format!(
                        "This statement declares a move from {from}, but that {noun} is still declared{}.\n\nChange \
                         your configuration so that this {short} will be declared as {to} instead.",
                        place.unwrap_or_default()
                    );
                    refuse("Moved object still exists", detail);
                }
                let (other, first) = destinations.entry(from.clone()).or_insert((to.clone(), statement));
                if *other != to {
                    let detail = format!(
                        "A statement at {} declared that {from} moved to {other}, but this statement instead declares \
                         that it moved to {to}.\n\nEach {noun} can move to only one destination {short}.",
                        first.span.beginning()
                    );
                    refuse("Ambiguous move statements", detail);
                }
                let (other, first) = sources.entry(to.clone()).or_insert((from.clone(), statement));
                if *other != from {
                    let detail = format!(
                        "A statement at {} declared that {other} moved to {to}, but this statement instead declares \
                         that {from} moved there.\n\nEach {noun} can have moved from only one source {short}.",
                        first.span.beginning()
                    );
                    refuse("Ambiguous move statements", detail);
                }
            }
        }
        if let Some(first) = self.cycle.first().filter(|_| errors.is_empty()) {
            let line = |at: &usize| {
                let Statement { span, written: [from, to], .. } = &self.statements[*at];
                format!("\n  - {}: {from} → {to}", span.beginning())
            };
            let mut lines: Vec<String> = self.cycle.iter().map(line).collect();
            sorted::sort(&mut lines);
            let detail = format!(
                "The following chained move statements form a cycle, and so there is no final location to move objects \
                 to:{}\n\nA chain of move statements must end with an address that doesn't appear in any other \
                 statements, and which typically also refers to an object still declared in the configuration.",
                lines.concat()
            );
            errors.push(
                Diagnostic::error("Cyclic dependency in move statements", detail).at(&self.statements[*first].span),
            );
        }
        errors
    }
}

/// The block's header, or for one instance the expression that repeats it.
fn declaration(store: &Store, place: &Place) -> Option<Span> {
    let (config, path) = (&store.configuration.config, place.module.path());
    let (span, repetition) = match &place.resource {
        Some((resource, _)) => config.module(&path)?.resources.get(resource).map(|it| (&it.span, &it.repetition))?,
        None => config.module(&path.parent()?)?.calls.get(path.last()?).map(|it| (&it.span, &it.repetition))?,
    };
    Some(repetition.expr().filter(|_| !place.is_whole).map_or(span, |expr| expr.span()).clone())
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
