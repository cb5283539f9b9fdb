//! Long histories in which every attribute keeps changing among a few telling values.
//!
//! With so few values for each, any two or three of them soon meet, and so do any two changes.

use super::Generator;
use crate::case::{FieldId, Input, Operation, ROOT, Shape, Step};
use crate::dice::Dice;
use crate::knowledge::LONGEST;

impl Generator<'_> {
    pub(super) fn combinations(&self, dice: &mut Dice) -> Vec<Step> {
        let mut config = self.varied(ROOT, None, dice);
        let mut history = vec![Step::apply(config.clone())];
        let most = if dice.one_in(4) { 12 } else { 6 };
        for _ in 0..2 + dice.below(most - 2) {
            let varied = self.varied(ROOT, Some(&config), dice);
            let next = Some(self.in_place(&config, &varied)).filter(|it| *it != config && !dice.one_in(8));
            let next = next.unwrap_or(varied);
            history.push(match dice.below(12) {
                0 => Operation::Import.into(),
                1 => Operation::Vanish.into(),
                2 | 3 => Operation::Drift(next).into(),
                _ => {
                    config = next;
                    Step::apply(config.clone())
                }
            });
        }
        history
    }

    /// A new value, with about half of the old one's parts left as they were.
    fn varied(&self, id: FieldId, old: Option<&Input>, dice: &mut Dice) -> Input {
        let (outline, domain) = (&self.outline, &self.domains[id]);
        match (&outline[id].shape, old) {
            _ if !domain.supplied.is_empty() || !domain.allowed.is_empty() => {
                self.plain(id, dice.below(domain.plain.len()))
            }
            (Shape::Object(members), _) => {
                let mut object = Input::empty_map();
                for &member in members.iter().filter(|&&member| self.is_settable(member)) {
                    let (field, before) = (&outline[member], old.and_then(|old| old.get(&outline[member].name)));
                    let value = match old {
                        Some(_) if dice.one_in(2) => before.cloned(),
                        _ if id == ROOT && self.base.get(&field.name).is_some_and(Input::has_reference) => {
                            self.base.get(&field.name).cloned()
                        }
                        _ if !field.required && (!self.is_reliable(member) || dice.one_in(4)) => None,
                        _ => Some(self.varied(member, before, dice)),
                    };
                    object.set(&field.name, value);
                }
                self.settle(id, &mut object, dice.pick(members).copied());
                object
            }
            (Shape::List(element) | Shape::Set(element), Some(Input::List(all)))
                if !all.is_empty() && dice.one_in(2) =>
            {
                let vary =
                    |old: &Input| if dice.one_in(3) { old.clone() } else { self.varied(*element, Some(old), dice) };
                Input::List(all.iter().map(vary).collect())
            }
            (Shape::List(element) | Shape::Set(element) | Shape::Map(element), _) => {
                let count = domain.size.clamp(dice.below(4)).min(LONGEST);
                self.collect(id, (0..count).map(|_| self.varied(*element, None, dice)).collect())
            }
            // The first edge values are zero, empty, off and the like.
            _ => {
                let edge = domain.edges.get(dice.below(2)).filter(|_| dice.one_in(3) && !outline[id].is_name());
                let variant = dice.below(domain.suggested.len().max(4));
                edge.filter(|edge| self.is_mild(id, edge)).cloned().unwrap_or_else(|| self.plain(id, variant))
            }
        }
    }
}
