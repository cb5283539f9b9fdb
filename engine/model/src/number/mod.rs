//! Terraform's numbers: binary floating point, rounded half to even.
//!
//! Each number has its own precision, which shows when a result is inexact: 512 bits if it was written in decimal,
//! 64 if it is a count, and 53 if it comes from a double.

mod arithmetic;
mod decimal;
mod digits;

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use dashu_float::FBig;
use dashu_float::round::mode::HalfEven;
use dashu_int::IBig;
use dashu_int::ops::{BitTest, DivRem, UnsignedAbs};
pub use digits::Decimal;

type Float = FBig<HalfEven, 2>;

const DECIMAL_PRECISION: u32 = 512;
const INTEGER_PRECISION: u32 = 64;

/// An exact number. It parses from and displays as decimal text.
///
/// As in Terraform, two fractions are equal if they display alike.
#[derive(Clone)]
pub struct Number(Repr);

#[derive(Clone)]
enum Repr {
    Small {
        value: i64,
        precision: u32,
        negative_zero: bool,
    },
    /// Never a value that `Small` can hold.
    Big(Arc<Big>),
}

struct Big {
    /// Of a short fraction, it is worked out from the text when it is needed. Most are only compared and passed on.
    float: OnceLock<Float>,
    is_short_fraction: bool,
    precision: u32,
    text: OnceLock<String>,
    /// What `text` parses to.
    as_displayed: OnceLock<Float>,
}

impl Big {
    fn float(&self) -> &Float {
        self.float.get_or_init(|| {
            decimal::long_way(self.short_text().unwrap_or_default()).map_or(Float::ZERO, |it| it.float())
        })
    }

    fn short_text(&self) -> Option<&str> {
        self.text.get().filter(|_| self.is_short_fraction).map(String::as_str)
    }
}

/// Why there is no such number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NumberError {
    /// The text does not spell a number.
    #[error("a number is required")]
    Syntax,
    /// The number is too far from 1 to be written out.
    #[error("the number's decimal exponent is past the limit of {}", decimal::MAX_EXPONENT)]
    OutOfRange,
    /// The operation has no result, as when zero is divided by zero.
    #[error("the result is not a number")]
    Undefined,
}

impl Number {
    /// The number that prints as `value` does, or `None` for NaN.
    pub fn from_f64(value: f64) -> Option<Self> {
        value.to_string().parse().ok()
    }

    /// Exactly `value`, with a double's precision, or `None` for NaN.
    #[doc(hidden)]
    pub fn from_binary_f64(value: f64) -> Option<Self> {
        if value == 0.0 {
            return Some(Self::zero(value.is_sign_negative(), f64::MANTISSA_DIGITS));
        }
        Float::try_from(value).ok().map(|float| Self::from_float(float, f64::MANTISSA_DIGITS))
    }

    /// Exactly `integer`.
    #[doc(hidden)]
    pub fn from_integer(integer: IBig) -> Result<Self, NumberError> {
        let bits = u32::try_from((&integer).unsigned_abs().bit_len()).map_err(|_| NumberError::OutOfRange)?;
        Self::rounded(integer, 0, bits.max(INTEGER_PRECISION))
    }

    /// One of the two infinities.
    pub fn infinity(negative: bool) -> Self {
        Self::from_float(if negative { Float::NEG_INFINITY } else { Float::INFINITY }, DECIMAL_PRECISION)
    }

    /// The value, if it is a whole number that fits.
    pub fn as_i64(&self) -> Option<i64> {
        match self.0 {
            Repr::Small { value, .. } => Some(value),
            Repr::Big(_) => None,
        }
    }

    /// The value with its fraction cut off, unless it is infinite.
    #[doc(hidden)]
    pub fn to_integer(&self) -> Option<IBig> {
        let (significand, exponent) = self.binary_parts()?;
        let shift = exponent.unsigned_abs();
        Some(if exponent >= 0 { significand << shift } else { significand / (IBig::ONE << shift) })
    }

    /// The value as a significand times two to an exponent, unless it is infinite.
    #[doc(hidden)]
    pub fn binary_parts(&self) -> Option<(IBig, isize)> {
        match &self.0 {
            Repr::Small { value, .. } => Some(((*value).into(), 0)),
            Repr::Big(big) => {
                let repr = big.float().repr();
                repr.is_finite().then(|| (repr.significand().clone(), repr.exponent()))
            }
        }
    }

    /// The nearest `f64`.
    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Repr::Small { negative_zero: true, .. } => -0.0,
            Repr::Small { value, .. } => *value as f64,
            Repr::Big(big) if let Some(Ok(nearest)) = big.short_text().map(str::parse) => nearest,
            Repr::Big(big) => big.float().to_f64().value(),
        }
    }

    /// The value as an `f64`, if that loses nothing.
    pub fn as_exact_f64(&self) -> Option<f64> {
        let near = self.to_f64();
        Self::from_binary_f64(near).is_some_and(|back| back.cmp_exact(self).is_eq()).then_some(near)
    }

    /// Whether this is a whole number.
    pub fn is_integer(&self) -> bool {
        match &self.0 {
            Repr::Small { .. } => true,
            Repr::Big(big) => {
                !big.is_short_fraction && big.float().repr().is_finite() && big.float().repr().exponent() >= 0
            }
        }
    }

    /// Whether this is one of the two infinities.
    pub fn is_infinite(&self) -> bool {
        matches!(&self.0, Repr::Big(big) if !big.is_short_fraction && big.float().repr().is_infinite())
    }

    /// Whether the number is below zero, or is the negative zero.
    pub fn is_sign_negative(&self) -> bool {
        match &self.0 {
            Repr::Small { value, negative_zero, .. } => *value < 0 || *negative_zero,
            Repr::Big(big) => *big.float() < Float::ZERO,
        }
    }

    /// Compares the binary values, as `<` does in an expression. Fractions that are equal may differ here.
    pub fn cmp_exact(&self, other: &Self) -> Ordering {
        match (self.as_i64(), other.as_i64()) {
            (Some(left), Some(right)) => left.cmp(&right),
            _ => self.float().cmp(&other.float()),
        }
    }

    pub(crate) fn is_copy_of(&self, other: &Self) -> bool {
        self.precision() == other.precision()
            && match (&self.0, &other.0) {
                (Repr::Big(left), Repr::Big(right)) => Arc::ptr_eq(left, right),
                _ => self.as_i64() == other.as_i64() && self.is_sign_negative() == other.is_sign_negative(),
            }
    }

    fn precision(&self) -> u32 {
        match &self.0 {
            Repr::Small { precision, .. } => *precision,
            Repr::Big(big) => big.precision,
        }
    }

    fn float(&self) -> Float {
        match &self.0 {
            Repr::Small { value, .. } => Float::from(*value),
            Repr::Big(big) => big.float().clone(),
        }
    }

    fn as_displayed(&self) -> Cow<'_, Float> {
        match &self.0 {
            Repr::Big(big) if big.precision != DECIMAL_PRECISION && !self.is_integer() => {
                let parse = || self.to_string().parse().map_or_else(|_| self.float(), |parsed: Self| parsed.float());
                Cow::Borrowed(big.as_displayed.get_or_init(parse))
            }
            Repr::Big(big) => Cow::Borrowed(big.float()),
            Repr::Small { .. } => Cow::Owned(self.float()),
        }
    }

    /// Saves working out the text, which is slow, where it is at hand.
    fn remember_text(&self, text: impl FnOnce() -> String) {
        if let Repr::Big(big) = &self.0 {
            big.text.get_or_init(text);
        }
    }

    fn remembered_text(&self) -> Option<&String> {
        if let Repr::Big(big) = &self.0 { big.text.get() } else { None }
    }

    const fn small(value: i64, precision: u32) -> Self {
        Self(Repr::Small { value, precision, negative_zero: false })
    }

    const fn zero(negative: bool, precision: u32) -> Self {
        Self(Repr::Small { value: 0, precision, negative_zero: negative })
    }

    fn from_float(float: Float, precision: u32) -> Self {
        let repr = float.repr();
        if repr.is_finite()
            && (0..64).contains(&repr.exponent())
            && let Ok(small) = i64::try_from(repr.significand() << repr.exponent() as usize)
        {
            return Self::small(small, precision);
        }
        let (text, as_displayed) = Default::default();
        Self(Repr::Big(Arc::new(Big { float: float.into(), is_short_fraction: false, precision, text, as_displayed })))
    }

    fn short_fraction(text: &str) -> Self {
        let (float, as_displayed) = Default::default();
        let (precision, text) = (DECIMAL_PRECISION, text.to_owned().into());
        Self(Repr::Big(Arc::new(Big { float, is_short_fraction: true, precision, text, as_displayed })))
    }

    /// The number with `precision` bits that is nearest to `significand` × 2^`exponent`.
    fn rounded(significand: IBig, exponent: isize, precision: u32) -> Result<Self, NumberError> {
        if significand.is_zero() {
            return Ok(Self::zero(false, precision));
        }
        let magnitude = (&significand).unsigned_abs().bit_len() as isize + exponent;
        if magnitude.abs() as f64 * std::f64::consts::LOG10_2 > (decimal::MAX_EXPONENT + 1) as f64 {
            return Err(NumberError::OutOfRange);
        }
        let float = Float::from_parts(significand, exponent).with_precision(precision as usize).value();
        Ok(Self::from_float(float, precision))
    }

    /// The number with `precision` bits that is nearest to `above` / `below` × 2^`exponent`.
    fn quotient(above: IBig, below: IBig, exponent: isize, precision: u32) -> Result<Self, NumberError> {
        // Two guard bits and a sticky one make the final rounding the only one.
        let shift = precision as usize + 2 + (&below).unsigned_abs().bit_len();
        let (quotient, remainder) = (above << shift).div_rem(below);
        let sticky = if remainder.is_zero() { IBig::ZERO } else { quotient.signum() };
        Self::rounded((quotient << 1) + sticky, exponent - shift as isize - 1, precision)
    }
}

macro_rules! from_integers {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Number {
            fn from(value: $integer) -> Self {
                match i64::try_from(value) {
                    Ok(small) => Self::small(small, INTEGER_PRECISION),
                    Err(_) => Self::from_float(IBig::from(value).into(), <$integer>::BITS),
                }
            }
        }
    )*};
}
from_integers!(i32, i64, i128, u32, u64, u128, usize);

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Repr::Small { value: left, .. }, Repr::Small { value: right, .. }) => left.cmp(right),
            _ => self.as_displayed().cmp(&other.as_displayed()),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Repr::Small { value: left, .. }, Repr::Small { value: right, .. }) => left == right,
            (Repr::Big(left), Repr::Big(right)) if left.is_short_fraction && right.is_short_fraction => {
                left.text == right.text
            }
            _ => self.cmp(other).is_eq(),
        }
    }
}

impl Eq for Number {}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.as_i64() {
            Some(small) => small.hash(state),
            None => self.as_displayed().to_f64().value().to_bits().hash(state),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Repr::Small { negative_zero: true, .. } => out.write_str("-0"),
            Repr::Small { value, precision, .. } if fits(*value, *precision) => value.fmt(out),
            Repr::Small { .. } => out.write_str(&self.shortest()),
            Repr::Big(big) => out.write_str(big.text.get_or_init(|| self.shortest())),
        }
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// Whether every whole number up to `value` is exact with `precision` bits.
fn fits(value: i64, precision: u32) -> bool {
    u64::BITS - value.unsigned_abs().leading_zeros() <= precision
}
