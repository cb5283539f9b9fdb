//! Reads requirements out of descriptions and error messages.

use planproof_model::Number;

use super::wording;
use crate::case::{FieldId, Input, Outline, Shape};

/// The values that a text lists as the allowed ones.
pub(super) fn listed_values(text: &str, shape: &Shape) -> Vec<Input> {
    let Some(rest) = wording::LIST_START.find(text).map(|lead| &text[lead.end()..]) else {
        let pair = wording::EITHER.captures(text).map(|groups| groups.extract::<2>().1);
        return pair.into_iter().flatten().filter_map(|item| literal(item, shape)).collect();
    };
    // A note on the default is no end of the list.
    let rest = &rest.replace(" (default),", ",");
    let end = wording::LIST_END.find(rest);
    let list = rest[..end.map_or(rest.len(), |end| end.start())].replace("\\\"", "");
    let quoted = quotations(&list);
    let items = if quoted.is_empty() {
        let bare: Vec<&str> = list.split([',', ' ', '|', '[', '(', ')', '{', '}', '\n']).collect();
        // Without quotes or brackets, only commas and bars tell a list from a sentence.
        let is_list = list.starts_with('[') || list.contains([',', '|']) || bare.len() <= 3;
        bare.into_iter().filter(|item| is_list && !matches!(*item, "" | "or" | "and" | "-")).collect()
    } else if let [all] = quoted[..]
        && all.contains(", ")
    {
        all.split(", ").collect()
    } else {
        quoted
    };
    items.into_iter().filter_map(|item| literal(item, shape)).collect()
}

/// What a text has in quotes of any kind.
pub(super) fn quotations(text: &str) -> Vec<&str> {
    let quoted = wording::QUOTATION.captures_iter(text);
    quoted.filter_map(|groups| groups.iter().skip(1).flatten().next()).map(|inside| inside.as_str()).collect()
}

pub(super) fn literal(text: &str, shape: &Shape) -> Option<Input> {
    match shape {
        Shape::Text => Some(Input::text(text)),
        Shape::Number => text.parse().ok().map(Input::Number),
        Shape::Bool => text.parse().ok().map(Input::Bool),
        _ => None,
    }
}

/// The value that a description gives as the default.
pub(super) fn default_value(description: &str, shape: &Shape) -> Option<Input> {
    literal(wording::DEFAULT.captures(description)?.iter().skip(1).flatten().next()?.as_str(), shape)
}

/// The least and the most that a text allows.
pub(super) fn bounds(text: &str) -> (Option<Number>, Option<Number>) {
    let text = text.to_lowercase().replace('`', "");
    let number =
        |groups: &regex::Captures, at| groups.get(at).and_then(|digits| digits.as_str().parse::<Number>().ok());
    if let Some(groups) = wording::RANGE.captures(&text) {
        return (number(&groups, 1), number(&groups, 2));
    }
    let bound = |inclusive: &regex::Regex, exclusive: &regex::Regex, inwards: i64| {
        inclusive.captures(&text).and_then(|groups| number(&groups, 1)).or_else(|| {
            let excluded = number(&exclusive.captures(&text)?, 1)?.as_i64()?;
            Some(excluded.saturating_add(inwards).into())
        })
    };
    let least = bound(&wording::AT_LEAST, &wording::ABOVE, 1).filter(|_| !wording::NOT_ABOVE.is_match(&text));
    let by_word = [(&wording::POSITIVE, 1), (&wording::NOT_NEGATIVE, 0)];
    let by_word = by_word.iter().find(|(words, _)| words.is_match(&text)).map(|&(_, least)| Number::from(least));
    (least.or(by_word), bound(&wording::AT_MOST, &wording::BELOW, -1))
}

/// The values that a text gives as examples. One with a dot in it could be somebody's host.
pub(super) fn examples(text: &str) -> Vec<Input> {
    let quoted = wording::FOR_EXAMPLE.captures(text).and_then(|groups| groups.get(1)).map(|it| quotations(it.as_str()));
    quoted.into_iter().flatten().filter(|example| !example.contains('.')).map(Input::text).collect()
}

/// The words that a text puts before the words of an attribute's name, as in "only for disk and tape media types".
pub(super) fn qualifiers(text: &str, attribute: &str) -> Vec<Input> {
    const FILLERS: [&str; 14] =
        ["the", "a", "an", "this", "of", "for", "to", "each", "any", "only", "supported", "when", "if", "is"];
    let (text, phrase) = (text.to_lowercase(), format!(" {}", attribute.replace('_', " ")));
    let before = text.match_indices(&phrase).filter(|_| attribute.contains('_')).map(|(at, _)| &text[..at]);
    let words = before.flat_map(|before| match before.rsplit(' ').take(3).collect::<Vec<_>>()[..] {
        [last, "and" | "or", first] => vec![first, last],
        [last, ..] => vec![last],
        [] => Vec::new(),
    });
    words.filter(|word| !FILLERS.contains(word) && word.chars().all(char::is_alphanumeric)).map(Input::text).collect()
}

/// Whether a message has a text in it, and not only as part of a longer word.
pub(super) fn has_word(message: &str, word: &str) -> bool {
    let is_inside = |c: Option<char>| c.is_some_and(|c| c.is_alphanumeric() || c == '_');
    let stands_alone = |(at, _): (usize, &str)| {
        !is_inside(message[..at].chars().next_back()) && !is_inside(message[at + word.len()..].chars().next())
    };
    word.len() > 2 && message.match_indices(word).any(stands_alone)
}

/// Whether a message names an attribute, in any of the ways in which an API might spell it.
pub(super) fn names(message: &str, attribute: &str) -> bool {
    // Validators use these words of anything, as in "string length must".
    const ORDINARY: [&str; 12] =
        ["value", "length", "type", "format", "list", "set", "map", "size", "number", "key", "path", "name"];
    if ORDINARY.contains(&attribute) {
        return quotations(message).contains(&attribute);
    }
    let message = wording::LOCATION.replace_all(message, " ").to_lowercase();
    ["_", " ", "", "-"].iter().any(|between| has_word(&message, &attribute.replace('_', between)))
}

/// The first field that a message gives the path of, in an API's spelling, with what it says of that one.
pub(super) fn field_at_fault<'a>(
    message: &'a str,
    outline: &Outline,
    is_set: impl Fn(FieldId) -> bool,
) -> Option<(FieldId, &'a str)> {
    let steps = |path: &str| -> Vec<String> {
        let letters = |step: &str| step.split('[').next().unwrap_or(step).to_lowercase().replace('_', "");
        path.rsplit('.').map(|step| letters(step).trim_end_matches('s').to_owned()).collect()
    };
    let paths: Vec<regex::Match> = wording::FIELD_PATH.captures_iter(message).filter_map(|it| it.get(1)).collect();
    paths.iter().enumerate().find_map(|(at, path)| {
        let said = steps(path.as_str());
        let shared =
            |id: FieldId| steps(&outline[id].path).iter().zip(&said).take_while(|(own, its)| own == its).count();
        let fields =
            (1..outline.ids().end).filter(|&id| outline[id].configurable && !outline[id].is_element && shared(id) > 0);
        let best = fields.rev().max_by_key(|&id| (shared(id), is_set(id)))?;
        Some((best, &message[path.start()..paths.get(at + 1).map_or(message.len(), regex::Match::start)]))
    })
}

/// The regular expression that a message says a value must match.
pub(super) fn expression(message: &str) -> Option<String> {
    match wording::QUOTED_EXPRESSION.captures(message) {
        Some(groups) => match groups.get(2) {
            Some(escaped) => Some(escaped.as_str().replace("\\\\", "\\")),
            None => groups.get(1).or(groups.get(3)).map(|plain| plain.as_str().to_owned()),
        },
        None => wording::ANCHORED_EXPRESSION.find(message).map(|anchored| anchored.as_str().to_owned()),
    }
}

/// The members of an object that a text names, in its order. Names in quotes or brackets hide the
/// others, which may be ordinary words.
pub(super) fn named_members(text: &str, outline: &Outline, object: FieldId) -> Vec<FieldId> {
    let named_in = |text: &str| {
        let mut members = Vec::new();
        for word in text.split(|c: char| !c.is_alphanumeric() && c != '_') {
            let member = outline.member(object, word).filter(|&it| outline[it].configurable && !members.contains(&it));
            members.extend(member);
        }
        members
    };
    let marked: Vec<&str> = wording::MARKED.find_iter(text).map(|it| it.as_str()).collect();
    Some(named_in(&marked.join(" "))).filter(|members| members.len() > 1).unwrap_or_else(|| {
        let mut members = named_in(&wording::LOCATION.replace_all(text, " "));
        let is_respelt = |&&it: &&FieldId| {
            outline[it].configurable && outline[it].name.contains('_') && names(text, &outline[it].name)
        };
        let respelt: Vec<FieldId> = outline.members(object).iter().filter(is_respelt).copied().collect();
        members.extend(respelt.into_iter().filter(|it| !members.contains(it)).collect::<Vec<_>>());
        members
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn allowed_values_are_read_from_each_library_s_wording() {
        for text in [
            r#"Attribute tier value must be one of: ["free" "paid"], got: "x""#,
            r#"expected tier to be one of [free paid], got x"#,
            "Currently-supported values are: `free`, `paid`. (default: `free`).",
            "tier must be one of free, paid",
            "Must be either 'free' or 'paid'.",
            "The tier of the account, free or paid. Defaults to free.",
            "Allowed values are: free (default), paid.",
            "Should be at least one of 'free, paid'",
            "tier can only be free or paid",
        ] {
            assert_eq!(listed_values(text, &Shape::Text), [Input::text("free"), Input::text("paid")], "{text}");
        }
        assert_eq!(listed_values("One of the queues that the account owns.", &Shape::Text), []);
    }

    #[test]
    fn bounds_are_read_from_each_library_s_wording() {
        for (text, least, most) in [
            ("Attribute port value must be between 1 and 65535, got: 0", Some(1), Some(65535)),
            ("expected delay to be in the range (0 - 900), got -1", Some(0), Some(900)),
            ("expected size to be at least (20), got 2", Some(20), None),
            ("list must contain at least 1 elements and at most 3 elements, got: 0", Some(1), Some(3)),
            ("The minimum value for length is 1.", Some(1), None),
            ("size must be greater than 10", Some(11), None),
            ("size must not be greater than 10", None, Some(10)),
            ("value must be at least sum of min_upper + min_lower, got: 1", None, None),
        ] {
            assert_eq!(bounds(text), (least.map(Number::from), most.map(Number::from)), "{text}");
        }
    }

    #[test]
    fn attributes_and_their_values_are_recognised_in_running_text() {
        assert!(names("missing default user", "default_user") && names("defaultUser is required", "default_user"));
        assert!(!names("PUT http://127.0.0.1/v1/role/a failed", "role") && !has_word("grant", "ant"));
        let words = qualifiers("Only for DISK and tape media types. The media type decides.", "media_type");
        assert_eq!(words, [Input::text("disk"), Input::text("tape")]);
    }

    #[test]
    fn expressions_and_defaults_are_read() {
        assert_eq!(expression(r"value must match regular expression '^\d+$', got: a").unwrap(), r"^\d+$");
        assert_eq!(expression(r#"to match regular expression "^\\d+$", got a"#).unwrap(), r"^\d+$");
        assert_eq!(default_value("Default value is `\"0777\"`.", &Shape::Text), Some(Input::text("0777")));
        assert_eq!(default_value("In words. Defaults to 2", &Shape::Number), Some(Input::whole(2)));
        assert_eq!(default_value("Defaults to the current time.", &Shape::Text), None);
    }
}
