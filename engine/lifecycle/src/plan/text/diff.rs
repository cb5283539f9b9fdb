//! The lines between the braces of a planned change.

use std::collections::HashSet;
use std::fmt::Write;

use planproof_model::schema::{Block, Member, Nested, Nesting};
use planproof_model::sorted::SortedSet;
use planproof_model::{HclQuoted, Kind, Path, Step, Text, Value};

/// A value before and after.
type Pair = [Value; 2];

/// Attributes that are shown even when they do not change, since they tell objects apart.
const IDENTIFYING: [&str; 3] = ["id", "name", "tags"];

/// What holds some named entries. Terraform shows those of each a little differently.
#[derive(Clone, Copy, PartialEq)]
enum Container {
    Block,
    NestedObject,
    Object,
    Map,
    RemovedMap,
}

pub(super) struct Diff<'a> {
    text: String,
    indent: usize,
    path: Path,
    schema: &'a Block,
    replace_paths: &'a [Path],
    show_unchanged: bool,
}

impl<'a> Diff<'a> {
    pub fn of_object(schema: &'a Block, object: &Pair, replace_paths: &'a [Path], show_unchanged: bool) -> String {
        let mut diff =
            Self { text: String::new(), indent: 6, path: Path::root(), schema, replace_paths, show_unchanged };
        diff.block(schema, object);
        diff.text
    }

    pub fn of_outputs(outputs: &[(&str, Pair)]) -> String {
        let schema = &Block::new();
        let mut diff = Diff {
            text: String::new(),
            indent: 2,
            path: Path::root(),
            schema,
            replace_paths: &[],
            show_unchanged: false,
        };
        let width = outputs.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        outputs.iter().for_each(|(name, pair)| diff.value(&format!("{name:width$} = "), pair, removal(pair)));
        diff.text
    }

    fn line(&mut self, symbol: char, text: &str) {
        let _ = writeln!(self.text, "{:indent$}{symbol} {text}", "", indent = self.indent);
    }

    fn within(&mut self, step: Option<Step>, write: impl FnOnce(&mut Self)) {
        let outer = self.path.clone();
        step.into_iter().for_each(|step| self.path.push(step));
        write(self);
        self.path = outer;
    }

    fn indented(&mut self, write: impl FnOnce(&mut Self)) {
        self.indent += 4;
        write(self);
        self.indent -= 4;
    }

    fn replacement_remark(&self) -> &'static str {
        if self.replace_paths.contains(&self.path) { " # forces replacement" } else { "" }
    }

    fn hidden(&mut self, count: usize, noun: &str) {
        if count > 0 {
            self.line(' ', &format!("# ({count} unchanged {noun}{} hidden)", if count == 1 { "" } else { "s" }));
        }
    }

    fn block(&mut self, schema: &Block, object: &Pair) {
        let attributes = schema.attributes().map(|(name, _)| (Step::Attr(name.clone()), member(object, name)));
        self.entries(attributes.collect(), Container::Block);
        let mut unchanged = 0;
        for (name, nested) in schema.members() {
            if let Member::Block(nested) = nested {
                self.within(Some(Step::Attr(name.clone())), |diff| {
                    unchanged += diff.blocks(name, nested, &member(object, name))
                });
            }
        }
        self.hidden(unchanged, "block");
    }

    /// Returns how many blocks it left out as unchanged.
    fn blocks(&mut self, name: &str, nested: &Nested, all: &Pair) -> usize {
        let whole = is_opaque(all) || matches!(nested.nesting, Nesting::Single | Nesting::Group);
        let (mut unchanged, outer_remark) = (0, self.replacement_remark());
        for (step, object) in if whole { vec![(None, all.clone())] } else { parts(all) } {
            let symbol = symbol(&object);
            if object.iter().all(Value::is_null) {
                continue;
            } else if symbol == ' ' && !self.show_unchanged {
                unchanged += 1;
                continue;
            }
            let label =
                step.as_ref().and_then(Step::name).map(|key| format!(" {}", HclQuoted(key))).unwrap_or_default();
            self.text.push('\n');
            self.within(step, |diff| {
                diff.line(symbol, &format!("{name}{label} {{{}", outer_remark.max(diff.replacement_remark())));
                diff.indented(|diff| match &object {
                    _ if is_marked(&object) => {
                        diff.line(' ', "# (this block holds a sensitive value, so it is not shown)")
                    }
                    [_, after] if after.is_unknown() => diff.line(' ', "# (known after apply)"),
                    _ => diff.block(&nested.block, &object),
                });
                diff.line(' ', "}");
            });
        }
        unchanged
    }

    fn entries(&mut self, entries: Vec<(Step, Pair)>, container: Container) {
        let key = |step: &Step| match (step, step.name().unwrap_or_default()) {
            (Step::Attr(_), name) if name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-')) => {
                name.to_owned()
            }
            (_, name) => HclQuoted(name).to_string(),
        };
        let present: Vec<_> = entries.into_iter().filter(|(_, pair)| !pair.iter().all(Value::is_null)).collect();
        let width = present.iter().map(|(step, _)| key(step).chars().count()).max().unwrap_or(0);
        let mut unchanged = 0;
        for (step, pair) in present {
            let identifying =
                container == Container::Block && step.name().is_some_and(|name| IDENTIFYING.contains(&name));
            if symbol(&pair) == ' ' && !self.show_unchanged && !identifying {
                unchanged += 1;
                continue;
            }
            let (prefix, outer) = (format!("{:width$} = ", key(&step)), self.show_unchanged);
            self.show_unchanged |= identifying;
            let suffix =
                if matches!(container, Container::Object | Container::RemovedMap) { "" } else { removal(&pair) };
            self.within(Some(step), |diff| diff.value(&prefix, &pair, suffix));
            self.show_unchanged = outer;
        }
        self.hidden(
            unchanged,
            if matches!(container, Container::Map | Container::RemovedMap) { "element" } else { "attribute" },
        );
    }

    fn value(&mut self, prefix: &str, pair: &Pair, suffix: &str) {
        let ([before, after], symbol, remark) = (pair, symbol(pair), self.replacement_remark());
        if after.is_unknown() && !is_marked(pair) && before.children().next().is_some() {
            let suffix = format!(" -> {after}{suffix}");
            return self.collection('~', prefix, &[before.clone(), Value::default()], &suffix);
        }
        self.warn_of_new_marks(pair);
        let shown = if after.is_null() { before } else { after };
        let same_kind = |other: &Value| other.is_null() || other.entries().is_some() == shown.entries().is_some();
        let is_collection = |value: &Value| value.is_null() || value.depth() > 0;
        let is_empty = |value: &Value| value.children().next().is_none();
        if is_opaque(pair) || !pair.iter().all(is_collection) || !same_kind(before) || pair.iter().all(is_empty) {
            let from = if symbol == '~' && !is_marked(pair) { format!("{before} -> ") } else { String::new() };
            let shown = shown.clone().marked(before.marks());
            return self.line(symbol, &format!("{prefix}{from}{shown}{suffix}{remark}"));
        }
        self.collection(symbol, prefix, pair, suffix);
    }

    fn warn_of_new_marks(&mut self, pair: &Pair) {
        let [opening, closing] = match pair.each_ref().map(|value| value.marks().is_sensitive()) {
            _ if symbol(pair) != '~' => return,
            [false, true] => ["be marked as sensitive and will not", "display in UI output after"],
            [true, false] => ["no longer be marked as sensitive", "after"],
            _ => return,
        };
        let same = if pair[0].unmarked_deep() == pair[1].unmarked_deep() { " The value is unchanged." } else { "" };
        self.line('#', &format!("Warning: this attribute value will {opening}"));
        self.line('#', &format!("{closing} applying this change.{same}"));
    }

    fn collection(&mut self, symbol: char, prefix: &str, pair: &Pair, suffix: &str) {
        let (shown, remark) = (&pair[usize::from(!pair[1].is_null())], self.replacement_remark());
        let (open, close) = if shown.entries().is_some() { ('{', '}') } else { ('[', ']') };
        self.line(symbol, &format!("{prefix}{open}{remark}"));
        self.indented(|diff| match shown.kind() {
            Kind::Map(_) | Kind::Object(_) => {
                let entries = parts(pair).into_iter().filter_map(|(step, pair)| Some((step?, pair))).collect();
                let is_nested = diff.schema.members_along(&diff.path).last().is_some_and(|it| it.nested().is_some());
                let container = match shown.kind() {
                    Kind::Map(_) if pair[1].is_null() => Container::RemovedMap,
                    Kind::Map(_) => Container::Map,
                    _ if is_nested => Container::NestedObject,
                    _ => Container::Object,
                };
                diff.entries(entries, container);
            }
            _ => diff.elements(pair),
        });
        self.line(' ', &format!("{close}{suffix}"));
    }

    /// In a list, a change is shown between its neighbours.
    fn elements(&mut self, pair: &Pair) {
        let (elements, mut unchanged) = (parts(pair), 0);
        let changed: Vec<_> = elements.iter().map(|(_, element)| symbol(element) != ' ').collect();
        let reach = usize::from(!matches!(pair[0].kind(), Kind::Set(_)));
        for (at, (step, element)) in elements.into_iter().enumerate() {
            let near_a_change = changed[at.saturating_sub(reach)..changed.len().min(at + reach + 1)].contains(&true);
            if !near_a_change && !self.show_unchanged && pair.iter().all(|whole| !whole.is_null()) {
                unchanged += 1;
            } else {
                self.hidden(std::mem::take(&mut unchanged), "element");
                self.within(step, |diff| diff.value("", &element, ","));
            }
        }
        self.hidden(unchanged, "element");
    }
}

fn member(object: &Pair, name: &str) -> Pair {
    object.each_ref().map(|object| object.get(name).cloned().unwrap_or_default().marked(object.marks()))
}

fn is_marked(pair: &Pair) -> bool {
    pair.iter().any(|value| !value.marks().is_empty() && !value.is_null())
}

/// Whether there is no looking inside.
fn is_opaque(pair: &Pair) -> bool {
    is_marked(pair) || pair[1].is_unknown()
}

fn symbol([before, after]: &Pair) -> char {
    match (before.is_null(), after.is_null()) {
        (true, false) => '+',
        (false, true) => '-',
        (false, false) if before != after => '~',
        _ => ' ',
    }
}

fn removal(pair: &Pair) -> &'static str {
    if symbol(pair) == '-' { " -> null" } else { "" }
}

/// The parts of two collections, paired as Terraform pairs them. One that has no partner is paired with null.
fn parts(pair: &Pair) -> Vec<(Option<Step>, Pair)> {
    let any = |is_kind: fn(Kind) -> bool| pair.iter().any(|value| is_kind(value.kind()));
    let [before, after] = pair.each_ref().map(|value| value.elements().unwrap_or_default());
    let removed = |item: &Value| (Some(Step::Index(item.clone())), [item.clone(), Value::default()]);
    let added = |item: &Value| (Some(Step::Index(item.clone())), [Value::default(), item.clone()]);
    let kept = |item: &Value| (Some(Step::Index(item.clone())), [item.clone(), item.clone()]);
    if any(|kind| matches!(kind, Kind::Map(_) | Kind::Object(_))) {
        let keys: SortedSet<&Text> =
            pair.iter().flat_map(|it| it.entries().unwrap_or_default()).map(|(key, _)| key).collect();
        let is_map = any(|kind| matches!(kind, Kind::Map(_)));
        let step = |key: &Text| if is_map { Step::Index(key.clone().into()) } else { Step::Attr(key.clone()) };
        keys.into_iter().map(|key| (Some(step(key)), member(pair, key))).collect()
    } else if any(|kind| matches!(kind, Kind::Set(_))) {
        let [old, new] = [before, after].map(HashSet::<&Value>::from_iter);
        let gone = before.iter().filter(|item| !new.contains(item)).map(removed);
        let fresh = after.iter().filter(|item| !old.contains(item)).map(added);
        gone.chain(fresh).chain(after.iter().filter(|item| old.contains(item)).map(kept)).collect()
    } else if before.len() == after.len() || before.iter().chain(after).any(|item| item.entries().is_some()) {
        let at = |items: &[Value], position: usize| items.get(position).cloned().unwrap_or_default();
        (0..before.len().max(after.len())).map(|it| (Some(it.into()), [at(before, it), at(after, it)])).collect()
    } else {
        let head = before.iter().zip(after).take_while(|(old, new)| old == new).count();
        let tail =
            before[head..].iter().rev().zip(after[head..].iter().rev()).take_while(|(old, new)| old == new).count();
        let middle = before[head..before.len() - tail]
            .iter()
            .map(removed)
            .chain(after[head..after.len() - tail].iter().map(added));
        before[..head].iter().map(kept).chain(middle).chain(after[after.len() - tail..].iter().map(kept)).collect()
    }
}
