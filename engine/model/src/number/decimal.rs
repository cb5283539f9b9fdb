//! Numbers to and from decimal text.

use std::num::IntErrorKind;
use std::str::FromStr;

use dashu_int::IBig;
use dashu_int::ops::{BitTest, UnsignedAbs};

use super::{DECIMAL_PRECISION, Decimal, Number, NumberError};

pub(super) const MAX_EXPONENT: isize = 10_000;

/// Digits past these are far too small to change how a number is rounded, unless by breaking a tie.
const MAX_DIGITS: usize = 1_000;

/// A decimal with no more digits than this is the shortest text of the number that it parses to.
const FAITHFUL_DIGITS: usize = 100;

impl FromStr for Number {
    type Err = NumberError;

    fn from_str(text: &str) -> Result<Self, NumberError> {
        match text.parse() {
            Ok(0) => Ok(Self::zero(text.starts_with('-'), DECIMAL_PRECISION)),
            Ok(small) => Ok(Self::small(small, DECIMAL_PRECISION)),
            Err(_) if is_short_fraction(text) => Ok(Self::short_fraction(text)),
            Err(_) => long_way(text),
        }
    }
}

/// Whether a text has a fraction, and is just how its number displays.
fn is_short_fraction(text: &str) -> bool {
    let unsigned = text.strip_prefix('-').unwrap_or(text).as_bytes();
    match unsigned {
        [b'0', b'.', .., b'1'..=b'9'] | [b'1'..=b'9', .., b'1'..=b'9'] if unsigned.len() <= FAITHFUL_DIGITS => {
            unsigned.iter().filter(|byte| !byte.is_ascii_digit()).eq(b".")
        }
        _ => false,
    }
}

pub(super) fn long_way(text: &str) -> Result<Number, NumberError> {
    let magnitude = match text.strip_prefix(['-', '+']).unwrap_or(text) {
        "inf" | "Inf" => Number::infinity(false),
        unsigned => parse_unsigned(unsigned)?,
    };
    Ok(if text.starts_with('-') { -&magnitude } else { magnitude })
}

/// Digits with an optional point, then an optional power of ten (`e`) or of two (`p`).
fn parse_unsigned(text: &str) -> Result<Number, NumberError> {
    let (mantissa, exponent) = text.split_once(['e', 'E', 'p', 'P']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}");
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(NumberError::Syntax);
    }
    let exponent = exponent.parse::<i32>().map_err(|error| match error.kind() {
        IntErrorKind::PosOverflow | IntErrorKind::NegOverflow => NumberError::OutOfRange,
        _ => NumberError::Syntax,
    })? as isize;
    let (tens, twos) = if text.contains(['p', 'P']) { (0, exponent) } else { (exponent, 0) };

    let digits = digits.trim_start_matches('0');
    if digits.is_empty() {
        return Ok(Number::zero(false, DECIMAL_PRECISION));
    }
    let (kept, dropped) = digits.split_at(digits.len().min(MAX_DIGITS));
    let tens = tens + dropped.len() as isize - fraction.len() as isize;
    if (tens + kept.len() as isize - 1).abs() > MAX_EXPONENT {
        return Err(NumberError::OutOfRange);
    }
    let significand: IBig = kept.parse().map_err(|_| NumberError::Syntax)?;
    let power = IBig::from(10).pow(tens.unsigned_abs());
    let number = if tens >= 0 {
        Number::rounded(significand * power, twos, DECIMAL_PRECISION)?
    } else {
        Number::quotient(significand, power, twos, DECIMAL_PRECISION)?
    };
    if twos == 0 && kept.len() <= FAITHFUL_DIGITS {
        let decimal = Decimal { digits: kept.trim_end_matches('0').into(), point: tens + kept.len() as isize };
        number.remember_text(|| decimal.plain());
    }
    Ok(number)
}

impl Number {
    /// Every digit of its magnitude.
    #[doc(hidden)]
    pub fn exact_digits(&self) -> Decimal {
        let (significand, exponent) = self.binary_parts().unwrap_or_default();
        Decimal::new(&significand.unsigned_abs(), exponent)
    }

    /// The fewest digits that tell its magnitude from its neighbours.
    #[doc(hidden)]
    pub fn shortest_digits(&self) -> Decimal {
        let text = self.abs().to_string();
        Decimal::trimmed(text.replace('.', "").as_bytes(), text.find('.').unwrap_or(text.len()) as isize)
    }

    fn sign(&self) -> &'static str {
        if self.is_sign_negative() { "-" } else { "" }
    }

    /// The shortest plain decimal within half a unit in the last place of a number other than zero.
    pub(super) fn shortest(&self) -> String {
        let Some((significand, exponent)) = self.binary_parts() else {
            return if self.is_sign_negative() { "-Inf" } else { "+Inf" }.to_owned();
        };
        let significand = significand.unsigned_abs();
        // With one bit more than the precision, the last bit is half a unit.
        let shift = (self.precision() as usize + 1).saturating_sub(significand.bit_len());
        let (significand, exponent) = (significand << shift, exponent - shift as isize);
        let [lower, mut decimal, upper] =
            [&significand - 1u8, significand.clone(), &significand + 1u8].map(|each| Decimal::new(&each, exponent));
        decimal.shorten(&lower, &upper, !significand.bit(1));
        format!("{}{}", self.sign(), decimal.plain())
    }

    /// The number as Go's `%.10g` writes it, which decides the order of objects in a set.
    pub(crate) fn ten_digits(&self) -> String {
        let is_short = self.as_i64().is_some_and(|small| small.unsigned_abs() < 10_000_000_000);
        let Some((significand, exponent)) = self.binary_parts().filter(|_| !is_short) else {
            return self.to_string();
        };
        let mut decimal = Decimal::new(&significand.unsigned_abs(), exponent).rounded(10);
        let exponent = decimal.point - 1;
        if (-4..10).contains(&exponent) {
            return format!("{}{}", self.sign(), decimal.plain());
        }
        decimal.point = 1;
        format!("{}{}e{exponent:+03}", self.sign(), decimal.plain())
    }
}
