//! Timestamps as Go reads and writes them.

use std::fmt;
use std::ops::RangeInclusive;
use std::time::SystemTime;

use jiff::SignedDuration;
use jiff::civil::{DateTime, date};

use crate::GoQuoted;

/// The calendar repeats after this many years.
const CYCLE: i16 = 400;

/// How closely a timestamp must follow RFC 3339.
#[derive(Clone, Copy, PartialEq)]
pub enum Strictness {
    Strict,
    /// Also a one-digit hour, a comma before the fraction, and an offset of up to `24:60`.
    Lenient,
    /// Also one digit in any field but the year, a date alone, and a time without a zone.
    Yaml,
}

/// A wall-clock time and its offset from UTC.
pub struct Timestamp {
    /// The time `skipped_years` earlier, which keeps sums past the year 9999 within range.
    pub clock: DateTime,
    skipped_years: i16,
    offset_minutes: i16,
}

impl Timestamp {
    pub fn parse(text: &str, strictness: Strictness) -> Result<Timestamp, String> {
        let mut reader = Reader { rest: text, strictness, irregularity: None };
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
    strictness: Strictness,
    /// The first thing that only the strict form refuses, which it does once all else is found right.
    irregularity: Option<String>,
}

impl<'a> Reader<'a> {
    fn timestamp(&mut self) -> Result<Timestamp, String> {
        let is_yaml = self.strictness == Strictness::Yaml;
        let digits = if is_yaml { 1 } else { 2 };
        let year = self.field("year", 4, 0..=9999)?;
        self.expect('-')?;
        let month = self.field("month", digits, 1..=12)?;
        self.expect('-')?;
        let day = self.field("day of month", digits, 0..=99)?;
        let (time, offset_minutes) = if is_yaml && self.rest.is_empty() {
            (jiff::civil::Time::midnight(), 0)
        } else if is_yaml && self.eat(' ') {
            (self.time(digits)?, 0)
        } else if self.eat('T') || (is_yaml && self.eat('t')) {
            (self.time(digits)?, self.offset()?)
        } else {
            return Err("missing required time introducer 'T'".into());
        };
        if !self.rest.is_empty() {
            return Err(cannot_use(self.rest, "timestamp segment"));
        }
        let date = jiff::civil::Date::new(year % CYCLE, month as i8, day as i8);
        let clock = date.map_err(|_| "day out of range")?.to_datetime(time);
        match self.irregularity.take().filter(|_| self.strictness == Strictness::Strict) {
            Some(irregularity) => Err(irregularity),
            None => Ok(Timestamp { clock, skipped_years: year - year % CYCLE, offset_minutes }),
        }
    }

    fn time(&mut self, digits: usize) -> Result<jiff::civil::Time, String> {
        let before = self.rest.len();
        let hour = self.field("hour", 1, 0..=23)?;
        if before - self.rest.len() == 1 {
            self.irregularity = Some("hour must have exactly two digits".into());
        }
        self.expect(':')?;
        let minute = self.field("minute", digits, 0..=59)?;
        self.expect(':')?;
        let second = self.field("second", digits, 0..=59)?;
        let mut nanoseconds = 0;
        if let [separator @ (b'.' | b','), b'0'..=b'9', ..] = self.rest.as_bytes() {
            if *separator == b',' {
                self.irregularity.get_or_insert_with(|| cannot_use(",", "timestamp segment"));
            }
            self.rest = &self.rest[1..];
            nanoseconds = format!("{:0<9.9}", self.digits(usize::MAX)).parse().unwrap_or_default();
        }
        Ok(jiff::civil::time(hour as i8, minute as i8, second as i8, nanoseconds))
    }

    fn offset(&mut self) -> Result<i16, String> {
        if self.eat('Z') {
            return Ok(0);
        }
        let start = self.rest;
        let [sign @ (b'+' | b'-'), h1 @ b'0'..=b'9', h2 @ b'0'..=b'9', b':', m1 @ b'0'..=b'9', m2 @ b'0'..=b'9', ..] =
            *start.as_bytes()
        else {
            return Err(cannot_use(start, "UTC offset"));
        };
        self.rest = &start[6..];
        let [hours, minutes] = [(h1, h2), (m1, m2)].map(|(tens, ones)| i16::from((tens - b'0') * 10 + ones - b'0'));
        if hours > 24 || minutes > 60 {
            return Err(cannot_use(self.rest, "UTC offset"));
        } else if hours == 24 || minutes == 60 {
            self.irregularity.get_or_insert_with(|| cannot_use(start, "UTC offset"));
        }
        Ok(if sign == b'-' { -1 } else { 1 } * (hours * 60 + minutes))
    }

    /// Go quotes what is left from the start of a malformed field, but from the end of one that is out of range.
    fn field(&mut self, what: &str, fewest: usize, range: RangeInclusive<i16>) -> Result<i16, String> {
        let start = self.rest;
        let digits = self.digits(fewest.max(2));
        let found = match digits.parse() {
            Ok(value) if digits.len() >= fewest && range.contains(&value) => return Ok(value),
            Ok(_) if digits.len() >= fewest => self.rest,
            _ => start,
        };
        Err(match what {
            _ if found.is_empty() || self.strictness != Strictness::Strict => cannot_use(found, what),
            "hour" if found.contains(':') => "hour must be between 0 and 23 inclusive".to_owned(),
            "hour" | "minute" if found.len() != 2 => format!("{what} must have exactly two digits"),
            _ => cannot_use(found, what),
        })
    }

    fn digits(&mut self, most: usize) -> &'a str {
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
            found => Err(format!("found {} where \"{c}\" is expected", GoQuoted(found))),
        }
    }
}

fn cannot_use(found: &str, what: &str) -> String {
    match found {
        "" => format!("end of string before {what}"),
        _ => format!("cannot use {} as {what}", GoQuoted(found)),
    }
}
