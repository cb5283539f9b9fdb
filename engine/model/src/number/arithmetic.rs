//! Arithmetic. A result has the precision of the more precise operand.

use std::ops::Neg;

use dashu_int::ops::{BitTest, UnsignedAbs};

use super::{DECIMAL_PRECISION, Number, NumberError, fits};

type Outcome = Result<Number, NumberError>;

impl Number {
    /// The sum.
    pub fn checked_add(&self, other: &Self) -> Outcome {
        let precision = self.precision().max(other.precision());
        if self.is_zero() && other.is_zero() {
            return Ok(Self::zero(self.is_sign_negative() && other.is_sign_negative(), precision));
        }
        if let Some(sum) = self.quickly(other, i64::checked_add) {
            return Ok(sum);
        }
        match (self.binary_parts(), other.binary_parts()) {
            (Some((left, left_exponent)), Some((right, right_exponent))) => {
                let exponent = left_exponent.min(right_exponent);
                let sum = (left << left_exponent.abs_diff(exponent)) + (right << right_exponent.abs_diff(exponent));
                Self::rounded(sum, exponent, precision)
            }
            (None, None) if self != other => Err(NumberError::Undefined),
            (None, _) => Ok(self.clone()),
            (_, None) => Ok(other.clone()),
        }
    }

    /// The difference.
    pub fn checked_sub(&self, other: &Self) -> Outcome {
        self.checked_add(&-other)
    }

    /// The product. Its precision grows, up to 512 bits, to keep it exact.
    pub fn checked_mul(&self, other: &Self) -> Outcome {
        let precision = self.precision().max(other.precision());
        let negative = self.is_sign_negative() != other.is_sign_negative();
        match (self.is_zero() || other.is_zero(), self.is_infinite() || other.is_infinite()) {
            (true, true) => return Err(NumberError::Undefined),
            (true, false) => return Ok(Self::zero(negative, precision)),
            _ => {}
        }
        if let Some(product) = self.quickly(other, i64::checked_mul) {
            return Ok(product);
        }
        let Some(((left, left_exponent), (right, right_exponent))) = self.binary_parts().zip(other.binary_parts())
        else {
            return Ok(Self::infinity(negative));
        };
        let product = Self::rounded(left * right, left_exponent + right_exponent, DECIMAL_PRECISION)?.float();
        let needed = product.repr().significand().unsigned_abs().bit_len() as u32;
        Ok(Self::from_float(product, precision.max(needed)))
    }

    /// The quotient, which is infinite if only `other` is zero.
    pub fn checked_div(&self, other: &Self) -> Outcome {
        let precision = self.precision().max(other.precision());
        let negative = self.is_sign_negative() != other.is_sign_negative();
        match (self.is_zero() || other.is_infinite(), self.is_infinite() || other.is_zero()) {
            (true, true) => return Err(NumberError::Undefined),
            (true, false) => return Ok(Self::zero(negative, precision)),
            (false, true) => return Ok(Self::infinity(negative)),
            (false, false) => {}
        }
        if let Some(exact) = self.quickly(other, |a, b| (a.checked_rem(b)? == 0).then(|| a / b)) {
            return Ok(exact);
        }
        let ((above, above_exponent), (below, below_exponent)) =
            self.binary_parts().zip(other.binary_parts()).ok_or(NumberError::Undefined)?;
        Self::quotient(above, below, above_exponent - below_exponent, precision)
    }

    /// The remainder, with the sign and precision of `self`. By zero, it is `self`.
    pub fn checked_rem(&self, other: &Self) -> Outcome {
        let precision = self.precision();
        if other.is_zero() {
            return Ok(self.clone());
        }
        if let (Some(dividend), Some(divisor)) = (self.as_i64(), other.as_i64())
            && dividend != 0
            && fits(dividend, precision.min(u64::BITS) - 1)
        {
            return Ok(Self::small(dividend % divisor, precision));
        }
        // Terraform rounds after each of these steps, and it shows in the result.
        let times = self.checked_div(other)?.to_integer().ok_or(NumberError::Undefined)?;
        let ((times, times_exponent), (divisor, divisor_exponent)) = Self::rounded(times, 0, precision)?
            .binary_parts()
            .zip(other.binary_parts())
            .ok_or(NumberError::Undefined)?;
        self.checked_sub(&Self::rounded(times * divisor, times_exponent + divisor_exponent, precision)?)
    }

    /// The magnitude.
    #[must_use]
    pub fn abs(&self) -> Self {
        if self.is_sign_negative() { -self } else { self.clone() }
    }

    /// The greatest whole number that is not above this one.
    #[must_use]
    pub fn floor(&self) -> Self {
        self.whole(i8::from(self.is_sign_negative()).neg())
    }

    /// The least whole number that is not below this one.
    #[must_use]
    pub fn ceil(&self) -> Self {
        self.whole(i8::from(!self.is_sign_negative()))
    }

    /// The number without its fraction, plus `step` if it had one.
    fn whole(&self, step: i8) -> Self {
        let step = if self.is_integer() { 0 } else { step };
        self.to_integer()
            .map_or_else(|| self.clone(), |whole| Self::from_float((whole + step).into(), self.precision()))
    }

    fn is_zero(&self) -> bool {
        self.as_i64() == Some(0)
    }

    /// The result of `operation`, if the operands and it are small whole numbers.
    fn quickly(&self, other: &Self, operation: fn(i64, i64) -> Option<i64>) -> Option<Self> {
        let precision = self.precision().max(other.precision());
        let result = operation(self.as_i64()?, other.as_i64()?)?;
        fits(result, precision).then_some(Self::small(result, precision))
    }
}

impl Neg for &Number {
    type Output = Number;

    fn neg(self) -> Number {
        match self.as_i64().and_then(i64::checked_neg) {
            Some(0) => Number::zero(!self.is_sign_negative(), self.precision()),
            Some(negated) => Number::small(negated, self.precision()),
            None if self.is_infinite() => Number::infinity(!self.is_sign_negative()),
            None => {
                let negated = Number::from_float(-self.float(), self.precision());
                if let Some(text) = self.remembered_text() {
                    negated.remember_text(|| text.strip_prefix('-').map_or_else(|| format!("-{text}"), str::to_owned));
                }
                negated
            }
        }
    }
}
