//! The numeric verbs, as Go writes integers and floats of any size.

use dashu_int::IBig;
use dashu_int::ops::UnsignedAbs;
use planproof_model::{Decimal, Number};

use super::verb::Verb;
use crate::functions::call::whole;

/// `None` if the verb needs an integer and the number is not one.
pub(super) fn apply(verb: &Verb, number: &Number) -> Option<String> {
    let is_integer_verb = matches!(verb.letter, 'b' | 'd' | 'o' | 'x' | 'X');
    let sign = if number.is_sign_negative() && !(is_integer_verb && number.as_i64() == Some(0)) {
        "-"
    } else if verb.has_flag('+') || (number.is_infinite() && !verb.has_flag(' ')) {
        "+"
    } else if verb.has_flag(' ') {
        " "
    } else {
        ""
    };
    Some(match verb.letter {
        _ if is_integer_verb => integer(verb, sign, whole(number)?),
        _ if number.is_infinite() => pad(verb, sign, "Inf", false),
        letter => pad(verb, sign, &float(letter, verb.precision, number), verb.has_flag('0')),
    })
}

/// What `%v` writes.
pub(super) fn general(number: &Number) -> String {
    if number.is_infinite() {
        return number.to_string();
    }
    format!("{}{}", if number.is_sign_negative() { "-" } else { "" }, float('g', None, number))
}

fn pad(verb: &Verb, lead: &str, digits: &str, with_zeros: bool) -> String {
    let padding = if with_zeros { "0" } else { " " }.repeat(verb.width.saturating_sub(lead.len() + digits.len()));
    match (with_zeros, verb.has_flag('-')) {
        (true, _) => [lead, &padding, digits].concat(),
        (false, true) => [lead, digits, &padding].concat(),
        (false, false) => [&padding, lead, digits].concat(),
    }
}

fn integer(verb: &Verb, sign: &str, integer: IBig) -> String {
    let magnitude = integer.unsigned_abs();
    if magnitude.is_zero() && verb.precision == Some(0) {
        return String::new();
    }
    let (prefix, digits) = match verb.letter {
        'b' => ("0b", format!("{magnitude:b}")),
        'o' => ("0", format!("{magnitude:o}")),
        'x' => ("0x", format!("{magnitude:x}")),
        'X' => ("0X", format!("{magnitude:X}")),
        _ => ("", magnitude.to_string()),
    };
    let lead = [sign, if verb.has_flag('#') { prefix } else { "" }].concat();
    let zeros = "0".repeat(verb.precision.unwrap_or(0).saturating_sub(digits.len()));
    pad(verb, &lead, &(zeros + &digits), verb.has_flag('0') && !verb.has_flag('-') && verb.precision.is_none())
}

fn float(letter: char, precision: Option<usize>, number: &Number) -> String {
    let places = precision.unwrap_or(6) as isize;
    let marker = if letter.is_uppercase() { 'E' } else { 'e' };
    match letter {
        'f' => {
            let exact = number.exact_digits();
            let count = exact.point + places;
            fixed(&exact.rounded(count), places)
        }
        'e' | 'E' => scientific(&number.exact_digits().rounded(1 + places), places, marker),
        _ => {
            let significant = places.max(1);
            let decimal = match precision {
                Some(_) => number.exact_digits().rounded(significant),
                None => number.shortest_digits(),
            };
            let count = decimal.digits.len() as isize;
            if (-4..significant).contains(&(decimal.point - 1)) {
                fixed(&decimal, count - decimal.point)
            } else {
                scientific(&decimal, count - 1, marker)
            }
        }
    }
}

fn fixed(decimal: &Decimal, places: isize) -> String {
    with_point_at(decimal, decimal.point, places)
}

fn scientific(decimal: &Decimal, places: isize, marker: char) -> String {
    format!("{}{marker}{:+03}", with_point_at(decimal, 1, places), decimal.point - 1)
}

fn with_point_at(decimal: &Decimal, point: isize, places: isize) -> String {
    let digit =
        |index| usize::try_from(index).ok().and_then(|index| decimal.digits.get(index)).map_or('0', |&d| d.into());
    let whole = ((point - 1).min(0)..point).map(digit);
    whole.chain((places > 0).then_some('.')).chain((point..point + places).map(digit)).collect()
}
