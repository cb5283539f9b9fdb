//! Free text: plain words, the awkward variations on one, and what is never generated.

use proptest::string::string_regex;

use crate::case::{Field, FieldId, Input, ROOT, UNIQUE};
use crate::dice::Dice;
use crate::pattern::pattern;

/// What every generated secret starts with, so that one is recognised wherever it turns up.
pub(crate) const SECRET_MARK: &str = "hush";

const WORDS: [&str; 15] =
    ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen", "ibis", "jay", "kiwi", "lark", "mole", "newt", "owl"];

/// Words that no API should mind. Neighbouring fields get different ones, so that a mix-up shows.
pub(super) fn words(id: FieldId, field: &Field) -> Vec<String> {
    let unique = |start: &str| ["a", "b", "c", "d"].map(|end| format!("{start}{UNIQUE}{end}")).to_vec();
    if field.secret {
        unique(SECRET_MARK)
    } else if field.name == "name" && field.is_name() {
        unique("")
    } else {
        let own = if field.is_name() || (field.parent == ROOT && field.required) { UNIQUE } else { "" };
        WORDS.iter().cycle().skip((id * 4 + 14) % WORDS.len()).take(6).map(|&word| format!("{own}{word}")).collect()
    }
}

/// Variations on a word, those that break the most providers first.
pub(super) fn variations(word: &str) -> Vec<String> {
    let mut all = vec![format!("{word}X"), String::new()];
    let around = [
        ("", ":b"),
        (" ", " "),
        ("", "/b"),
        ("", "é日本"),
        ("", ",b"),
        ("", "-b_c.d"),
        ("", "  b"),
        ("", "\n"),
        ("", "|b;c@d"),
        ("", "."),
        ("", "/"),
        ("", "%20+&=?#"),
        ("", "\"'\\${b}<c>"),
        ("", "ЖΩ🙂"),
        ("", "\r\n\tb"),
        ("", "-"),
        ("", "_b"),
        ("1", ""),
    ];
    all.extend(around.map(|(before, after)| format!("{before}{word}{after}")));
    all.insert(4, r#"{"b": 1, "a": 2}"#.to_owned());
    all.insert(8, word.to_uppercase());
    all.extend(
        ["007", "true", "null", " ", "1.50", "2100-01-01T02:00:00+02:00", "192.0.2.1/24", "default", "0"]
            .map(String::from),
    );
    all.extend([300, 1100].map(|length| padded(word, length)));
    all
}

/// The text with the run's letters, in either case, added or written over its own at each place.
pub(super) fn with_unique(text: &str) -> Vec<String> {
    let places = text.char_indices().map(|(at, _)| at).chain([text.len()]).take(32);
    let at_each = |at: usize| {
        let rests = [&text[at..], text.get(at + UNIQUE.len()..).unwrap_or_default()];
        rests.map(|rest| [UNIQUE.to_owned(), UNIQUE.to_uppercase()].map(|own| format!("{}{own}{rest}", &text[..at])))
    };
    places.flat_map(at_each).flatten().collect()
}

/// The word cut or filled to a length.
pub(super) fn padded(word: &str, length: usize) -> String {
    word.chars().chain(std::iter::repeat('x')).take(length).collect()
}

/// The word with a few characters of any kind around it.
pub(crate) fn noisy(word: &str, dice: &mut Dice) -> String {
    let noise = |dice: &mut Dice| {
        let count = dice.below(3);
        let choices: Vec<char> = "aBZ09 \t\n-_.:/,;|@#=+*~!?%&()[]{}\"'\\éÉж日🙂".chars().collect();
        (0..count).filter_map(|_| dice.pick(&choices).copied()).collect::<String>()
    };
    format!("{}{word}{}", if dice.one_in(3) { noise(dice) } else { String::new() }, noise(dice))
}

/// Strings that match a validator's regular expression, the plainest first.
pub(super) fn matching(expression: &str) -> Vec<String> {
    // proptest knows no anchors, and Go's classes are ASCII.
    let open_start = pattern!(r"(^|[(|]|\(\?[a-zA-Z]*[:)])(?:\^|\\A)").replace_all(expression, "$1");
    let unanchored = pattern!(r"(?:\$|\\z)($|[)|])").replace_all(&open_start, "$1");
    let ascii = unanchored.replace(r"\d", "[0-9]").replace(r"\w", "[0-9A-Za-z_]").replace(r"\s", "[ ]");
    let Ok(strategy) = string_regex(&format!("(?:{ascii})")) else { return Vec::new() };
    let mut dice = Dice::new(expression);
    let mut samples: Vec<String> = (0..48).filter_map(|_| dice.draw(&strategy)).collect();
    let awkward = |c: &char| !c.is_ascii_lowercase() && !c.is_ascii_digit();
    samples.sort_by_key(|sample| (sample.is_empty(), sample.chars().filter(awkward).count(), sample.len()));
    samples.dedup();
    samples
}

/// Whether a provider that takes this text for a path or an address stays in its scratch folder
/// and off the network.
pub(crate) fn is_harmless(text: &str) -> bool {
    !pattern!(r"^\s*(?:[/\\~]|[A-Za-z]:[/\\]|file:)|(?:^|[/\\\s])\.\.(?:$|[/\\\s])|//|\\\\").is_match(text)
}

pub(super) fn is_wholly_harmless(input: &Input) -> bool {
    let may_be_host = |text: &str| {
        pattern!(r"[A-Za-z0-9]\.(?:[a-z]{2,}|[0-9]+\.[0-9]+\.[0-9])").is_match(text) || text.contains("localhost")
    };
    !input.any(&|part| matches!(part, Input::Text(text) if !is_harmless(text) || may_be_host(text)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_that_leave_the_folder_and_urls_with_a_host_are_not_harmless() {
        for text in ["/a", " /a", "~/a", r"C:\a", "..", "../a", "a/../../b", r"a\..", "https://a.invalid", "file:/a"] {
            assert!(!is_harmless(text), "{text}");
        }
        for text in ["a/b", "a..b", "urn:example:a", "192.0.2.0/24", ""] {
            assert!(is_harmless(text), "{text}");
        }
    }

    #[test]
    fn samples_match_an_anchored_expression() {
        let expression = r"^[A-Z]{2}-\d{3}$|^none$";
        let samples = matching(expression);
        assert_eq!(samples[0], "none");
        assert!(samples.len() > 5);
        assert!(samples.iter().all(|sample| regex::Regex::new(expression).unwrap().is_match(sample)));
    }
}
