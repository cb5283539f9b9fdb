//! Reads requirements out of descriptions and error messages.

use planproof_model::Number;

use crate::input::Input;
use crate::outline::{FieldId, Outline, Shape};
use crate::pattern::pattern;

/// The values that a text lists as the allowed ones.
pub(super) fn listed_values(text: &str, shape: &Shape) -> Vec<Input> {
    let lead = pattern!(
        r"(?i)(?:one of|(?:valid|allowed|possible|supported|accepted|permitted|available) \w+s\b|values are|(?:must|can|should) be either|enum value set|expected one of)(?: the following)?(?: values)?(?: are| is| include)?:?\s*"
    );
    let Some(rest) = lead.find(text).map(|lead| &text[lead.end()..]) else { return Vec::new() };
    let end = pattern!(r"(?i),? (?:but )?(?:got|received|not)\b|\.(?:\s|$)|\]|;|\(default").find(rest);
    let list = rest[..end.map_or(rest.len(), |end| end.start())].replace("\\\"", "");
    let quoted = quotations(&list);
    let items = if quoted.is_empty() {
        let bare: Vec<&str> = list.split([',', ' ', '|', '[', '(', ')', '{', '}', '\n']).collect();
        // Without quotes or brackets, only commas and bars tell a list from a sentence.
        let is_list = list.starts_with('[') || list.contains([',', '|']) || bare.len() <= 3;
        bare.into_iter().filter(|item| is_list && !matches!(*item, "" | "or" | "and" | "-")).collect()
    } else {
        quoted
    };
    items.into_iter().filter_map(|item| literal(item, shape)).collect()
}

/// What a text has in quotes of any kind.
pub(super) fn quotations(text: &str) -> Vec<&str> {
    let quoted = pattern!(r#"`"?([^`"]*)"?`|"([^"]*)"|\B'([^']*)'\B"#).captures_iter(text);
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
    let stated = pattern!(
        r#"(?i)\bdefaults?(?: value)?(?: is| to|:)\s*(?:`"?([^`"]*)"?`|"([^"]*)"|'([^']*)'|(-?[0-9]+(?:\.[0-9]+)?)\b|([\w-]+)(?:[.)]|$))"#
    );
    literal(stated.captures(description)?.iter().skip(1).flatten().next()?.as_str(), shape)
}

/// The least and the most that a text allows.
pub(super) fn bounds(text: &str) -> (Option<Number>, Option<Number>) {
    let text = text.to_lowercase().replace('`', "");
    let number =
        |groups: &regex::Captures, at| groups.get(at).and_then(|digits| digits.as_str().parse::<Number>().ok());
    let both =
        pattern!(r"(?:between|range|from)(?: of)? [(\[]?(-?[0-9.]*[0-9])\s*(?:and|to|-|,|\.\.)\s*(-?[0-9.]*[0-9])");
    if let Some(groups) = both.captures(&text) {
        return (number(&groups, 1), number(&groups, 2));
    }
    let bound = |inclusive: &regex::Regex, exclusive: &regex::Regex, inwards: i64| {
        inclusive.captures(&text).and_then(|groups| number(&groups, 1)).or_else(|| {
            let excluded = number(&exclusive.captures(&text)?, 1)?.as_i64()?;
            Some(excluded.saturating_add(inwards).into())
        })
    };
    let least = bound(
        pattern!(
            r"(?:at least|>=|greater than or equal to|(?:no|not be|cannot be) (?:less|fewer|shorter) than|minimum(?: \w+){0,3}? (?:is|of)) ?\(?(-?[0-9.]*[0-9])"
        ),
        pattern!(r"be (?:greater than|more than|>) (-?[0-9]+)"),
        1,
    );
    let most = bound(
        pattern!(
            r"(?:at most|<=|less than or equal to|up to|exceed|(?:no|not be|cannot be) (?:more|greater|longer) than|maximum(?: \w+){0,3}? (?:is|of)) ?\(?(-?[0-9.]*[0-9])"
        ),
        pattern!(r"(?:must|should|to) be (?:less than|fewer than|<) (-?[0-9]+)"),
        -1,
    );
    let least = least.filter(|_| !pattern!(r"not be (?:greater|more) than").is_match(&text));
    let by_word = [("be positive", 1), ("be a positive", 1), ("not be negative", 0), ("non-negative", 0)];
    (least.or_else(|| by_word.iter().find(|(words, _)| text.contains(words)).map(|&(_, n)| Number::from(n))), most)
}

/// The regular expression that a message says a value must match.
pub(super) fn expression(message: &str) -> Option<String> {
    let quoted = pattern!(
        r#"(?i)(?:regular expression|regexp?|pattern|match)(?: pattern)?:? (?:'(.+)'|"(.+?)"(?:,|$|\s)|`(.+?)`)"#
    );
    match quoted.captures(message) {
        Some(groups) => match groups.get(2) {
            Some(escaped) => Some(escaped.as_str().replace("\\\\", "\\")),
            None => groups.get(1).or(groups.get(3)).map(|plain| plain.as_str().to_owned()),
        },
        None => pattern!(r"\^\S+\$").find(message).map(|anchored| anchored.as_str().to_owned()),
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
    let marked: Vec<&str> = pattern!(r#"`[^`]*`|"[^"]*"|\[[^ ]*\]"#).find_iter(text).map(|it| it.as_str()).collect();
    Some(named_in(&marked.join(" "))).filter(|members| members.len() > 1).unwrap_or_else(|| named_in(text))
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
    fn expressions_and_defaults_are_read() {
        assert_eq!(expression(r"value must match regular expression '^\d+$', got: a").unwrap(), r"^\d+$");
        assert_eq!(expression(r#"to match regular expression "^\\d+$", got a"#).unwrap(), r"^\d+$");
        assert_eq!(default_value("Default value is `\"0777\"`.", &Shape::Text), Some(Input::text("0777")));
        assert_eq!(default_value("In words. Defaults to 2", &Shape::Number), Some(Input::whole(2)));
        assert_eq!(default_value("Defaults to the current time.", &Shape::Text), None);
    }
}
