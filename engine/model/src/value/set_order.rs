//! The order in which Terraform lists a set's elements.

use std::fmt::Write;

use super::{Kind, Value};
use crate::{GoQuoted, Number, Text};

/// The variants are in Terraform's order: known values, then unknowns, then nulls.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Bool(bool),
    Number(Number),
    String(Text),
    Structure(String),
    Unknown,
    Null,
}

/// Sorts elements and drops repeats. Two elements with unknowns in them may differ, so both stay.
pub(super) fn arrange(items: &mut Vec<Value>) {
    if items.len() < 2 {
        return;
    }
    let mut ranked: Vec<(Rank, Value)> = items.drain(..).map(|item| (rank(&item), item)).collect();
    ranked.sort_by(|a, b| a.0.cmp(&b.0));
    for alike in ranked.chunk_by(|a, b| a.0 == b.0) {
        match alike {
            [(_, only)] => items.push(only.clone()),
            _ => {
                let mut seen = std::collections::HashSet::new();
                let alike = alike.iter().map(|(_, item)| item);
                items.extend(alike.filter(|item| !item.is_wholly_known() || seen.insert(*item)).cloned());
            }
        }
    }
}

fn rank(value: &Value) -> Rank {
    match value.kind() {
        Kind::Null => Rank::Null,
        Kind::Unknown => Rank::Unknown,
        Kind::Bool(flag) => Rank::Bool(flag),
        Kind::Number(number) => Rank::Number(number.clone()),
        Kind::String(text) => Rank::String(text.clone()),
        _ => {
            let mut spelling = String::new();
            spell(value, &mut spelling);
            Rank::Structure(spelling)
        }
    }
}

/// Terraform orders structures by this spelling of them.
fn spell(value: &Value, out: &mut String) {
    fn members<'a>(out: &mut String, brackets: [char; 2], items: impl Iterator<Item = (Option<&'a Text>, &'a Value)>) {
        out.push(brackets[0]);
        for (key, item) in items {
            if let Some(key) = key {
                let _ = write!(out, "{}:", GoQuoted(key));
            }
            spell(item, out);
            out.push(';');
        }
        out.push(brackets[1]);
    }
    match value.kind() {
        Kind::Null => out.push('~'),
        Kind::Unknown => out.push('?'),
        Kind::Bool(flag) => out.push(if flag { 'T' } else { 'F' }),
        Kind::Number(number) => out.push_str(&number.ten_digits()),
        Kind::String(text) => {
            let _ = write!(out, "{}", GoQuoted(text));
        }
        Kind::List(items) | Kind::Set(items) => members(out, ['[', ']'], items.iter().map(|item| (None, item))),
        Kind::Tuple(items) => members(out, ['<', '>'], items.iter().map(|item| (None, item))),
        Kind::Map(entries) => members(out, ['{', '}'], entries.iter().map(|(key, item)| (Some(key), item))),
        Kind::Object(entries) => members(out, ['<', '>'], entries.iter().map(|(_, item)| (None, item))),
    }
}
