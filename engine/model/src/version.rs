//! Versions of providers, modules and Terraform itself, and their order.

use std::cmp::Ordering;
use std::fmt;

/// Any count of numbers, with an optional prerelease and build: `1.2.0-rc.1+linux`. Numbers that are left out are zero.
#[derive(Clone, Debug)]
pub struct Version {
    /// Those that are written.
    pub numbers: Vec<u64>,
    /// Without its dash; empty for a release.
    pub prerelease: String,
    /// The part after `+`, if any.
    pub build: String,
}

impl Version {
    /// Allows a leading `v`, and a prerelease without its dash.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.strip_prefix('v').unwrap_or(text);
        let (text, build) = text.split_once('+').unwrap_or((text, ""));
        let (numbers, prerelease) =
            text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
        let numbers = numbers.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
        let is_valid = prerelease.chars().chain(build.chars()).all(|c| c.is_ascii_alphanumeric() || "-.~".contains(c));
        is_valid.then(|| Self { numbers, prerelease: prerelease.trim_start_matches('-').into(), build: build.into() })
    }

    /// The number at a position, counted from zero.
    pub fn number(&self, at: usize) -> u64 {
        self.numbers.get(at).copied().unwrap_or(0)
    }

    /// Whether the first `count` numbers are the same.
    pub fn starts_as(&self, other: &Self, count: usize) -> bool {
        (0..count).all(|at| self.number(at) == other.number(at))
    }

    /// The order by the numbers alone.
    pub fn cmp_numbers(&self, other: &Self) -> Ordering {
        let places = 0..self.numbers.len().max(other.numbers.len());
        places.clone().map(|at| self.number(at)).cmp(places.map(|at| other.number(at)))
    }

    /// The order without regard to builds. A release follows its prereleases.
    pub fn cmp_precedence(&self, other: &Self) -> Ordering {
        let by_release = self.prerelease.is_empty().cmp(&other.prerelease.is_empty());
        self.cmp_numbers(other).then(by_release).then_with(|| self.prerelease_parts().cmp(other.prerelease_parts()))
    }

    /// Numbers go by their value, and before words.
    fn prerelease_parts(&self) -> impl Iterator<Item = Result<u64, &str>> {
        self.prerelease.split('.').map(|part| part.parse().map_err(|_| part))
    }
}

impl Ord for Version {
    fn cmp(&self, other: &Self) -> Ordering {
        self.cmp_precedence(other).then_with(|| self.build.cmp(&other.build))
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Version {}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.numbers.iter().map(u64::to_string).collect::<Vec<_>>().join("."))?;
        let suffixes = [('-', &self.prerelease), ('+', &self.build)];
        suffixes.iter().filter(|(_, text)| !text.is_empty()).try_for_each(|(sign, text)| write!(out, "{sign}{text}"))
    }
}
