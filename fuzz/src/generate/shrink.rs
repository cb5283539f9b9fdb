//! Makes a failing history smaller: in steps, in attributes and in values.

use std::collections::{HashSet, VecDeque};

use proptest::strategy::ValueTree;

use crate::case::{Fault, FieldId, Input, Key, Operation, Part, ROOT, Step, Target, UNIQUE, configs, is_unique};
use crate::knowledge::Knowledge;
use crate::knowledge::text::is_harmless;

type History = Vec<Step>;

/// One way to make a history smaller. It still applies after others have been made.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Edit {
    /// Keeps only so many of the last steps, after the one that gave them their object.
    KeepLast(usize),
    /// Makes these attributes, in every step, what they are in this configuration.
    Reset(Vec<String>, Input),
    RemoveStep(usize),
    /// Takes away a step's fault, its order of replacement or its being drift.
    PlainStep(usize, Step),
    /// Replaces or removes a part, in one step or in all, where it is as `old` or wherever it is.
    Part {
        step: Option<usize>,
        place: Vec<Key>,
        old: Option<Input>,
        new: Option<Input>,
    },
}

/// A history as proptest shrinks it: `simplify` says that the current one fails, `complicate` that it does not.
pub(crate) struct Shrinker<'a> {
    knowledge: &'a Knowledge,
    smallest: History,
    current: History,
    edits: VecDeque<Edit>,
    tried: HashSet<History>,
}

impl ValueTree for Shrinker<'_> {
    type Value = History;

    fn current(&self) -> History {
        self.current.clone()
    }

    fn simplify(&mut self) -> bool {
        self.smallest.clone_from(&self.current);
        self.complicate()
    }

    fn complicate(&mut self) -> bool {
        // Steps go before parts, so that no effort is spent on the values of one that is not needed.
        let next = self.next_candidate(Vec::new()).or_else(|| self.next_candidate(self.step_edits()));
        let next = next.or_else(|| self.next_candidate(self.part_edits()));
        let has_next = next.is_some();
        self.current = next.unwrap_or_else(|| self.smallest.clone());
        has_next
    }
}

impl<'a> Shrinker<'a> {
    /// `suspect` is the attribute in which the failure shows, and so the likeliest to be all that it needs.
    pub fn new(knowledge: &'a Knowledge, failing: History, suspect: Option<FieldId>) -> Self {
        let top = suspect.map(|id| knowledge.outline.top(id));
        let (outline, base) = (&knowledge.outline, &knowledge.base);
        let name = |&id: &FieldId| outline[id].name.to_string();
        let departs = |name: &String| configs(&failing).any(|config| config.get(name) != base.get(name));
        let members = outline.members(ROOT).iter().filter(|&&id| Some(id) != top);
        let others: Vec<String> = members.map(name).filter(departs).collect();
        // All the other attributes at once, and after the steps by halves, quarters and so on.
        let sizes =
            std::iter::successors(Some(others.len()), |size| Some(size.div_ceil(2))).take_while(|&size| size > 1);
        let mut resets =
            sizes.flat_map(|size| others.chunks(size)).map(|names| Edit::Reset(names.to_vec(), base.clone()));
        let edits = resets.next().into_iter().chain((1..=3).map(Edit::KeepLast)).chain(resets).collect();
        Self { knowledge, smallest: failing.clone(), current: failing, edits, tried: HashSet::new() }
    }

    /// The first history that the edits under way, or further ones, make smaller and new.
    fn next_candidate(&mut self, further: Vec<Edit>) -> Option<History> {
        self.edits.extend(further);
        let size = self.size(&self.smallest);
        while let Some(edit) = self.edits.pop_front() {
            let mut candidate = edit.applied_to(&self.smallest);
            self.knowledge.contain(&mut candidate);
            let is_new = !candidate.is_empty() && candidate != self.smallest && !self.tried.contains(&candidate);
            if is_new && self.size(&candidate) < size {
                self.tried.insert(candidate.clone());
                return Some(candidate);
            }
        }
        None
    }

    fn step_edits(&self) -> Vec<Edit> {
        let history = &self.smallest;
        let mut edits: Vec<Edit> = (0..history.len()).rev().map(Edit::RemoveStep).collect();
        for (at, step) in history.iter().enumerate() {
            edits.extend(plainer_steps(step).map(|plainer| Edit::PlainStep(at, plainer)));
        }
        edits
    }

    fn part_edits(&self) -> Vec<Edit> {
        let history = &self.smallest;
        let (mut everywhere, mut singly, mut values) = (Vec::new(), Vec::new(), Vec::new());
        let mut previous = None;
        for (at, config) in history.iter().enumerate().filter_map(|(at, step)| Some((at, step.config()?))) {
            for part in config.parts(&self.knowledge.outline) {
                let edit = |step, old: Option<&Input>, new| Edit::Part {
                    step,
                    place: part.place.clone(),
                    old: old.cloned(),
                    new,
                };
                let field = &self.knowledge.outline[part.field];
                // Without its name, or with an emptied list, the base would be odder and no simpler.
                let usual = self.knowledge.base.at(&part.place);
                let is_name = self.knowledge.outline.is_main_name(part.field) && usual.is_some();
                let is_usual_element = field.is_element
                    && usual == Some(part.input)
                    && config.at(&part.place[..1]) == self.knowledge.base.at(&part.place[..1]);
                if (field.is_element || !field.required) && !is_name && !is_usual_element {
                    everywhere.push(edit(None, None, None));
                    singly.push(edit(Some(at), Some(part.input), None));
                }
                if let Some(usual) = self.knowledge.base.at(&part.place) {
                    everywhere.push(edit(None, None, Some(usual.clone())));
                }
                if let Some(before) = previous.and_then(|previous: &Input| previous.at(&part.place)) {
                    singly.push(edit(Some(at), Some(part.input), Some(before.wholly_known())));
                }
                if let Input::Later(known) = part.input {
                    singly.push(edit(Some(at), Some(part.input), Some((**known).clone())));
                }
                values.extend(self.simpler(&part).into_iter().map(|new| edit(None, Some(part.input), Some(new))));
            }
            previous = Some(config);
        }
        [everywhere, singly, values].concat()
    }

    /// Simpler values for a part, which stays unknown if it is.
    fn simpler(&self, part: &Part) -> Vec<Input> {
        let (knowledge, id) = (self.knowledge, part.field);
        if knowledge.is_supplied(id) {
            return vec![knowledge.plain(id, 0)];
        }
        let mut simpler = match part.input.known() {
            Input::Number(_) => [1, 2, 0, -1, 10, 100, 1000].map(Input::whole).to_vec(),
            Input::Text(text) => self.shorter_texts(id, text),
            // Text that is accepted in its place shows that the parent is not needed.
            Input::Reference(_) if !knowledge.domains[id].refuses_own && !knowledge.domains[id].is_never_unset => {
                vec![Input::text(format!("{UNIQUE}a")), part.input.known().renumbered(0)]
            }
            reference @ Input::Reference(_) => vec![reference.renumbered(0)],
            Input::Map(all) if knowledge.outline[id].element().is_some() && all.len() == 1 => {
                vec![knowledge.plain(id, 0)]
            }
            _ => Vec::new(),
        };
        simpler.retain(|input| knowledge.admits(id, input));
        if matches!(part.input, Input::Later(_)) { simpler.iter().map(Input::later).collect() } else { simpler }
    }

    fn shorter_texts(&self, id: FieldId, text: &str) -> Vec<Input> {
        let field = &self.knowledge.outline[id];
        let mut texts = vec!["a".to_owned(), "b".to_owned(), text.replace(UNIQUE, "")];
        if !is_structured(text) {
            let characters: Vec<char> = text.chars().collect();
            let count = characters.len();
            let spans =
                [0..count / 2, count / 2..count].into_iter().chain((0..count.min(24)).rev().map(|at| at..at + 1));
            texts.extend(spans.map(|gap| characters[..gap.start].iter().chain(&characters[gap.end..]).collect()));
        }
        // A name stays unique, so that shrinking never touches an object that somebody else made.
        let stays_unique = is_unique(text) && (field.is_name() || field.secret);
        texts.retain(|shorter| is_harmless(shorter) && (!stays_unique || is_unique(shorter)));
        [0, 1]
            .map(|variant| self.knowledge.plain(id, variant))
            .into_iter()
            .chain(texts.into_iter().map(Input::Text))
            .collect()
    }

    /// What shrinking reduces: steps first, then parts and changes, then how odd the values are.
    fn size(&self, history: &History) -> (usize, usize, usize) {
        let outline = &self.knowledge.outline;
        let extras = |step: &Step| {
            let fault = step.fault.map_or(0, Fault::size);
            fault
                + usize::from(step.object != Target::Own(0))
                + usize::from(step.ignoring.is_some())
                + usize::from(step.create_first)
                + usize::from(matches!(step.operation, Operation::Drift(_)))
        };
        let parts: Vec<Part> = configs(history).flat_map(|config| config.parts(outline)).collect();
        let unknowns = parts.iter().filter(|part| matches!(part.input, Input::Later(_))).count();
        let changes = configs(history).zip(configs(history).skip(1)).map(|(a, b)| a.differences(b, outline).len());
        (
            history.len() * 100 + history.iter().map(extras).sum::<usize>(),
            2 * parts.len() + 2 * unknowns + changes.sum::<usize>(),
            parts.iter().map(|part| self.oddness(part)).sum(),
        )
    }

    fn oddness(&self, part: &Part) -> usize {
        let input = part.input.known();
        match input {
            Input::Reference(reference) => 20 + reference.object.number,
            _ if self.knowledge.base.at(&part.place) == Some(input) => 0,
            Input::Text(_) if [0, 1].iter().any(|&variant| self.knowledge.plain(part.field, variant) == *input) => 1,
            Input::Text(text) if text.is_empty() => 3,
            Input::Text(text) => 1 + text.chars().map(|c| if c.is_ascii_lowercase() { 1 } else { 2 }).sum::<usize>(),
            Input::Number(number) => match number.as_i64() {
                Some(small @ 1..=2) => small as usize,
                _ => 2 + number.to_string().len(),
            },
            Input::Map(all) => {
                all.keys().filter(|key| !key.chars().all(|c| c.is_ascii_lowercase() || c == '_')).count()
            }
            _ => 0,
        }
    }
}

/// Whether text is in a format, which taking characters out would only break or turn into another address.
fn is_structured(text: &str) -> bool {
    text.starts_with(['{', '[']) || text.contains(".invalid") || text.chars().filter(char::is_ascii_digit).count() > 3
}

fn plainer_steps(step: &Step) -> impl Iterator<Item = Step> {
    let as_apply = match &step.operation {
        Operation::Drift(config) => Some(Step { operation: Operation::Apply(config.clone()), ..step.clone() }),
        _ => None,
    };
    let on_first = matches!(step.object, Target::Own(_)).then(|| step.clone().on(0));
    let earlier_fault = step.fault.into_iter().flat_map(Fault::simpler).map(|it| step.clone().with_fault(it));
    let always = [
        Step { fault: None, ..step.clone() },
        Step { create_first: false, ..step.clone() },
        Step { ignoring: None, ..step.clone() },
    ];
    always.into_iter().chain(on_first).chain(as_apply).chain(earlier_fault).filter(move |plainer| plainer != step)
}

impl Edit {
    fn applied_to(&self, history: &History) -> History {
        let mut history = history.clone();
        match self {
            Self::KeepLast(count) => {
                let (earlier, last) = history.split_at(history.len().saturating_sub(*count));
                let is_applied =
                    |step: &&Step| matches!(step.operation, Operation::Apply(_)) && step.config().is_some();
                let start =
                    earlier.iter().rfind(is_applied).filter(|_| last.first().is_some_and(|it| !is_applied(&it)));
                history = start.into_iter().chain(last).cloned().collect();
            }
            Self::Reset(names, usual) => {
                for config in history.iter_mut().filter_map(Step::config_mut) {
                    names.iter().for_each(|name| config.set(name, usual.get(name).cloned()));
                }
            }
            Self::RemoveStep(at) if *at < history.len() => drop(history.remove(*at)),
            Self::PlainStep(at, step) if history.get(*at).is_some_and(|it| it.config() == step.config()) => {
                history[*at] = step.clone();
            }
            Self::Part { step, place, old, new } => {
                let chosen = history.iter_mut().enumerate().filter(|(at, _)| step.is_none_or(|step| step == *at));
                for config in chosen.filter_map(|(_, step)| step.config_mut()) {
                    if config.at(place).is_some_and(|part| old.as_ref().is_none_or(|old| old == part)) {
                        config.put(place, new.clone());
                    }
                }
            }
            _ => {}
        }
        history
    }
}
