//! Timestamps as Go reads and writes them.

use std::fmt;
use std::ops::RangeInclusive;
use std::time::SystemTime;

use crate::{GoQuoted, calendar};

/// In nanoseconds.
const SECOND: i128 = 1_000_000_000;
const DAY: i128 = 86_400 * SECOND;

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
    /// What the clock shows, in nanoseconds since it showed the start of 1970.
    shown: i128,
    offset_minutes: i16,
}

/// What a clock and a calendar show.
pub struct Clock {
    pub year: i64,
    pub month: i64,
    pub day: i64,
    /// From 0, which is Sunday.
    pub weekday: i64,
    pub hour: i64,
    pub minute: i64,
    pub second: i64,
}

impl Timestamp {
    pub fn parse(text: &str, strictness: Strictness) -> Result<Timestamp, String> {
        let mut reader = Reader { rest: text, strictness, irregularity: None };
        reader.timestamp().map_err(|reason| format!("not a valid RFC3339 timestamp: {reason}"))
    }

    pub fn utc(time: SystemTime) -> Timestamp {
        let shown = match time.duration_since(SystemTime::UNIX_EPOCH) {
            Ok(since) => since.as_nanos().cast_signed(),
            Err(before) => -before.duration().as_nanos().cast_signed(),
        };
        Timestamp { shown, offset_minutes: 0 }
    }

    pub fn clock(&self) -> Clock {
        let (days, seconds) = (self.shown.div_euclid(DAY) as i64, (self.shown.rem_euclid(DAY) / SECOND) as i64);
        let ((year, month, day), weekday) = (calendar::date(days), (days + 4).rem_euclid(7));
        Clock { year, month, day, weekday, hour: seconds / 3600, minute: seconds / 60 % 60, second: seconds % 60 }
    }

    pub fn plus_nanoseconds(self, nanoseconds: i64) -> Timestamp {
        Timestamp { shown: self.shown + i128::from(nanoseconds), ..self }
    }

    /// The nanoseconds since a fixed instant, for comparing.
    pub fn elapsed(&self) -> i128 {
        self.shown - i128::from(self.offset_minutes) * 60 * SECOND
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
        let Clock { year, month, day, hour, minute, second, .. } = self.clock();
        let (sign, year, offset) = (if year < 0 { "-" } else { "" }, year.abs(), self.offset(":", Some("Z")));
        write!(f, "{sign}{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}{offset}")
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
            (0, 0)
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
        let date = (year.into(), month.into(), day.into());
        let days = calendar::days(date);
        if calendar::date(days) != date {
            return Err("day out of range".into());
        }
        match self.irregularity.take().filter(|_| self.strictness == Strictness::Strict) {
            Some(irregularity) => Err(irregularity),
            None => Ok(Timestamp { shown: i128::from(days) * DAY + time, offset_minutes }),
        }
    }

    /// The nanoseconds since midnight.
    fn time(&mut self, digits: usize) -> Result<i128, String> {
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
        Ok((i128::from(hour * 60 + minute) * 60 + i128::from(second)) * SECOND + nanoseconds)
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
