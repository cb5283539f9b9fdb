//! Timestamps as Go reads and writes them.

use std::fmt;
use std::time::SystemTime;

use jiff::SignedDuration;
use jiff::civil::{DateTime, date};

/// The calendar repeats after this many years.
const CYCLE: i16 = 400;

/// How closely a timestamp must follow RFC 3339.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    Strict,
    /// Also a one-digit hour, a comma before the fraction, and an offset of up to `24:60`.
    Lenient,
    /// Also one digit in any field but the year, a date alone, and a time without a zone.
    Yaml,
}

/// A wall-clock time and its offset from UTC.
pub(crate) struct Timestamp {
    /// The time `skipped_years` earlier, which keeps sums past the year 9999 within range.
    pub(super) clock: DateTime,
    skipped_years: i16,
    offset_minutes: i16,
}

impl Timestamp {
    pub fn parse(text: &str, dialect: Dialect) -> Result<Timestamp, String> {
        let mut reader = Reader { rest: text, dialect };
        reader.timestamp().map_err(|reason| format!("not a valid RFC3339 timestamp: {reason}"))
    }

    pub fn utc(time: SystemTime) -> Result<Timestamp, String> {
        let instant = jiff::Timestamp::try_from(time).map_err(|error| error.to_string())?;
        let clock = jiff::tz::Offset::UTC.to_datetime(instant);
        Ok(Timestamp { clock, skipped_years: 0, offset_minutes: 0 })
    }

    pub fn year(&self) -> i16 {
        self.clock.year() + self.skipped_years
    }

    pub fn plus_nanoseconds(self, nanoseconds: i64) -> Timestamp {
        let clock = self.clock.saturating_add(SignedDuration::from_nanos(nanoseconds));
        Timestamp { clock, ..self }
    }

    /// The time since a fixed instant, for comparing.
    pub fn elapsed(&self) -> SignedDuration {
        const HOURS_PER_CYCLE: i64 = 146_097 * 24;
        self.clock.duration_since(date(0, 1, 1).at(0, 0, 0, 0))
            + SignedDuration::from_hours(i64::from(self.skipped_years / CYCLE) * HOURS_PER_CYCLE)
            - SignedDuration::from_mins(self.offset_minutes.into())
    }

    /// The offset as `+hh`, `separator` and `mm`, or as `utc` if that is given and it is zero.
    pub fn offset(&self, separator: &str, utc: Option<&str>) -> String {
        if let (0, Some(utc)) = (self.offset_minutes, utc) {
            return utc.to_owned();
        }
        let sign = if self.offset_minutes < 0 { '-' } else { '+' };
        let minutes = self.offset_minutes.abs();
        format!("{sign}{:02}{separator}{:02}", minutes / 60, minutes % 60)
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let sign = if self.year() < 0 { "-" } else { "" };
        let rest = self.clock.strftime("%m-%dT%H:%M:%S");
        write!(f, "{sign}{:04}-{rest}{}", self.year().abs(), self.offset(":", Some("Z")))
    }
}

struct Reader<'a> {
    rest: &'a str,
    dialect: Dialect,
}

impl Reader<'_> {
    fn timestamp(&mut self) -> Result<Timestamp, String> {
        let is_yaml = self.dialect == Dialect::Yaml;
        let digits = if is_yaml { 1 } else { 2 };
        let year = self.field("year", 4, 4, 9999)?;
        self.expect('-')?;
        let month = self.field("month", digits, 2, 12)?;
        self.expect('-')?;
        let day = self.field("day of month", digits, 2, 31)?;
        let date = jiff::civil::Date::new(year % CYCLE, month as i8, day as i8).map_err(|_| "day out of range")?;
        let (clock, offset_minutes) = if is_yaml && self.rest.is_empty() {
            (date.into(), 0)
        } else if is_yaml && self.eat(' ') {
            (date.to_datetime(self.time(digits)?), 0)
        } else if self.eat('T') || (is_yaml && self.eat('t')) {
            (date.to_datetime(self.time(digits)?), self.offset()?)
        } else {
            return Err("missing required time introducer 'T'".into());
        };
        if !self.rest.is_empty() {
            return Err(format!("extra text: {:?}", self.rest));
        }
        Ok(Timestamp { clock, skipped_years: year - year % CYCLE, offset_minutes })
    }

    fn time(&mut self, digits: usize) -> Result<jiff::civil::Time, String> {
        let is_strict = self.dialect == Dialect::Strict;
        let hour = self.field("hour", if is_strict { 2 } else { 1 }, 2, 23)?;
        self.expect(':')?;
        let minute = self.field("minute", digits, 2, 59)?;
        self.expect(':')?;
        let second = self.field("second", digits, 2, 59)?;
        let mut nanoseconds = 0;
        if self.eat('.') || (!is_strict && self.eat(',')) {
            let fraction = self.digits(usize::MAX);
            if fraction.is_empty() {
                return Err("no digits after the sub-second separator".into());
            }
            nanoseconds = format!("{fraction:0<9.9}").parse().unwrap_or_default();
        }
        Ok(jiff::civil::time(hour as i8, minute as i8, second as i8, nanoseconds))
    }

    fn offset(&mut self) -> Result<i16, String> {
        let sign = if self.eat('Z') {
            return Ok(0);
        } else if self.eat('-') {
            -1
        } else if self.eat('+') {
            1
        } else {
            return Err(self.cannot_use("UTC offset"));
        };
        let slack = i16::from(self.dialect != Dialect::Strict);
        let hours = self.field("timezone hour", 2, 2, 23 + slack)?;
        self.expect(':')?;
        Ok(sign * (hours * 60 + self.field("timezone minute", 2, 2, 59 + slack)?))
    }

    fn field(&mut self, what: &str, fewest: usize, most: usize, largest: i16) -> Result<i16, String> {
        if self.rest.bytes().take_while(u8::is_ascii_digit).take(fewest).count() < fewest {
            return Err(self.cannot_use(what));
        }
        let value = self.digits(most).parse().ok().filter(|value| *value <= largest);
        value.ok_or_else(|| format!("{what} out of range"))
    }

    fn digits(&mut self, most: usize) -> &str {
        let count = self.rest.bytes().take(most).take_while(u8::is_ascii_digit).count();
        let (digits, rest) = self.rest.split_at(count);
        self.rest = rest;
        digits
    }

    fn eat(&mut self, c: char) -> bool {
        self.rest.strip_prefix(c).inspect(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, c: char) -> Result<(), String> {
        if self.eat(c) {
            return Ok(());
        }
        match self.rest {
            "" => Err(format!("end of string where \"{c}\" is expected")),
            found => Err(format!("found {found:?} where \"{c}\" is expected")),
        }
    }

    fn cannot_use(&self, what: &str) -> String {
        match self.rest {
            "" => format!("end of string before {what}"),
            found => format!("cannot use {found:?} as {what}"),
        }
    }
}
