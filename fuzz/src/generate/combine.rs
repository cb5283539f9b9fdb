//! Long histories in which every attribute keeps changing among a few telling values.
//!
//! With so few values for each, any two or three of them soon meet, and so do any two changes.

use super::domain::LONGEST;
use super::{Dice, Knowledge};
use crate::history::{History, Operation, Step};
use crate::input::Input;
use crate::outline::{FieldId, ROOT, Shape};

impl Knowledge {
    pub(super) fn combinations(&self, dice: &mut Dice) -> History {
        let mut config = self.stirred(ROOT, None, dice);
        let mut history = vec![Step::apply(config.clone())];
        let most = if dice.one_in(4) { 12 } else { 6 };
        for _ in 0..2 + dice.below(most - 2) {
            let stirred = self.stirred(ROOT, Some(&config), dice);
            let next = Some(self.in_place(&config, &stirred)).filter(|it| *it != config && !dice.one_in(8));
            let next = next.unwrap_or(stirred);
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
    fn stirred(&self, id: FieldId, old: Option<&Input>, dice: &mut Dice) -> Input {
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
                        _ if !field.required && (self.domains[member].troublesome || dice.one_in(4)) => None,
                        _ => Some(self.stirred(member, before, dice)),
                    };
                    object.set(&field.name, value);
                }
                self.settle(id, &mut object, dice.pick(members).copied());
                object
            }
            (Shape::List(element) | Shape::Set(element), Some(Input::List(all)))
                if !all.is_empty() && dice.one_in(2) =>
            {
                let stir =
                    |old: &Input| if dice.one_in(3) { old.clone() } else { self.stirred(*element, Some(old), dice) };
                Input::List(all.iter().map(stir).collect())
            }
            (Shape::List(element) | Shape::Set(element) | Shape::Map(element), _) => {
                let count = domain.size.clamp(dice.below(4)).min(LONGEST);
                self.collect(id, (0..count).map(|_| self.stirred(*element, None, dice)).collect())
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
