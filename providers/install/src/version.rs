//! Versions of providers, and constraints on them. The rules are stricter than those of `required_version`.

use std::collections::BTreeSet;
use std::fmt;

pub use planproof_model::Version;

/// Reads one to three numbers with an optional suffix. Numbers that are left out are zero.
pub fn parse_version(text: &str) -> Result<Version, String> {
    parse_counting(text).map(|(version, _)| version)
}

fn parse_counting(text: &str) -> Result<(Version, usize), String> {
    if text.starts_with('v') {
        return Err("a \"v\" prefix should not be used when specifying versions".into());
    }
    let invalid = || format!("invalid version {text:?}");
    let mut version = Version::parse(text).filter(|version| is_semantic(text, version)).ok_or_else(invalid)?;
    let count = version.numbers.len();
    if count > 3 {
        return Err("too many numbered portions; only three are allowed (major, minor, patch)".into());
    }
    version.numbers.resize(3, 0);
    Ok((version, count))
}

/// Whether the numbers end in a dash or a plus, and the suffixes have no empty part.
fn is_semantic(text: &str, version: &Version) -> bool {
    let suffixes = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let is_whole = |suffix: &String| suffix.is_empty() || !suffix.split('.').any(str::is_empty);
    version.to_string().ends_with(suffixes)
        && (suffixes.is_empty() || suffixes.starts_with(['-', '+']))
        && [&version.prerelease, &version.build].into_iter().all(is_whole)
}

/// In the order in which the lock file lists the comparisons with one version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Operator {
    Above,
    AtLeast,
    Exactly,
    SameMinor,
    SameMajor,
    AtMost,
    Below,
    Not,
}

const SIGNS: [(&str, Operator); 8] = [
    ("~>", Operator::SameMinor),
    (">=", Operator::AtLeast),
    ("<=", Operator::AtMost),
    ("!=", Operator::Not),
    (">", Operator::Above),
    ("<", Operator::Below),
    ("=", Operator::Exactly),
    ("", Operator::Exactly),
];

/// Comparisons that must all hold. They display in the normal form that the lock file requires.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Constraints(BTreeSet<(Version, Operator)>);

impl Constraints {
    /// Adds the comparisons of a text such as `>= 1.2, != 1.3.0`.
    pub fn add(&mut self, text: &str) -> Result<(), String> {
        for part in text.split(',').map(str::trim).filter(|_| !text.trim().is_empty()) {
            let signed = SIGNS.iter().find_map(|(sign, operator)| Some((*operator, part.strip_prefix(sign)?)));
            let (operator, rest) = signed.unwrap_or((Operator::Exactly, part));
            let (bound, numbers) = parse_counting(rest.trim_start())?;
            let is_wide = operator == Operator::SameMinor && numbers < 3;
            self.0.insert((bound, if is_wide { Operator::SameMajor } else { operator }));
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A pre-release is allowed only if it is asked for exactly.
    pub fn allow(&self, version: &Version) -> bool {
        let holds = |(bound, operator): &(Version, Operator)| {
            let order = version.cmp_precedence(bound);
            match operator {
                Operator::Above => order.is_gt(),
                Operator::AtLeast => order.is_ge(),
                Operator::Exactly => order.is_eq(),
                Operator::SameMinor => order.is_ge() && version.starts_as(bound, 2),
                Operator::SameMajor => order.is_ge() && version.starts_as(bound, 1),
                Operator::AtMost => order.is_le(),
                Operator::Below => order.is_lt(),
                Operator::Not => order.is_ne(),
            }
        };
        self.0.iter().all(holds) && (version.prerelease.is_empty() || self.0.iter().any(|it| it.1 == Operator::Exactly))
    }
}

impl fmt::Display for Constraints {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = self.0.iter().map(|(bound, operator)| match operator {
            Operator::Exactly => bound.to_string(),
            Operator::SameMajor => {
                let text = bound.to_string();
                let suffix = text.find(['-', '+']).map_or("", |at| &text[at..]);
                format!("~> {}.{}{suffix}", bound.number(0), bound.number(1))
            }
            _ => format!("{} {bound}", SIGNS.iter().find(|it| it.1 == *operator).map_or("", |it| it.0)),
        });
        out.write_str(&words.collect::<Vec<_>>().join(", "))
    }
}
