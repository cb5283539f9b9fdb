//! The values that a provider's own code compares against.

use planproof_gocover::{Comparison, Constant, Literal};
use planproof_model::Number;

use super::{Knowledge, LONGEST, text};
use crate::case::{FieldId, Input, Shape};

/// A comparison in the code, with the values that would decide it either way.
#[derive(Clone, Debug)]
pub(crate) struct Condition {
    /// Those that it may be about.
    pub fields: Vec<FieldId>,
    /// The code says which one.
    pub is_placed: bool,
    pub values: Vec<Input>,
    pub block: Option<u32>,
    pub guards: Option<u32>,
}

impl Knowledge {
    pub fn add_constants(&mut self, constants: &[&Constant]) {
        let (outline, slots) = (self.outline.clone(), self.slots());
        for constant in constants {
            let values: Vec<Input> = values(constant).into_iter().filter(text::is_wholly_harmless).collect();
            let shape = if let Some(Input::Number(_)) = values.first() { Shape::Number } else { Shape::Text };
            let fits = |&id: &FieldId| outline[id].shape == shape && !self.is_supplied(id);
            let mut fields: Vec<FieldId> = slots.iter().map(|&id| self.leaf(id)).filter(fits).collect();
            let is_meant = |&id: &FieldId| constant.attribute.as_deref() == Some(outline[id].name.as_str());
            let is_placed = fields.iter().any(is_meant);
            fields.retain(|id| if is_placed { is_meant(id) } else { !outline[*id].is_name() && !outline[*id].secret });
            if values.is_empty() || fields.is_empty() {
                continue;
            }
            for &id in &fields {
                self.domains[id].constants.extend(values.iter().cloned());
                if is_placed {
                    self.domains[id].compared.extend(values.iter().cloned());
                    self.domains[id].add_guesses(values.clone());
                    self.refresh(id);
                }
            }
            self.conditions.push(Condition {
                fields,
                is_placed,
                values,
                block: constant.block,
                guards: constant.guards,
            });
        }
    }
}

fn values(constant: &Constant) -> Vec<Input> {
    match (&constant.value, constant.comparison) {
        (Literal::Text(text), Comparison::Prefix) => vec![Input::Text(format!("{text}a")), Input::text(text)],
        (Literal::Text(text), Comparison::Suffix) => vec![Input::Text(format!("a{text}")), Input::text(text)],
        (Literal::Text(text), Comparison::Part) => vec![Input::Text(format!("a{text}b")), Input::text(text)],
        (Literal::Text(text), _) => vec![Input::text(text)],
        (Literal::Number(number), comparison) => match (number.parse::<i64>(), comparison) {
            (Ok(length), Comparison::Length) => {
                let lengths = [length.saturating_add(1), length].into_iter().filter_map(|it| usize::try_from(it).ok());
                lengths.filter(|it| (2..=LONGEST).contains(it)).map(|it| Input::Text(text::padded("a", it))).collect()
            }
            (Ok(bound), Comparison::Order) => [1, -1, 0].map(|step| Input::whole(bound.saturating_add(step))).to_vec(),
            _ => number.parse::<Number>().ok().map(Input::Number).into_iter().collect(),
        },
    }
}
