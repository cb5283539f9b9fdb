//! The decimal digits of a number, and how they are rounded.

use std::cmp::Ordering;

use dashu_int::UBig;

/// The magnitude 0.`digits` × 10^`point`.
pub struct Decimal {
    /// ASCII digits, of which neither the first nor the last is a zero.
    pub digits: Vec<u8>,
    /// The power of ten.
    pub point: isize,
}

impl Decimal {
    const ZERO: Self = Self { digits: Vec::new(), point: 1 };

    /// Exactly `significand` × 2^`exponent`.
    pub(super) fn new(significand: &UBig, exponent: isize) -> Self {
        let shift = exponent.unsigned_abs();
        let scaled = if exponent >= 0 { significand << shift } else { significand * UBig::from(5u8).pow(shift) };
        let digits = scaled.to_string().into_bytes();
        Self::trimmed(&digits, digits.len() as isize + exponent.min(0))
    }

    pub(super) fn trimmed(digits: &[u8], point: isize) -> Self {
        let Some(first) = digits.iter().position(|digit| *digit != b'0') else { return Self::ZERO };
        let mut decimal = Self { digits: digits[first..].to_vec(), point: point - first as isize };
        decimal.round_down(usize::MAX);
        decimal
    }

    /// Rounded half to even, to `count` digits.
    pub fn rounded(mut self, count: isize) -> Self {
        let Ok(count) = usize::try_from(count) else { return Self::ZERO };
        self.round_half_even(count);
        if self.digits.is_empty() { Self::ZERO } else { self }
    }

    fn digit(&self, position: usize) -> u8 {
        self.digits.get(position).copied().unwrap_or(b'0')
    }

    fn round_down(&mut self, count: usize) {
        self.digits.truncate(count);
        while self.digits.pop_if(|last| *last == b'0').is_some() {}
    }

    fn round_up(&mut self, count: usize) {
        if count >= self.digits.len() {
            return;
        }
        self.digits.truncate(count);
        while self.digits.pop_if(|last| *last == b'9').is_some() {}
        match self.digits.last_mut() {
            Some(last) => *last += 1,
            None => *self = Self { digits: vec![b'1'], point: self.point + 1 },
        }
    }

    fn round_half_even(&mut self, count: usize) {
        match self.digits.get(count..).unwrap_or_default().cmp(b"5") {
            Ordering::Greater => self.round_up(count),
            Ordering::Equal if count > 0 && self.digit(count - 1) % 2 == 1 => self.round_up(count),
            _ => self.round_down(count),
        }
    }

    /// Rounds to the fewest digits that stay between two bounds.
    pub(super) fn shorten(&mut self, lower: &Self, upper: &Self, inclusive: bool) {
        for count in 1..=self.digits.len() {
            let [low, own, high] = [lower, self, upper].map(|decimal| decimal.digit(count - 1));
            let down = low != own || (inclusive && count == lower.digits.len());
            let up = own != high && (inclusive || own + 1 < high || count < upper.digits.len());
            match (down, up) {
                (true, true) => return self.round_half_even(count),
                (true, false) => return self.round_down(count),
                (false, true) => return self.round_up(count),
                (false, false) => {}
            }
        }
    }

    /// The digits without an exponent.
    pub(super) fn plain(&self) -> String {
        let digits = String::from_utf8_lossy(&self.digits);
        match usize::try_from(self.point) {
            Ok(0) | Err(_) => format!("0.{}{digits}", "0".repeat(self.point.unsigned_abs())),
            Ok(whole) if whole < digits.len() => format!("{}.{}", &digits[..whole], &digits[whole..]),
            Ok(whole) => format!("{digits}{}", "0".repeat(whole - digits.len())),
        }
    }
}
