//! The layouts of `formatdate`.

use planproof_model::timestamp::Timestamp;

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
    let directive = match verb {
        "YYYY" => return Some(format!("{:04}", time.year())),
        "YY" => return Some(format!("{:02}", time.year() % 100)),
        "ZZZZZ" => return Some(time.offset(":", None)),
        "ZZZZ" => return Some(time.offset("", None)),
        "ZZZ" => return Some(time.offset("", Some("UTC"))),
        "Z" => return Some(time.offset(":", Some("Z"))),
        "MMMM" => "%B",
        "MMM" => "%b",
        "MM" => "%m",
        "M" => "%-m",
        "DD" => "%d",
        "D" => "%-d",
        "EEEE" => "%A",
        "EEE" => "%a",
        "hh" => "%H",
        "h" => "%-H",
        "HH" => "%I",
        "H" => "%-I",
        "AA" => "%p",
        "aa" => "%P",
        "mm" => "%M",
        "m" => "%-M",
        "ss" => "%S",
        "s" => "%-S",
        _ => return None,
    };
    Some(time.clock.strftime(directive).to_string())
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
