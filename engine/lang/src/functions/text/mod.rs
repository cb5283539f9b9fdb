//! Functions on strings. Lengths and positions count grapheme clusters.

pub(super) mod matching;

use planproof_model::Value;
use unicode_segmentation::UnicodeSegmentation;

use super::call::{Call, Outcome, append, check_bytes, check_elements, failure, invalid};
use super::signature::{Function, Parameter, number, string, strings};

pub(super) const STRING: &[Parameter] = &[string("str")];

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("chomp", STRING, |call| Ok(call.text(0).trim_end_matches(['\r', '\n']).into())),
    Function::new("endswith", &[string("str"), string("suffix")], |call| {
        Ok(call.text(0).ends_with(call.text(1)).into())
    })
    .gives_bool(),
    Function::new("indent", &[number("spaces"), string("str")], indent),
    Function::new("join", &[string("separator"), strings("lists")], join).variadic(),
    Function::new("lower", STRING, |call| Ok(map_characters(call, to_lower))),
    Function::new("split", &[string("separator"), string("str")], split).gives_strings(),
    Function::new("startswith", &[string("str").unknown(), string("prefix")], startswith).gives_bool(),
    Function::new("strcontains", &[string("str"), string("substr")], |call| {
        Ok(call.text(0).contains(call.text(1)).into())
    })
    .gives_bool()
    .nullable(),
    Function::new("strrev", STRING, |call| Ok(call.text(0).graphemes(true).rev().collect::<String>().into())),
    Function::new("substr", &[string("str"), number("offset"), number("length")], substr),
    Function::new("title", STRING, title),
    Function::new("trim", &[string("str"), string("cutset")], |call| {
        Ok(call.text(0).trim_matches(|c| call.text(1).contains(c)).into())
    }),
    Function::new("trimprefix", &[string("str"), string("prefix")], |call| {
        Ok(call.text(0).strip_prefix(call.text(1)).unwrap_or(call.text(0)).into())
    }),
    Function::new("trimspace", STRING, |call| Ok(call.text(0).trim().into())),
    Function::new("trimsuffix", &[string("str"), string("suffix")], |call| {
        Ok(call.text(0).strip_suffix(call.text(1)).unwrap_or(call.text(0)).into())
    }),
    Function::new("upper", STRING, |call| Ok(map_characters(call, to_upper))),
];

pub(super) fn count_graphemes(text: &str) -> usize {
    if text.is_ascii() && !text.contains('\r') { text.len() } else { text.graphemes(true).count() }
}

/// The text split after its first `count` graphemes, or at its end.
pub(super) fn split_graphemes(text: &str, count: usize) -> (&str, &str) {
    text.split_at(text.grapheme_indices(true).nth(count).map_or(text.len(), |(offset, _)| offset))
}

fn map_characters(call: &Call, change: impl FnMut(char) -> char) -> Value {
    call.text(0).chars().map(change).collect::<String>().into()
}

/// Go changes case one character for one, so `ß` has no capital.
fn to_upper(c: char) -> char {
    let mut upper = c.to_uppercase();
    match (c, upper.len()) {
        (_, 1) => upper.next(),
        // Greek vowels with an iota beneath.
        ('ᾀ'..='ᾇ' | 'ᾐ'..='ᾗ' | 'ᾠ'..='ᾧ', _) => char::from_u32(u32::from(c) + 8),
        ('ᾳ' | 'ῃ' | 'ῳ', _) => char::from_u32(u32::from(c) + 9),
        _ => None,
    }
    .unwrap_or(c)
}

fn to_lower(c: char) -> char {
    c.to_lowercase().next().unwrap_or(c)
}

fn to_title(c: char) -> char {
    match c {
        'Ǆ'..='ǆ' => 'ǅ',
        'Ǉ'..='ǉ' => 'ǈ',
        'Ǌ'..='ǌ' => 'ǋ',
        'Ǳ'..='ǳ' => 'ǲ',
        // Georgian has capitals, but never starts a word with one.
        'ა'..='ჿ' => c,
        _ => to_upper(c),
    }
}

fn title(call: &Call) -> Outcome {
    let separates = |c: char| if c.is_ascii() { !c.is_ascii_alphanumeric() && c != '_' } else { c.is_whitespace() };
    let mut previous = ' ';
    Ok(map_characters(call, |c| if separates(std::mem::replace(&mut previous, c)) { to_title(c) } else { c }))
}

fn indent(call: &Call) -> Outcome {
    let spaces = usize::try_from(call.integer(0)?).map_err(|_| invalid(0, "must not be negative"))?;
    let text = call.text(1);
    check_bytes(spaces.saturating_mul(text.matches('\n').count().max(1)).saturating_add(text.len()))?;
    Ok(text.replace('\n', &format!("\n{}", " ".repeat(spaces))).into())
}

fn join(call: &Call) -> Outcome {
    if call.arguments.len() < 2 {
        return Err(failure("at least one list is required"));
    } else if !call.are_wholly_known() {
        return Ok(call.unknown());
    }
    let (mut joined, mut separator) = (String::new(), "");
    for position in 1..call.arguments.len() {
        for (index, item) in call.elements(position).iter().enumerate() {
            let null = || {
                let list = if call.arguments.len() > 2 { format!(" of list {position}") } else { String::new() };
                invalid(position, format_args!("element {index}{list} is null; cannot concatenate null values"))
            };
            joined.push_str(std::mem::replace(&mut separator, call.text(0)));
            append(&mut joined, item.as_str().ok_or_else(null)?)?;
        }
    }
    Ok(joined.into())
}

fn split(call: &Call) -> Outcome {
    let (separator, text) = (call.text(0), call.text(1));
    // An empty separator gives the characters, without the empty pieces at both ends.
    let pieces = text.split(separator).filter(|piece| !(piece.is_empty() && separator.is_empty()));
    check_elements(pieces.clone().count())?;
    Ok(call.sequence(pieces.map(Value::from)))
}

fn startswith(call: &Call) -> Outcome {
    let wanted = call.text(1);
    let start = call[0].refinement().map_or(call.text(0), |known| &known.prefix);
    Ok(if call[0].is_unknown() && start.len() < wanted.len() {
        call.unknown()
    } else {
        start.starts_with(wanted).into()
    })
}

fn substr(call: &Call) -> Outcome {
    let (text, offset, length) = (call.text(0), call.integer(1)?, call.integer(2)?);
    let start = if offset < 0 { (offset + count_graphemes(text) as i64).max(0) } else { offset };
    let (_, rest) = split_graphemes(text, start as usize);
    // Terraform reads a length of zero as "the rest" when the offset counts from the end.
    let takes_rest = length < 0 || (length == 0 && offset < 0);
    Ok(if takes_rest { rest } else { split_graphemes(rest, length as usize).0 }.into())
}
