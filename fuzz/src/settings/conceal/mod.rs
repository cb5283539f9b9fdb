//! Puts variables in the place of the sensitive values in an author's HCL, so that no report holds one.

mod constants;

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use planproof_lang::Expr;
use planproof_lang::syntax::{Block, Body, Traversal, parse_body};
use planproof_model::address::Mode;
use planproof_model::schema::{self, Member, Nesting, ProviderSchema};
use planproof_model::{Kind, SourceFile, Step, Value};

use crate::Error;
use crate::pattern::pattern;
use constants::{argument, default_of, local, value_of};

/// The author's sensitive values, by the name of the variable that stands for each.
pub(crate) type Secrets = Vec<(String, Value)>;

/// Adds a secret under a new name, and gives the reference to it.
pub(crate) fn variable_for(secrets: &mut Secrets, attribute: &str, secret: Value) -> String {
    let name = format!("{attribute}_{}", secrets.len() + 1);
    secrets.push((name.clone(), secret));
    format!("var.{name}")
}

pub(crate) fn is_collection(value: &Value) -> bool {
    value.elements().is_some() || value.entries().is_some()
}

/// The literal text in a secret that is a whole expression. That is what a provider could repeat of it.
pub(crate) fn literal_parts(secret: &str) -> impl Iterator<Item = &str> {
    let source = secret.strip_prefix(TEMPLATE).into_iter();
    source.flat_map(|source| pattern!(r#"[$%]\{[^}"]*\}|["\n]"#).split(source)).map(str::trim)
}

/// The HCL without its secrets, after a `variable` block for each. `supplied` are the author's expressions for
/// sensitive attributes, each with its attribute's name, and lose their secrets too.
pub(crate) fn conceal(
    hcl: &str,
    supplied: &mut [(String, &mut String)],
    provider: &ProviderSchema,
    secrets: &mut Secrets,
) -> Result<String, Error> {
    // In one text, the expressions can refer to the rest.
    let (mut text, mut places) = (format!("{hcl}\n"), Vec::new());
    for (name, source) in supplied.iter() {
        text += &format!("{SUPPLIED} {{\n{name} = ");
        places.push(text.len()..text.len() + source.len());
        text += &format!("{source}\n}}\n");
    }
    // The whole error would quote the line.
    let body = parse_body(&SourceFile::new("main.tf", &text)).map_err(|errors| {
        let said = errors.first().map(|it| (it.span.as_ref().map_or(1, |span| span.position().0), it.summary.clone()));
        let (line, summary) = said.unwrap_or_default();
        let place =
            if line > hcl.lines().count() + 1 { "a supplied expression".into() } else { format!("line {line}") };
        Error::new(format!("the surrounding HCL cannot be parsed, at {place}: {summary}"))
    })?;
    let mut concealer = Concealer { body: &body, secrets, edits: BTreeMap::new(), seen: HashSet::new() };
    body.blocks.iter().for_each(|block| concealer.top_level(block, provider));

    let edited = |range: Range<usize>| {
        let (mut done, mut edited) = (range.start, String::new());
        for (&start, (end, new)) in concealer.edits.range(range.clone()) {
            if start >= done {
                edited = edited + &text[done..start] + new;
                done = *end;
            }
        }
        edited + text.get(done..range.end).unwrap_or_default()
    };
    supplied.iter_mut().zip(places).for_each(|((_, source), place)| **source = edited(place));
    let hcl = edited(0..hcl.len());
    let declare = |(name, value): &(String, Value)| {
        let ty = if is_collection(value) { "  type      = any\n" } else { "" };
        format!("variable \"{name}\" {{\n{ty}  sensitive = true\n}}\n\n")
    };
    let is_declared = |name: &str| {
        body.blocks.iter().any(|it| it.type_name == "variable" && it.labels.first().is_some_and(|it| it.text == name))
    };
    let declarations: String = secrets.iter().filter(|(name, _)| !is_declared(name)).map(declare).collect();
    Ok(if hcl.is_empty() { declarations } else { format!("{declarations}{hcl}\n\n") })
}

/// The type of the blocks that hold supplied expressions while they are worked on.
const SUPPLIED: &str = "supplied_value";

/// How a secret starts that is a whole expression, with references in it.
const TEMPLATE: &str = "${jsonencode(";

/// Where an expression is.
#[derive(Clone, Copy)]
struct Place<'a> {
    /// The attribute that it is, or ends up in.
    name: &'a str,
    /// The names by which `for_each` expressions around it are known.
    iterators: &'a [(&'a str, &'a Expr)],
    /// It may have other uses, such as a `for_each`, that a sensitive value would not do for.
    is_shared: bool,
}

struct Concealer<'a> {
    body: &'a Body,
    secrets: &'a mut Secrets,
    /// By where each starts: where it ends, and the new text.
    edits: BTreeMap<usize, (usize, String)>,
    seen: HashSet<(Range<usize>, String)>,
}

impl Concealer<'_> {
    fn top_level(&mut self, block: &Block, provider: &ProviderSchema) {
        let label = block.labels.first().map_or("", |label| label.text.as_str());
        let of = |mode| provider.of(mode).get(label).map(|schema| &schema.block);
        let schema = match block.type_name.as_str() {
            "provider" => Some(&provider.provider.block),
            "resource" => of(Mode::Managed),
            "data" => of(Mode::Data),
            "ephemeral" => of(Mode::Ephemeral),
            "action" => of(Mode::Action),
            _ => None,
        };
        let is_set = |flag| argument(&block.body, flag).and_then(|it| value_of(it, self.body)) == Some(true.into());
        if block.type_name == "variable" && (is_set("sensitive") || is_set("ephemeral")) {
            self.variable(label);
        } else if block.type_name == SUPPLIED {
            for attribute in &block.body.attributes {
                self.secret(&attribute.expr, &[], Place { name: &attribute.name, iterators: &[], is_shared: false });
            }
        } else {
            let each = argument(&block.body, "for_each").map(|for_each| ("each", for_each));
            self.block(&block.body, schema, each.as_slice());
        }
    }

    fn block(&mut self, body: &Body, schema: Option<&schema::Block>, iterators: &[(&str, &Expr)]) {
        for attribute in &body.attributes {
            let member = schema.and_then(|schema| schema.get(&attribute.name));
            self.attribute(&attribute.expr, member, Place { name: &attribute.name, iterators, is_shared: false });
        }
        for block in &body.blocks {
            let label = block.labels.first().filter(|_| block.type_name == "dynamic").map(|label| label.text.as_str());
            let iterator = label.map(|it| argument(&block.body, "iterator").and_then(Expr::as_keyword).unwrap_or(it));
            let iterators = [iterators, iterator.zip(argument(&block.body, "for_each")).as_slice()].concat();
            let inner = match schema.and_then(|schema| schema.get(label.unwrap_or(&block.type_name))) {
                Some(member) => member.nested().map(|nested| &nested.block),
                // These only wrap the arguments.
                None => schema.filter(|_| matches!(block.type_name.as_str(), "content" | "config")),
            };
            self.block(&block.body, inner, &iterators);
        }
    }

    fn attribute(&mut self, expr: &Expr, member: Option<&Member>, place: Place) {
        let is_secret = member.and_then(Member::as_attribute).is_some_and(|it| it.sensitive || it.write_only);
        let nested = member.and_then(Member::nested).filter(|it| it.block.has_sensitive() || it.block.has_write_only());
        match nested {
            _ if is_secret || expr.as_call().is_some_and(|(name, _)| name == "sensitive") => {
                self.secret(expr, &[], place)
            }
            Some(nested) if matches!(nested.nesting, Nesting::Single | Nesting::Group) => {
                self.object(expr, &nested.block, place)
            }
            Some(nested) if expr.as_tuple().is_some() || expr.as_object().is_some() => {
                parts(expr).into_iter().for_each(|element| self.object(element, &nested.block, place));
            }
            Some(_) => self.secret(expr, &[], place),
            None => parts(expr).into_iter().for_each(|part| self.attribute(part, None, place)),
        }
    }

    /// An object of which some members are secret.
    fn object(&mut self, expr: &Expr, schema: &schema::Block, place: Place) {
        let Some(members) = expr.as_object() else { return self.secret(expr, &[], place) };
        for (key, value) in members {
            match key_name(key).and_then(|name| Some((name, schema.get(name)?))) {
                Some((name, member)) => self.attribute(value, Some(member), Place { name, ..place }),
                None => self.secret(value, &[], place),
            }
        }
    }

    /// Conceals the part of an expression that `steps` lead to, and whatever that is made of.
    fn secret(&mut self, expr: &Expr, steps: &[Step], place: Place) {
        if !self.seen.insert((expr.span().range(), steps.iter().map(ToString::to_string).collect())) {
            return;
        }
        if let Some((members, (step, rest))) = expr.as_object().zip(steps.split_first()) {
            let wanted = members.iter().filter(|(key, _)| key_name(key).zip(step.name()).is_none_or(|(a, b)| a == b));
            return wanted.for_each(|(_, value)| self.secret(value, rest, place));
        }
        let is_constructor = expr.as_tuple().is_some() || expr.as_object().is_some();
        let has_literal = expr.as_literal().is_some() || ["\"", "<<"].iter().any(|it| expr.span().text().contains(it));
        match value_of(expr, self.body) {
            _ if expr.as_traversal().is_some() || (!has_literal && !is_constructor) => {}
            Some(value) if !is_constructor => self.replace(expr, value, place),
            _ if is_constructor || expr.as_call().is_some() => {
                return parts(expr).into_iter().for_each(|part| self.secret(part, &[], place));
            }
            _ => self.replace_with_template(expr, place),
        }
        expr.traversals().into_iter().for_each(|traversal| self.follow(traversal, place));
    }

    fn follow(&mut self, Traversal { root, steps, .. }: &Traversal, place: Place) {
        let (body, place) = (self.body, Place { is_shared: true, ..place });
        let name = steps.first().and_then(Step::name).unwrap_or_default();
        match (root.as_str(), place.iterators.iter().rfind(|(iterator, _)| iterator == root)) {
            (_, Some((_, for_each))) => self.secret(for_each, &[], place),
            ("var", _) => self.variable(name),
            ("local", _) => local(body, name).into_iter().for_each(|value| self.secret(value, &steps[1..], place)),
            _ => {
                let skipped = usize::from(root == "data" || root == "ephemeral");
                let path: Vec<&str> =
                    [root.as_str()].into_iter().chain(steps.iter().map_while(Step::name)).skip(skipped).collect();
                let is_it =
                    |block: &&Block| block.labels.iter().map(|it| it.text.as_str()).eq(path.iter().copied().take(2));
                let wanted =
                    path.get(2).map(|&it| if (path[0], it) == ("terraform_data", "output") { "input" } else { it });
                let arguments = body.blocks.iter().filter(is_it).flat_map(|block| &block.body.attributes);
                for argument in arguments.filter(|argument| wanted.is_none_or(|wanted| argument.name == wanted)) {
                    self.secret(&argument.expr, &[], place);
                }
            }
        }
    }

    /// Takes a variable's default out of the text, and gives it as the variable's value instead.
    fn variable(&mut self, name: &str) {
        let Some((declaration, default)) = default_of(self.body, name) else { return };
        let Some(value) = value_of(&default.expr, self.body).filter(can_be_secret) else { return };
        let needs_type = is_collection(&value) && argument(declaration, "type").is_none();
        let (range, instead) = (default.span.range(), if needs_type { "type = any" } else { "" });
        if self.edits.insert(range.start, (range.end, instead.to_owned())).is_none() {
            self.secrets.push((name.to_owned(), value));
        }
    }

    fn replace(&mut self, expr: &Expr, value: Value, place: Place) {
        if can_be_secret(&value) && !self.edits.contains_key(&expr.span().range().start) {
            let variable = variable_for(self.secrets, place.name, value.unmarked_deep());
            self.edit(expr, variable, place);
        }
    }

    /// For literal text beside what is known only later: the variable holds the expression, as a template.
    fn replace_with_template(&mut self, expr: &Expr, place: Place) {
        let (mut source, start, mut names) = (expr.span().text().to_owned(), expr.span().range().start, Vec::new());
        let mut traversals = expr.traversals();
        traversals.sort_by_key(|traversal| std::cmp::Reverse(traversal.span.range().start));
        for traversal in traversals {
            let (range, name) = (traversal.span.range(), format!("part_{}", names.len() + 1));
            source.replace_range(range.start - start..range.end - start, &name);
            names.push(format!("{name} = {traversal}"));
        }
        let variable = variable_for(self.secrets, place.name, format!("{TEMPLATE}{source}\n)}}").into());
        self.edit(expr, format!("jsondecode(templatestring({variable}, {{ {} }}))", names.join(", ")), place);
    }

    fn edit(&mut self, expr: &Expr, new: String, place: Place) {
        let new = if place.is_shared { format!("nonsensitive({new})") } else { new };
        // A heredoc's span may take in the end of its last line.
        let end = expr.span().range().start + expr.span().text().trim_end().len();
        self.edits.insert(expr.span().range().start, (end, new));
    }
}

/// The elements, values or arguments that an expression is put together from.
fn parts(expr: &Expr) -> Vec<&Expr> {
    let values = expr.as_object().into_iter().flatten().map(|(_, value)| value);
    values.chain(expr.as_tuple().or(expr.as_call().map(|(_, arguments)| arguments)).into_iter().flatten()).collect()
}

fn key_name(key: &Expr) -> Option<&str> {
    key.as_string().or_else(|| key.as_keyword())
}

fn can_be_secret(value: &Value) -> bool {
    match value.kind() {
        Kind::String(text) => !text.trim().is_empty(),
        Kind::Number(_) => true,
        _ => value.children().any(|(_, part)| can_be_secret(part)),
    }
}
