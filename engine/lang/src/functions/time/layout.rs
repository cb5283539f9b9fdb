//! The layouts of `formatdate`.

use planproof_model::timestamp::{Clock, Timestamp};

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

pub(super) fn render(layout: &str, time: &Timestamp) -> Result<String, String> {
    let mut output = String::new();
    let mut rest = layout;
    while let Some(first) = rest.chars().next() {
        if first.is_ascii_alphabetic() {
            let (verb, after) = rest.split_at(rest.find(|c| c != first).unwrap_or(rest.len()));
            output +=
                &field(verb, time).ok_or_else(|| format!("invalid date format verb {verb:?}{}", advice(first)))?;
            rest = after;
        } else if let Some(after) = rest.strip_prefix("''") {
            output.push('\'');
            rest = after;
        } else if first == '\'' {
            rest = copy_quoted(&rest[1..], &mut output).ok_or("unterminated literal '")?;
        } else {
            output.push(first);
            rest = &rest[first.len_utf8()..];
        }
    }
    Ok(output)
}

/// Copies up to the closing quote, and gives what follows it. A doubled quote stands for one.
fn copy_quoted<'a>(mut rest: &'a str, output: &mut String) -> Option<&'a str> {
    loop {
        let (text, after) = rest.split_once('\'')?;
        output.push_str(text);
        let Some(more) = after.strip_prefix('\'') else {
            return Some(after);
        };
        output.push('\'');
        if more.is_empty() {
            return Some(more);
        }
        rest = more;
    }
}

fn field(verb: &str, time: &Timestamp) -> Option<String> {
    let Clock { year, month, day, weekday, hour, minute, second } = time.clock();
    let padded = |number: i64| format!("{number:0width$}", width = verb.len());
    let named = |name: &str| name[..if verb.len() == 3 { 3 } else { name.len() }].to_owned();
    Some(match verb {
        "YYYY" => padded(year),
        "YY" => padded(year % 100),
        "ZZZZZ" => time.offset(":", None),
        "ZZZZ" => time.offset("", None),
        "ZZZ" => time.offset("", Some("UTC")),
        "Z" => time.offset(":", Some("Z")),
        "MMMM" | "MMM" => named(MONTHS[month as usize - 1]),
        "MM" | "M" => padded(month),
        "DD" | "D" => padded(day),
        "EEEE" | "EEE" => named(WEEKDAYS[weekday as usize]),
        "hh" | "h" => padded(hour),
        "HH" | "H" => padded((hour + 11) % 12 + 1),
        "AA" => if hour < 12 { "AM" } else { "PM" }.to_owned(),
        "aa" => if hour < 12 { "am" } else { "pm" }.to_owned(),
        "mm" | "m" => padded(minute),
        "ss" | "s" => padded(second),
        _ => return None,
    })
}

/// What follows the complaint about a verb that repeats this letter a wrong number of times.
fn advice(letter: char) -> String {
    let either = |what, short, long| format!(": {what} must either be \"{short}\" or \"{long}\"");
    match letter {
        'Y' => either("year", "YY", "YYYY"),
        'D' => either("day of month", "D", "DD"),
        'E' => either("day of week", "EEE", "EEEE"),
        'h' => either("24-hour", "h", "hh"),
        'H' => either("12-hour", "H", "HH"),
        'm' => either("minute", "m", "mm"),
        's' => either("second", "s", "ss"),
        'M' => ": month must be \"M\", \"MM\", \"MMM\", or \"MMMM\"".to_owned(),
        'A' | 'a' => format!(": must be \"{letter}{letter}\""),
        'Z' => ": timezone must be Z, ZZZZ, or ZZZZZ".to_owned(),
        _ => String::new(),
    }
}
