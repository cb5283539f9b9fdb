//! Terraform's numbers: binary floating point with 512 bits, rounded half to even.

mod decimal;

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use dashu_float::FBig;
use dashu_float::round::mode::HalfEven;
use dashu_int::IBig;

type Float = FBig<HalfEven, 2>;

const PRECISION: usize = 512;

/// An exact number. It parses from and displays as decimal text.
#[derive(Clone)]
pub struct Number(Repr);

#[derive(Clone)]
enum Repr {
    Small(i64),
    /// Never a value that `Small` can hold.
    Big(Arc<Big>),
}

struct Big {
    float: Float,
    text: OnceLock<String>,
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
}

impl Number {
    /// The number that prints as `value` does, or `None` for NaN.
    pub fn from_f64(value: f64) -> Option<Self> {
        format!("{value:e}").parse().ok()
    }

    /// The value, if it is a whole number that fits.
    pub fn as_i64(&self) -> Option<i64> {
        match self.0 {
            Repr::Small(small) => Some(small),
            Repr::Big(_) => None,
        }
    }

    /// The nearest `f64`.
    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Repr::Small(small) => *small as f64,
            Repr::Big(big) => big.float.to_f64().value(),
        }
    }

    /// The value as an `f64`, if that loses nothing.
    pub fn as_exact_f64(&self) -> Option<f64> {
        let near = self.to_f64();
        Float::try_from(near).is_ok_and(|back| back == self.float()).then_some(near)
    }

    /// Whether this is a whole number.
    pub fn is_integer(&self) -> bool {
        match &self.0 {
            Repr::Small(_) => true,
            Repr::Big(big) => big.float.repr().is_finite() && big.float.repr().exponent() >= 0,
        }
    }

    /// Whether this is one of the two infinities.
    pub fn is_infinite(&self) -> bool {
        matches!(&self.0, Repr::Big(big) if big.float.repr().is_infinite())
    }

    fn float(&self) -> Float {
        match &self.0 {
            Repr::Small(small) => Float::from(*small).with_precision(PRECISION).value(),
            Repr::Big(big) => big.float.clone(),
        }
    }

    fn from_float(float: Float) -> Self {
        let repr = float.repr();
        if repr.is_finite()
            && (0..64).contains(&repr.exponent())
            && let Ok(small) = i64::try_from(repr.significand() << repr.exponent() as usize)
        {
            return Self(Repr::Small(small));
        }
        Self(Repr::Big(Arc::new(Big { float, text: OnceLock::new() })))
    }

    fn from_integer(integer: IBig) -> Self {
        Self::from_float(Float::from(integer).with_precision(PRECISION).value())
    }
}

macro_rules! from_integers {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Number {
            fn from(value: $integer) -> Self {
                i64::try_from(value).map_or_else(|_| Self::from_integer(value.into()), |small| Self(Repr::Small(small)))
            }
        }
    )*};
}
from_integers!(i32, i64, i128, u32, u64, u128, usize);

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Repr::Small(left), Repr::Small(right)) => left.cmp(right),
            _ => self.float().cmp(&other.float()),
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
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.to_f64().to_bits().hash(state);
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Repr::Small(small) => small.fmt(out),
            Repr::Big(big) => out.write_str(big.text.get_or_init(|| decimal::shortest(&big.float))),
        }
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
