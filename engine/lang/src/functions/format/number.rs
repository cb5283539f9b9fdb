//! The numeric verbs, as Go writes integers and floats of any size.

use dashu_int::ops::UnsignedAbs;
use dashu_int::{IBig, UBig};
use planproof_model::Number;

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
            let exact = Decimal::exact(number);
            exact.rounded(exact.point + places).fixed(places)
        }
        'e' | 'E' => Decimal::exact(number).rounded(1 + places).scientific(places, marker),
        _ => {
            let significant = places.max(1);
            let decimal = match precision {
                Some(_) => Decimal::exact(number).rounded(significant),
                None => Decimal::shortest(number),
            };
            let count = decimal.digits.len() as isize;
            if (-4..significant).contains(&(decimal.point - 1)) {
                decimal.fixed(count - decimal.point)
            } else {
                decimal.scientific(count - 1, marker)
            }
        }
    }
}

/// The magnitude 0.`digits` × 10^`point`, with no zero at either end of the digits.
struct Decimal {
    digits: Vec<u8>,
    point: isize,
}

impl Decimal {
    fn new(digits: &[u8], point: isize) -> Decimal {
        let is_significant = |digit: &u8| *digit != b'0';
        match (digits.iter().position(is_significant), digits.iter().rposition(is_significant)) {
            (Some(first), Some(last)) => {
                Decimal { digits: digits[first..=last].to_vec(), point: point - first as isize }
            }
            _ => Decimal { digits: Vec::new(), point: 1 },
        }
    }

    /// Every digit of the binary number.
    fn exact(number: &Number) -> Decimal {
        let (significand, exponent) = number.binary_parts().unwrap_or_default();
        let halvings = exponent.min(0).unsigned_abs();
        let scaled = (significand.unsigned_abs() << exponent.max(0) as usize) * UBig::from(5u8).pow(halvings);
        let digits = scaled.to_string();
        Decimal::new(digits.as_bytes(), digits.len() as isize - halvings as isize)
    }

    /// The fewest digits that tell the number from its neighbours.
    fn shortest(number: &Number) -> Decimal {
        let text = number.abs().to_string();
        Decimal::new(text.replace('.', "").as_bytes(), text.find('.').unwrap_or(text.len()) as isize)
    }

    /// Rounds half to even.
    fn rounded(&self, count: isize) -> Decimal {
        let Ok(count) = usize::try_from(count) else {
            return Decimal::new(&[], 0);
        };
        let (kept, dropped) = self.digits.split_at(count.min(self.digits.len()));
        let is_odd = kept.last().is_some_and(|digit| digit % 2 == 1);
        // The leading zero takes a carry.
        let mut digits = [b"0", kept].concat();
        if dropped > b"5".as_slice() || (dropped == b"5" && is_odd) {
            while digits.pop_if(|digit| *digit == b'9').is_some() {}
            if let Some(last) = digits.last_mut() {
                *last += 1;
            }
        }
        Decimal::new(&digits, self.point + 1)
    }

    fn fixed(&self, places: isize) -> String {
        self.with_point_at(self.point, places)
    }

    fn scientific(&self, places: isize, marker: char) -> String {
        format!("{}{marker}{:+03}", self.with_point_at(1, places), self.point - 1)
    }

    fn with_point_at(&self, point: isize, places: isize) -> String {
        let digit =
            |index| usize::try_from(index).ok().and_then(|index| self.digits.get(index)).map_or('0', |&d| d.into());
        let whole = ((point - 1).min(0)..point).map(digit);
        whole.chain((places > 0).then_some('.')).chain((point..point + places).map(digit)).collect()
    }
}
