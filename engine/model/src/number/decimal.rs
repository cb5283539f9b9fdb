//! Numbers to and from decimal text.

use std::str::FromStr;

use dashu_int::ops::{BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig};

use super::{Float, Number, NumberError, PRECISION, Repr};

pub(super) const MAX_EXPONENT: isize = 100_000;

/// Enough decimal digits to tell any two numbers apart.
const MAX_DIGITS: usize = 157;

impl FromStr for Number {
    type Err = NumberError;

    fn from_str(text: &str) -> Result<Self, NumberError> {
        if let Ok(small) = text.parse() {
            return Ok(Self(Repr::Small(small)));
        }
        let negative = text.starts_with('-');
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        if matches!(unsigned, "inf" | "Inf") {
            return Ok(Self::from_float(if negative { Float::NEG_INFINITY } else { Float::INFINITY }));
        }
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = format!("{whole}{fraction}");
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(NumberError::Syntax);
        }
        let exponent = exponent.parse::<i32>().map_err(|_| NumberError::Syntax)? as isize - fraction.len() as isize;
        if exponent < -MAX_EXPONENT || exponent.max(0) + digits.len() as isize > MAX_EXPONENT {
            return Err(NumberError::OutOfRange);
        }
        let magnitude = nearest(digits.parse().map_err(|_| NumberError::Syntax)?, exponent);
        Ok(Self::from_float(if negative { -magnitude } else { magnitude }))
    }
}

/// The float nearest to `digits` × 10^`exponent`.
fn nearest(digits: UBig, exponent: isize) -> Float {
    let power = UBig::from(10u8).pow(exponent.unsigned_abs());
    if exponent >= 0 {
        return Float::from(digits * power).with_precision(PRECISION).value();
    }
    // Two guard bits and a sticky one make the final rounding the only one.
    let shift = PRECISION + 2 + power.bit_len();
    let scaled = digits << shift;
    let sticky = u8::from(!(&scaled % &power).is_zero());
    let significand = IBig::from(((scaled / power) << 1) + sticky);
    Float::from_parts(significand, -(shift as isize) - 1).with_precision(PRECISION).value()
}

/// The magnitude rounded to `count` significant digits, as digits and a power of ten.
fn rounded(float: &Float, count: usize) -> (UBig, isize) {
    let (significand, binary) = (float.repr().significand().unsigned_abs(), float.repr().exponent());
    let bits = significand.bit_len() as isize + binary - 1;
    let mut exponent = (bits as f64 * std::f64::consts::LOG10_2).floor() as isize + 1 - count as isize;
    let ten = UBig::from(10u8);
    loop {
        let above = (&significand << binary.max(0) as usize) * ten.pow((-exponent).max(0) as usize);
        let below = (UBig::ONE << (-binary).max(0) as usize) * ten.pow(exponent.max(0) as usize);
        let (quotient, twice_left) = (&above / &below, (above % &below) << 1);
        let up = twice_left > below || (twice_left == below && quotient.bit(0));
        let digits = quotient + u8::from(up);
        if digits < ten.pow(count) {
            return (digits, exponent);
        }
        exponent += 1;
    }
}

/// The shortest plain decimal that parses back to the same number.
pub(super) fn shortest(float: &Float) -> String {
    let negative = *float < Float::ZERO;
    if float.repr().is_infinite() {
        return if negative { "-Inf" } else { "+Inf" }.to_owned();
    }
    let magnitude = if negative { -float.clone() } else { float.clone() };
    let counts: Vec<usize> = (1..MAX_DIGITS).collect();
    let too_few = counts.partition_point(|&count| {
        let (digits, exponent) = rounded(&magnitude, count);
        nearest(digits, exponent) != magnitude
    });
    let (digits, exponent) = rounded(&magnitude, too_few + 1);
    let (sign, digits) = (if negative { "-" } else { "" }, digits.to_string());
    let places = exponent.unsigned_abs();
    if exponent >= 0 {
        return format!("{sign}{digits}{}", "0".repeat(places));
    }
    let padded = "0".repeat((places + 1).saturating_sub(digits.len())) + &digits;
    let (whole, fraction) = padded.split_at(padded.len() - places);
    format!("{sign}{whole}.{fraction}")
}

impl Number {
    /// The number as Go's `%.10g` writes it, which decides the order of objects in a set.
    pub(crate) fn ten_digits(&self) -> String {
        if self.is_infinite() || self.as_i64().is_some_and(|small| small.unsigned_abs() < 10_000_000_000) {
            return self.to_string();
        }
        let (digits, exponent) = rounded(&self.float(), 10);
        let sign = if *self < Self::from(0) { "-" } else { "" };
        if (-4..10).contains(&(exponent + 9)) {
            return format!("{sign}{}", Self::from_float(nearest(digits, exponent)));
        }
        format!("{sign}{}e{:+03}", Self::from_float(nearest(digits, -9)), exponent + 9)
    }
}
