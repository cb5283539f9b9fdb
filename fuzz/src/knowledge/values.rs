//! Values for any field: plain ones, full ones and edge cases.

use super::Knowledge;
use super::domain::{LONGEST, is_outsized};
use crate::case::{FieldId, Input, Key, ROOT, Shape, UNIQUE};

const KEYS: [&str; 4] = ["key", "other", "third", "fourth"];
const ODD_KEYS: [&str; 5] = ["Key", "a.b", "a b:c/d", "é日本", ""];

/// Sizes of collections, just past those of common pages and batches.
const CROWDS: [usize; 2] = [26, 101];

/// How many of an object's optional members are set.
#[derive(Clone, Copy, PartialEq)]
enum Fill {
    None,
    /// One, if nothing is required.
    Some,
    All,
}

impl Knowledge {
    /// An unremarkable value. Different variants differ, as far as the field allows.
    pub fn plain(&self, id: FieldId, variant: usize) -> Input {
        self.build(id, variant, Fill::Some)
    }

    /// The unremarkable value that a value is, perhaps with the run's letters before it.
    pub fn as_plain(&self, id: FieldId, input: &Input) -> Option<Input> {
        let bare = if let Input::Text(text) = input { text.strip_prefix(UNIQUE).map(Input::text) } else { None };
        (0..3).map(|variant| self.plain(id, variant)).find(|plain| plain == input || Some(plain) == bare.as_ref())
    }

    /// A value with nothing optional in it, but for a name that the server would otherwise choose.
    pub fn minimal(&self, id: FieldId, variant: usize) -> Input {
        self.build(id, variant, Fill::None)
    }

    /// A value with as much set as is likely to be accepted.
    pub fn full(&self, id: FieldId, variant: usize) -> Input {
        let mut full = self.build(id, variant, Fill::All);
        // Other parents would only make it another object, and what made the base work must stay.
        for (name, usual) in self.base.entries().filter(|_| id == ROOT) {
            let is_choice =
                self.outline.member(ROOT, name).is_some_and(|it| self.required_choices().any(|choice| choice == it));
            if usual.as_reference().is_some() || (is_choice && variant == 0) || full.get(name).is_none() {
                full.set(name, Some(usual.clone()));
            }
        }
        if id == ROOT {
            self.settle(ROOT, &mut full, None);
        }
        full
    }

    /// The configuration to try first: what is required, and a name of the run's own if one can be given.
    pub fn start(&self) -> Input {
        let outline = &self.outline;
        let mut config = self.minimal(ROOT, 0);
        for &id in outline.members(ROOT) {
            let plain = self.domains[id].plain.first();
            if let Some(reference) =
                plain.filter(|it| it.has_reference() && (outline[id].required || self.domains[id].is_never_unset))
            {
                config = self.under(&config, id, reference);
            }
        }
        config
    }

    /// Changes whatever is known not to be valid.
    pub fn conform(&self, id: FieldId, input: &mut Input, variant: usize, focus: Option<FieldId>) {
        let (field, domain, input) = (&self.outline[id], &self.domains[id], input.known_mut());
        if !domain.supplied.is_empty() || matches!(input, Input::Expression(_) | Input::Null) {
            return;
        }
        if field.is_primitive() {
            if !domain.admits(input) {
                *input = self.plain(id, variant);
            }
            return;
        }
        if let Some(element) = field.element().filter(|_| !domain.size.hold(&length(input))) {
            let count = domain.size.clamp(length(input)).min(LONGEST);
            *input = self.collect(id, (0..count).map(|at| self.plain(element, at)).collect());
        }
        for (at, (child, item)) in input.children_mut(id, &self.outline).into_iter().enumerate() {
            self.conform(child, item, if field.element().is_some() { at } else { variant }, focus);
        }
        self.settle(id, input, focus);
    }

    /// Whether a field belongs in a case that is about many.
    pub fn is_reliable(&self, id: FieldId) -> bool {
        self.is_settable(id) && !self.domains[id].troublesome && self.doubt(id) < 2
    }

    fn build(&self, id: FieldId, variant: usize, fill: Fill) -> Input {
        let (outline, domain) = (&self.outline, &self.domains[id]);
        if !domain.plain.is_empty() {
            return domain.plain[variant % domain.plain.len()].clone();
        }
        match &outline[id].shape {
            Shape::Bool | Shape::Text | Shape::Any => Input::text(UNIQUE),
            Shape::Number => Input::Number(domain.range.clamp(1.into())),
            Shape::Tuple(elements) => Input::List(elements.iter().map(|&it| self.build(it, variant, fill)).collect()),
            Shape::List(element) | Shape::Set(element) | Shape::Map(element) => {
                let count = domain.size.clamp(1).min(LONGEST);
                self.collect(id, (0..count).map(|at| self.build(*element, variant + at, fill)).collect())
            }
            Shape::Object(members) => {
                let settable = || members.iter().copied().filter(|&member| self.is_settable(member));
                let has_required = settable().any(|member| outline[member].required);
                let first = settable().min_by_key(|&member| outline[member].shape != Shape::Text);
                let mut names = settable().filter(|&member| outline.is_main_name(member));
                let is_named = names.clone().any(|member| outline[member].required);
                let name = names.find(|&it| !is_named && outline[it].computed && outline[it].name != "name_prefix");
                let mut object = Input::empty_map();
                for member in settable() {
                    let stands_in = Some(member) == name.or(first.filter(|_| fill == Fill::Some && !has_required));
                    let fills = fill == Fill::All && self.is_reliable(member);
                    if outline[member].required || fills || stands_in {
                        object.set(&outline[member].name, Some(self.build(member, variant, fill)));
                    }
                }
                self.settle(id, &mut object, None);
                object
            }
        }
    }

    /// Elements as a value of the collection `id`.
    pub fn collect(&self, id: FieldId, elements: Vec<Input>) -> Input {
        let key = |at: usize| KEYS.get(at).map_or_else(|| format!("key{at}"), |&key| key.to_owned());
        match self.outline[id].shape {
            Shape::Map(_) => Input::Map(elements.into_iter().enumerate().map(|(at, it)| (key(at), it)).collect()),
            _ => Input::List(elements),
        }
    }

    /// The values most likely to be mishandled, in that order.
    pub fn edges(&self, id: FieldId) -> Vec<Input> {
        let (field, domain) = (&self.outline[id], &self.domains[id]);
        if field.is_primitive() || !domain.supplied.is_empty() {
            return domain.edges.clone();
        }
        let Some(element) = field.element() else { return self.object_edges(id) };
        let several = |variants: &[usize], build: fn(&Self, FieldId, usize) -> Input| {
            self.collect(id, variants.iter().map(|&variant| build(self, element, variant)).collect())
        };
        let mut edges = vec![several(&[], Self::plain), several(&[1, 0], Self::plain)];
        let mut singles = self.edges(element).into_iter().map(|edge| self.collect(id, vec![edge]));
        edges.extend(singles.next());
        edges.extend([several(&[1, 2, 0], Self::full), several(&[0, 0], Self::plain)]);
        edges.extend(singles.by_ref().take(3));
        // So many parents would take long to make.
        let takes_parents = self.plain(element, 0).has_reference();
        edges.extend((!takes_parents).then(|| self.crowd(id, element, CROWDS[0])));
        edges.extend(self.near_twins(element).map(|pair| self.collect(id, pair.to_vec())));
        if let Shape::Map(_) = field.shape {
            edges.extend(ODD_KEYS.map(|key| Input::Map([(key.to_owned(), self.plain(element, 0))].into())));
        }
        if let Input::Text(word) = self.plain(element, 0)
            && self.admits(element, &Input::text(word.to_uppercase()))
            && !self.is_supplied(element)
        {
            edges.push(self.collect(id, vec![Input::text(&word), Input::text(word.to_uppercase())]));
        }
        if !field.is_block {
            edges.push(self.collect(id, vec![Input::Null]));
        }
        edges.extend(singles.take(12));
        edges.push(self.crowd(id, element, if self.outline[element].is_primitive() { CROWDS[1] } else { CROWDS[0] }));
        edges.retain(|edge| domain.size.hold(&length(edge)));
        edges.dedup();
        edges
    }

    /// A long collection, whose elements differ as far as they can be made to.
    fn crowd(&self, id: FieldId, element: FieldId, count: usize) -> Input {
        let numbered = |at: usize| {
            let mut input = self.plain(element, at);
            self.number(element, &mut input, at);
            input
        };
        self.collect(id, (0..self.domains[id].size.clamp(count).min(LONGEST)).map(numbered).collect())
    }

    fn number(&self, id: FieldId, input: &mut Input, at: usize) {
        let domain = &self.domains[id];
        let numbered = match &*input {
            _ if !domain.supplied.is_empty() => return,
            Input::Text(word) if domain.format.is_none() && domain.suggested.is_empty() => {
                Input::Text(format!("{word}{at}"))
            }
            Input::Number(_) => Input::whole(at as i64 + 1),
            _ => return input.children_mut(id, &self.outline).into_iter().for_each(|(id, it)| self.number(id, it, at)),
        };
        if domain.admits(&numbered) {
            *input = numbered;
        }
    }

    /// Pairs of objects that differ in one member, which is all that tells them apart in a set.
    fn near_twins(&self, id: FieldId) -> impl Iterator<Item = [Input; 2]> {
        let members = self.outline.members(id).iter().filter(move |_| !self.is_supplied(id));
        members.take(6).filter_map(move |&member| {
            let (one, name) = (self.full(id, 0), &self.outline[member].name);
            let mut other = one.clone();
            other.set(name, Some(one.get(name).map(|_| self.full(member, 1))?));
            Some([one, other])
        })
    }

    fn object_edges(&self, id: FieldId) -> Vec<Input> {
        let full = self.full(id, 0);
        let mut edges = vec![self.minimal(id, 0)];
        // Each flag off beside every other member, since a flag often decides whether they count.
        for &flag in self.outline.members(id).iter().filter(|&&member| self.outline[member].shape == Shape::Bool) {
            let mut object = full.clone();
            if object.get(&self.outline[flag].name).is_some() {
                object.set(&self.outline[flag].name, Some(Input::Bool(false)));
                edges.push(object);
            }
        }
        edges.push(full);
        edges.extend((0..2).map(|rank| self.packed(id, rank)));
        edges
    }

    /// An object with every member at one of its edge values.
    pub fn packed(&self, id: FieldId, rank: usize) -> Input {
        let mut object = self.full(id, 0);
        let is_wanted = |&&member: &&FieldId| self.is_reliable(member);
        for &member in self.outline.members(id).iter().filter(is_wanted) {
            let edges = self.edges(member);
            if let Some(edge) = edges.get(rank).filter(|edge| self.is_mild(member, edge)) {
                object.set(&self.outline[member].name, Some(edge.clone()));
            }
        }
        self.settle(id, &mut object, None);
        object
    }

    /// The full configuration with every primitive, at any depth, at one of its edge values.
    pub fn packed_within(&self, rank: usize) -> Input {
        let full = self.full(ROOT, 0);
        let mut config = full.clone();
        for part in full.parts(&self.outline).iter().filter(|part| !self.is_supplied(part.field)) {
            if let Some(edge) = self.domains[part.field].edges.get(rank).filter(|it| self.is_mild(part.field, it)) {
                config.put(&part.place, Some(edge.clone()));
            }
        }
        config
    }

    /// Whether an edge value can share a case with others, without hiding or excusing their faults.
    pub fn is_mild(&self, id: FieldId, edge: &Input) -> bool {
        !edge.any(&is_outsized) && !edge.has_null() && !self.is_avoided(id, edge)
    }

    /// As much of `goal` as can be reached from `config` without a replacement, as far as plans have shown.
    pub fn in_place(&self, config: &Input, goal: &Input) -> Input {
        let mut reached = config.clone();
        for top in self.updatable.iter().filter_map(|&id| self.outline.lineage(id).first().copied()) {
            let name = &self.outline[top].name;
            reached.set(name, goal.get(name).cloned());
        }
        self.settle(ROOT, &mut reached, None);
        reached
    }

    pub fn is_avoided(&self, id: FieldId, input: &Input) -> bool {
        self.domains[id].refused.contains(input) || self.domains[id].faulty.contains(input)
    }

    /// A configuration with one field set or unset, in the first element of each collection on the way.
    pub fn with(&self, config: &Input, id: FieldId, value: Option<Input>) -> Input {
        let mut config = config.clone();
        self.put_under(ROOT, &mut config, &self.outline.lineage(id), value);
        config
    }

    fn put_under(&self, id: FieldId, input: &mut Input, lineage: &[FieldId], value: Option<Input>) {
        let [next, rest @ ..] = lineage else { return };
        let key = match input.known() {
            _ if !self.outline[*next].is_element => Key::Name(self.outline[*next].name.to_string()),
            Input::Map(all) => Key::Name(all.keys().next().map_or(KEYS[0], String::as_str).to_owned()),
            _ => Key::Position(0),
        };
        let place = [key];
        let value = if rest.is_empty() {
            value
        } else {
            let is_hollow = |inner: &&Input| self.outline[*next].element().is_some() && length(inner) == 0;
            let present = input.at(&place).filter(|inner| !is_hollow(inner) && **inner != Input::Null);
            let mut inner = present.map_or_else(|| self.minimal(*next, 0), |inner| inner.known().clone());
            self.put_under(*next, &mut inner, rest, value);
            Some(inner)
        };
        input.put(&place, value);
        self.settle(id, input, Some(*next));
    }

    /// Whether the field can be unknown as a whole in HCL.
    pub fn can_be_unknown(&self, id: FieldId) -> bool {
        let field = &self.outline[id];
        !field.is_block || (!field.is_element && matches!(field.shape, Shape::List(_) | Shape::Set(_)))
    }
}

/// How many elements a collection has.
pub(crate) fn length(input: &Input) -> usize {
    match input.known() {
        Input::List(all) => all.len(),
        Input::Map(all) => all.len(),
        _ => 1,
    }
}
