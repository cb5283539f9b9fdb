//! What is known of the values that one field takes.

use std::collections::HashSet;

use planproof_model::schema::Constraint;
use planproof_model::{Number, Text};
use regex::Regex;

use super::formats::{self, Format};
use super::links::Link;
use super::{Offer, roles, text};
use crate::case::{Field, FieldId, Input, Shape};
use crate::pattern::pattern;
use crate::settings::Sampler;

/// A number above this may be a length or a sleep that no provider could be blamed for.
const MODEST: f64 = 1000.0;

/// The largest of the run of whole numbers that a double holds exactly.
pub(crate) const LARGEST_EXACT: i64 = (1 << 53) - 1;

/// No length or count that is padded or filled in goes beyond this.
pub(crate) const LONGEST: usize = 4096;

/// How many references an optional field is given in vain before it goes back to text.
const MOST_OFFERS: usize = 5;

/// Inclusive bounds.
#[derive(Clone, Debug)]
pub(crate) struct Bounds<T> {
    pub least: Option<T>,
    pub most: Option<T>,
}

impl<T> Default for Bounds<T> {
    fn default() -> Self {
        Self { least: None, most: None }
    }
}

impl<T: Ord + Clone> Bounds<T> {
    pub fn narrow(&mut self, least: Option<T>, most: Option<T>) {
        self.least = least.or(self.least.take());
        self.most = most.or(self.most.take());
    }

    pub fn hold(&self, value: &T) -> bool {
        self.least.as_ref().is_none_or(|least| least <= value) && self.most.as_ref().is_none_or(|most| value <= most)
    }

    pub fn clamp(&self, value: T) -> T {
        let value = self.least.iter().cloned().fold(value, T::max);
        self.most.iter().cloned().fold(value, T::min)
    }

    fn ends(&self) -> impl Iterator<Item = &T> {
        self.least.iter().chain(&self.most)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Domain {
    /// The author's values. When there are any, no others are used.
    pub supplied: Vec<Input>,
    pub sampler: Option<Sampler>,
    /// It is left unset.
    pub skipped: bool,
    /// That is the author's wish.
    pub is_forbidden: bool,

    // What validators require.
    pub allowed: Vec<Input>,
    pub range: Bounds<Number>,
    pub whole: bool,
    /// Of a string or a collection.
    pub size: Bounds<usize>,
    pub pattern: Option<(Regex, Vec<String>)>,
    pub format: Option<&'static Format>,
    /// Text in any other format is refused.
    pub only_format: bool,

    // What descriptions and examples say, which a provider may not enforce.
    pub exemplary: Vec<Input>,
    pub suggested: Vec<Input>,
    /// Values that the description singles out.
    pub mentioned: Vec<Input>,
    /// Values to fall back on when plain words are refused.
    pub guessed: Vec<Input>,
    /// Values that the code compares it against.
    pub compared: Vec<Input>,
    /// The same, and those of comparisons that may be about it.
    pub constants: HashSet<Input>,
    /// Values that worked in an earlier run.
    pub recalled: Vec<Input>,
    /// Unset, it would make the object apply to everybody's, so it keeps its parent once it has one.
    pub is_never_unset: bool,
    /// Without it, a destroy would leave something.
    pub is_always_set: bool,
    pub suggested_range: Bounds<Number>,
    pub documented_default: Option<Input>,

    // The parents that it may refer to.
    pub links: Vec<Link>,
    /// The references for those links whose parents can be made, the likeliest first.
    pub offers: Vec<Offer>,
    /// The types of the others that may yet be made, each with its link's score.
    pub awaited: Vec<(Text, i32)>,
    /// The reference that was accepted.
    pub link: Option<Input>,
    /// An error has said that what its text names is not there.
    pub names_something: bool,

    // What happened when values were tried.
    pub accepted: HashSet<Input>,
    pub refused: HashSet<Input>,
    /// How often it was one of a few new values in a refusal that named none.
    pub suspected: usize,
    /// The value with which it does not stop a destroy.
    pub pinned: Option<Input>,
    /// Values with which a fault has been found already, and which would only hide others.
    pub faulty: HashSet<Input>,
    /// A fault has been found with a plain value, so it is set only where it is the point of a case.
    pub troublesome: bool,
    /// How many formats have been tried in vain.
    pub guesses: usize,
    /// Large values cost time or memory in proportion.
    pub costly: bool,
    /// Not even the largest is refused at once.
    pub exhausting: bool,
    /// It goes through SDKv2, which crashes on a stored number that a double does not hold.
    pub exact_only: bool,

    // Whether it identifies the object.
    /// Its text was in the id or the identity of every object so far, if that has been seen.
    pub is_in_id: Option<bool>,
    /// It takes no text of the run's own, only values such as the author's examples.
    pub refuses_own: bool,
    /// It is a name that the provider has a default for, so it is never left unset.
    pub has_default_name: bool,

    // What follows from all that, for a primitive.
    pub plain: Vec<Input>,
    pub edges: Vec<Input>,
}

impl Domain {
    pub(super) fn require(&mut self, constraint: &Constraint) {
        let mut only = |format| (self.format, self.only_format) = (Some(format), true);
        match constraint {
            Constraint::Json => only(formats::JSON),
            Constraint::Rfc3339 => only(formats::TIMESTAMP),
            Constraint::Duration => only(formats::DURATION),
            Constraint::OneOf(values) => self.allowed = values.iter().map(Input::from_value).collect(),
            Constraint::Length(least, most) | Constraint::Size(least, most) => self.size.narrow(*least, *most),
            Constraint::Range(least, most) => self.range.narrow(least.clone(), most.clone()),
            Constraint::Integer => self.whole = true,
            Constraint::Pattern(expression) => {
                self.pattern = Regex::new(expression).ok().map(|regex| (regex, text::matching(expression)));
            }
            _ => {}
        }
    }

    /// The values that it is said to have a choice of.
    pub fn choices(&self) -> &[Input] {
        if self.allowed.is_empty() { &self.suggested } else { &self.allowed }
    }

    pub(super) fn add_guesses(&mut self, guesses: Vec<Input>) {
        for guess in guesses {
            if !self.guessed.contains(&guess) {
                self.guessed.push(guess);
            }
        }
    }

    /// Whether a value comes from somewhere else than the generator.
    pub fn is_hint(&self, input: &Input) -> bool {
        input.has_reference()
            || [&self.suggested, &self.guessed, &self.exemplary, &self.recalled].iter().any(|it| it.contains(input))
    }

    /// The reference to use: the one that was accepted, or the next that is worth trying.
    fn reference(&self) -> Option<&Input> {
        let is_text_refused = self.accepted.is_empty() && self.names_something;
        let is_worth_it = |offer: &&Offer| {
            (offer.is_strong || is_text_refused || self.is_never_unset) && !self.refused.contains(&offer.input)
        };
        let tried = self.refused.iter().filter(|it| it.has_reference()).count();
        self.link.as_ref().or(self.offers.iter().find(is_worth_it).filter(|_| tried < MOST_OFFERS).map(|it| &it.input))
    }

    /// Whether a primitive meets what is known to be required, and is safe to send.
    pub fn admits(&self, input: &Input) -> bool {
        let in_bounds = match input {
            Input::Number(number) => {
                self.range.hold(number)
                    && (!self.whole || number.is_integer())
                    && !(self.exact_only && is_inexact(input))
            }
            Input::Text(text) => {
                text::is_harmless(text)
                    && self.size.hold(&text.len())
                    && self.pattern.as_ref().is_none_or(|(regex, _)| regex.is_match(text))
            }
            Input::Bool(_) => true,
            _ => return true,
        };
        // A size that cannot be allocated at all fails at once, and how it fails is worth seeing.
        let impossible = matches!(input, Input::Number(number) if number.to_f64().abs() > 1e18);
        let affordable = !is_outsized(input) || !self.costly || (impossible && !self.exhausting);
        self.supplied.contains(input)
            || self.exemplary.contains(input)
            || (in_bounds && affordable && (self.allowed.is_empty() || self.allowed.contains(input)))
    }

    /// Works out the plain and the edge values again.
    pub(super) fn refresh(&mut self, id: FieldId, field: &Field, needs_unique: bool) {
        let (plain, mut edges) = match field.shape {
            _ if !self.supplied.is_empty() => (self.supplied.clone(), self.supplied.clone()),
            _ if !self.allowed.is_empty() => (self.allowed.clone(), self.allowed.clone()),
            Shape::Bool => (vec![Input::Bool(true), Input::Bool(false)], vec![Input::Bool(false), Input::Bool(true)]),
            Shape::Number => self.numbers(field),
            Shape::Text => self.texts(id, field),
            Shape::Any => any_values(),
            _ => return,
        };
        let plain = match self.supplied.is_empty() {
            true => [self.recalled.clone(), self.exemplary.clone(), plain].concat(),
            false => plain,
        };
        let usable = |all: Vec<Input>| {
            let mut seen = HashSet::new();
            let named = |input: &Input| !needs_unique || input.is_unique();
            let admitted = |input: &Input| self.admits(input) && (named(input) || !self.supplied.is_empty());
            all.into_iter().filter(|input| admitted(input) && seen.insert(input.clone())).collect::<Vec<_>>()
        };
        if self.supplied.is_empty() {
            let at = edges.len().min(2);
            edges.splice(at..at, self.mentioned.iter().cloned());
            edges.extend(self.compared.iter().cloned());
        }
        let (mut plain, mut edges) = (usable(plain), usable(edges));
        if plain.is_empty() && needs_unique {
            plain = usable(self.own_texts(id, field));
        }
        if plain.is_empty() {
            plain.clone_from(&edges);
        }
        for avoided in [&self.refused, &self.faulty] {
            if plain.iter().any(|input| !avoided.contains(input)) {
                plain.retain(|input| !avoided.contains(input));
            }
        }
        if !self.refused.is_empty() {
            plain.sort_by_key(|input| !self.accepted.contains(input));
        }
        if let Some(reference) = self.reference().filter(|_| self.supplied.is_empty()) {
            plain = (0..3).map(|number| reference.renumbered(number)).collect();
            // In a list, odd text is often accepted beside real parents. Alone, it could name somebody's object.
            let is_open = field.is_element && !self.refused.iter().any(|it| matches!(it, Input::Text(_)));
            edges.retain(|edge| {
                is_open || (edge.is_empty() && !field.required && !self.is_never_unset && !self.skipped)
            });
        }
        (self.plain, self.edges) = (plain, edges);
    }

    /// Candidates for a name that plain words do not suit: the pattern's samples, with the run's letters worked in.
    fn own_texts(&self, id: FieldId, field: &Field) -> Vec<Input> {
        let samples = self.pattern.iter().flat_map(|(_, samples)| samples).take(8);
        let worked_in = samples.flat_map(|sample| text::with_unique(sample));
        text::words(id, field).into_iter().chain(worked_in).map(Input::Text).collect()
    }

    fn numbers(&self, field: &Field) -> (Vec<Input>, Vec<Input>) {
        // Required numbers tend to be totals, which optional ones are parts of.
        let usual: &[i64] = if field.required { &[8, 9, 10] } else { &[2, 3, 4] };
        // An object must not expire, or come up for renewal, while it is looked at.
        let lifetimes: &[i64] = if field.name.contains("min_") { &[60, 72, 90] } else { &[600, 720, 900] };
        let usual = if roles::is_lifetime(field) { lifetimes } else { usual };
        let least = self.range.least.as_ref().or(self.suggested_range.least.as_ref());
        let near_least =
            least.and_then(Number::as_i64).into_iter().flat_map(|n| [1, 2, 0].map(|up| n.saturating_add(up)));
        let wholes = usual.iter().copied().chain(near_least).chain([1, 60, 100, 512, 3600, 0]).map(Number::from);
        let candidates = wholes.chain(parsed(&["0.5", "0.25"])).chain(self.range.ends().cloned());
        let mut plain = self.suggested.clone();
        plain.extend(candidates.filter(|number| self.suggested_range.hold(number)).map(Input::Number));

        let small = parsed(&["0", "-1", "1.5", "1"]);
        let ends = self.range.ends().chain(self.suggested_range.ends()).cloned();
        let large =
            parsed(&["1000", "9223372036854775807", "-9223372036854775808", "0.1", "100", "-1000", "61", "256"]);
        let larger = parsed(&["65536", "3000000", "2147483648", "9007199254740991", "9007199254740993", "-3000000"]);
        let edges = small.chain(ends).chain(large).chain(larger).map(Input::Number);
        (plain, edges.chain(self.documented_default.clone()).chain(self.suggested.clone()).collect())
    }

    fn texts(&self, id: FieldId, field: &Field) -> (Vec<Input>, Vec<Input>) {
        let fitted = |word: &String| text::padded(word, self.size.clamp(word.len()).min(LONGEST));
        let mut words: Vec<String> = text::words(id, field).iter().map(fitted).collect();
        words.dedup();
        let samples = self.pattern.as_ref().map_or(&[][..], |(_, samples)| samples);
        let owned = |all: &[&str]| all.iter().map(|&text| text.to_owned()).collect::<Vec<_>>();

        let mut plain = self.format.map_or_else(|| words.clone(), |format| owned(format.plain));
        if !plain.iter().any(|text| self.admits(&Input::text(text))) {
            plain.extend(words.iter().chain(samples).cloned());
        }
        let mut edges = self.format.map(|format| owned(format.odd)).unwrap_or_default();
        let is_any = |all: &HashSet<Input>, texts: &[String]| texts.iter().any(|it| all.contains(&Input::text(it)));
        // Once something else works where a word did not, it takes no free text.
        let has_no_words =
            (is_any(&self.refused, &words) || self.refuses_own || self.guesses > 0) && !is_any(&self.accepted, &words);
        let has_worked = self.accepted.iter().any(|it| !it.is_empty()) || !self.recalled.is_empty();
        if has_no_words && has_worked && !is_any(&self.accepted, &plain) && self.recalled.is_empty() {
            (plain, edges) = Default::default();
        }
        let guessed =
            self.guessed.iter().filter(|_| has_no_words || (self.accepted.is_empty() && !self.refused.is_empty()));
        let mut found: Vec<&Input> =
            self.accepted.iter().filter(|it| has_no_words && matches!(it, Input::Text(_))).collect();
        found.sort_by_key(|input| (input.is_empty(), format!("{input:?}")));
        if self.only_format || (has_no_words && has_worked) {
            edges.push(String::new());
        } else {
            edges.extend(text::variations(&words[0]));
            edges.extend(self.size.ends().map(|&length| text::padded(&words[0], length.min(LONGEST))));
        }
        edges.extend(samples.iter().rev().take(6).cloned());

        // A validator that ignores case lets through what the API will respell.
        let recased = self.suggested.first().into_iter().filter_map(|input| match input {
            Input::Text(text) if *text == text.to_lowercase() => Some(text.to_uppercase()),
            Input::Text(text) => Some(text.to_lowercase()),
            _ => None,
        });
        let edges = recased.chain(edges).map(Input::Text);
        (
            self.suggested
                .iter()
                .chain(guessed)
                .cloned()
                .chain(plain.into_iter().map(Input::Text))
                .chain(found.into_iter().cloned())
                .collect(),
            self.suggested.iter().skip(1).cloned().chain(edges).chain(self.documented_default.clone()).collect(),
        )
    }
}

fn parsed(literals: &'static [&str]) -> impl Iterator<Item = Number> {
    literals.iter().filter_map(|literal| literal.parse().ok())
}

fn any_values() -> (Vec<Input>, Vec<Input>) {
    let object = |value| Input::Map([("key".to_owned(), value)].into());
    let mixed = Input::List(vec![Input::text("b"), Input::whole(1)]);
    let mut edges = vec![Input::whole(1), Input::Bool(false), object(Input::text("a")), Input::text("")];
    edges.extend([mixed.clone(), Input::List(Vec::new()), Input::empty_map(), object(mixed)]);
    (vec![Input::text("ant"), Input::text("bee"), object(Input::text("a"))], edges)
}

/// Whether a number is too large to survive a trip through a double.
pub(crate) fn is_inexact(input: &Input) -> bool {
    matches!(input, Input::Number(number) if number.to_f64().abs() > LARGEST_EXACT as f64)
}

/// Whether a value, taken as a length or a sleep, asks for more than a test can wait for.
pub(crate) fn is_outsized(input: &Input) -> bool {
    match input {
        Input::Number(number) => number.to_f64().abs() > MODEST,
        Input::Text(text) => {
            text.ends_with(['s', 'm', 'h', 'S', 'M', 'H', 'D'])
                && pattern!(r"^(?:(?:[0-9]+[smh])+|PT?[0-9]+[SMHD])$").is_match(text)
                && text != "0s"
        }
        _ => false,
    }
}
