//! Keeps sensitive and ephemeral values out of messages that Terraform prints them in.

use planproof_model::{Diagnostic, Kind, Value};

/// What a message has in place of such a value.
pub(crate) const HIDDEN: &str = "(sensitive value)";

/// Hides the pieces of a function's error that come from the marked parts of its arguments.
pub(crate) fn hide_arguments(message: &str, arguments: &[Value]) -> String {
    let mut secrets = Vec::new();
    arguments.iter().for_each(|argument| gather(argument, false, &mut secrets));
    // An escape, a path or an address range may be a secret in another spelling.
    let is_derived = |piece: &str| piece.contains(['\\', '/']);
    hide(message, &|piece| !secrets.is_empty() && (is_derived(piece) || secrets.iter().any(|it| it.contains(piece))))
}

/// For errors from a place that sees marked values without their marks, where any value may come from one.
pub(crate) fn hide_values(errors: &mut [Diagnostic]) {
    const QUOTING: [&str; 3] = ["Invalid function argument", "Error in function call", "Duplicate object key"];
    for error in errors.iter_mut().filter(|error| QUOTING.contains(&error.summary.as_str())) {
        error.detail = hide(&error.detail, &|_| true);
    }
}

fn gather(value: &Value, is_within_marked: bool, secrets: &mut Vec<String>) {
    let is_marked = is_within_marked || !value.marks().is_empty();
    match value.kind() {
        _ if !is_marked && value.deep_marks().is_empty() => {}
        Kind::String(text) => secrets.push(text.to_string()),
        Kind::Number(number) => secrets.push(number.to_string()),
        Kind::List(items) | Kind::Set(items) | Kind::Tuple(items) => {
            items.iter().for_each(|item| gather(item, is_marked, secrets));
        }
        Kind::Map(entries) | Kind::Object(entries) => {
            secrets.extend(entries.iter().filter(|_| is_marked).map(|(key, _)| key.to_string()));
            entries.iter().for_each(|(_, item)| gather(item, is_marked, secrets));
        }
        _ => {}
    }
}

fn hide(message: &str, is_secret: &dyn Fn(&str) -> bool) -> String {
    let (mut shown, mut at) = (String::new(), 0);
    while let Some(next) = message[at..].chars().next() {
        let (before, rest) = message.split_at(at);
        let (length, is_hidden) = match value_at(before, rest) {
            Some((length, piece)) => (length, !names_code(before) && is_secret(piece)),
            None => (next.len_utf8(), false),
        };
        shown.push_str(if is_hidden { HIDDEN } else { &rest[..length] });
        at += length;
    }
    shown
}

/// Whether what follows is the name of a function, a parameter or an attribute, as the configuration writes it.
fn names_code(before: &str) -> bool {
    ["Call to function ", "Invalid value for ", "attribute named "].iter().any(|words| before.ends_with(words))
}

/// The length and the content of the value that `rest` starts with: a quotation, or what some words introduce.
fn value_at<'a>(before: &str, rest: &'a str) -> Option<(usize, &'a str)> {
    if !before.is_empty() && !before.ends_with([' ', '(']) {
        return None;
    }
    let follows = |words: &[&str]| words.iter().any(|words| before.ends_with(words));
    let is_pattern = follows(&[" in "]) && before.contains("invalid regexp pattern: ");
    let unquoted = if is_pattern || follows(&["CIDR address: ", "a netmask: ", "sequence as ", "mapping as "]) {
        Some(rest.strip_suffix('.').unwrap_or(rest).len())
    } else if follows(&["support namespace "]) {
        rest.rfind(" (invalid")
    } else if matches!(before.rsplit(": ").next(), Some("open " | "read " | "stat ")) {
        rest.rfind(": ")
    } else if follows(&["numbered ", " by ", "prefix of ", "prefix to ", "extension of ", "bits after ", "a base "]) {
        let word = rest.split(' ').next().unwrap_or(rest).trim_end_matches('.');
        word.contains(|c: char| c.is_ascii_digit()).then_some(word.len())
    } else {
        None
    };
    if let Some(length @ 1..) = unquoted {
        return Some((length, &rest[..length]));
    }
    let end = match rest.as_bytes()[0] {
        b'"' => {
            let mut is_escaped = false;
            rest[1..].find(|c| {
                let was_escaped = std::mem::replace(&mut is_escaped, false);
                is_escaped = c == '\\' && !was_escaped;
                c == '"' && !was_escaped
            })
        }
        // Nothing is escaped inside these.
        quote @ (b'\'' | b'`') => rest[1..].rfind(char::from(quote)),
        _ => None,
    };
    end.map(|end| (end + 2, &rest[1..=end]))
}
