//! Example configurations: in .tf files, and in the code blocks of Markdown pages.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use planproof_lang::syntax::{Block, Body, parse_body};
use planproof_lang::{Expr, evaluate_constant};
use planproof_model::{SourceFile, Step};

use super::Settings;
use crate::Error;
use crate::case::{Address, FieldId, Input, Outline, Outlines, ROOT, Reference, Shape, UNIQUE};
use crate::error::read_text;
use crate::pattern::pattern;

/// The folders of a provider's checkout that have examples.
const USUAL_FOLDERS: [&str; 3] = ["examples", "docs", "website/docs"];

/// The most examples that are kept of one type.
const MOST: usize = 24;

/// One `resource` block.
#[derive(Clone)]
pub(crate) struct Example {
    pub config: Input,
    /// The blocks beside it that it refers to.
    pub parents: BTreeMap<Address, Input>,
    /// The author named its file, and so wants its values sent.
    pub is_vouched_for: bool,
}

/// The `resource` blocks of each file or code block, and whether the author named it.
#[derive(Default)]
pub(crate) struct Examples(Vec<(Vec<Block>, bool)>);

impl Settings {
    /// Looks for examples in the provider's checkout that a folder is, or is inside.
    pub(crate) fn find_examples(&mut self, start: &Path) {
        let is_checkout = |folder: &&Path| {
            let manifest = ["go.mod", "Cargo.toml"].map(|name| read_text(&folder.join(name)).unwrap_or_default());
            (*folder == start && folder.join("main.go").exists())
                || manifest
                    .iter()
                    .any(|text| pattern!(r#"(?m)^(?:module \S*|name = ")terraform-provider-"#).is_match(text))
        };
        let folders = start.ancestors().find(is_checkout).map(|checkout| USUAL_FOLDERS.map(|it| checkout.join(it)));
        for folder in folders.into_iter().flatten().filter(|folder| folder.is_dir()) {
            if !self.found_examples.contains(&folder) {
                self.found_examples.push(folder);
            }
        }
    }
}

impl Examples {
    pub fn read(settings: &Settings) -> Result<Self, Error> {
        let mut examples = Self::default();
        settings.examples.iter().try_for_each(|path| examples.add(path, true))?;
        // What the author did not ask for is no reason to stop.
        settings.found_examples.iter().for_each(|path| drop(examples.add(path, false)));
        Ok(examples)
    }

    fn add(&mut self, path: &Path, is_named: bool) -> Result<(), Error> {
        let is_page = |path: &Path| {
            path.extension().is_some_and(|it| it.eq_ignore_ascii_case("md") || it.eq_ignore_ascii_case("markdown"))
        };
        if path.is_dir() {
            let entries = std::fs::read_dir(path).map_err(|error| Error::in_file(path, error))?.flatten();
            let is_wanted = |entry: &std::fs::DirEntry| {
                let (name, is_folder) = (entry.file_name(), entry.file_type().is_ok_and(|kind| kind.is_dir()));
                let name = name.to_string_lossy();
                !name.starts_with('.') && (name.ends_with(".tf") || is_page(&entry.path()) || is_folder)
            };
            let mut paths: Vec<PathBuf> = entries.filter(is_wanted).map(|entry| entry.path()).collect();
            paths.sort();
            return paths
                .iter()
                .try_for_each(|path| self.add(path, is_named).or_else(|it| if is_named { Err(it) } else { Ok(()) }));
        }
        let text = read_text(path)?;
        let parse = |text: &str| parse_body(&SourceFile::new(path.display().to_string(), format!("{text}\n")));
        let resources = |body: Body| body.blocks.into_iter().filter(|block| block.type_name == "resource").collect();
        if is_page(path) {
            // A page is for people: it may leave things out, and its values are only for show.
            let code = pattern!(r"(?ms)^ *```(?:hcl|terraform|tf)?[^\S\n]*\n(.*?)^ *```|^ *```\w.*?^ *```");
            let bodies = code.captures_iter(&text).filter_map(|groups| parse(groups.get(1)?.as_str()).ok());
            self.0.extend(bodies.map(|body| (resources(body), false)));
        } else {
            self.0.push((resources(parse(&text).map_err(|errors| Error::new(errors.to_string()))?), is_named));
        }
        Ok(())
    }

    /// The configurations of one type, with their constants and their references to other resources.
    pub fn of(&self, outline: &Outline, outlines: &Outlines) -> Vec<Example> {
        let mut all: Vec<Example> = Vec::new();
        for (blocks, is_vouched_for) in &self.0 {
            for block in blocks.iter().filter(|it| it.labels.first().is_some_and(|it| it.text == outline.type_name)) {
                let reader = Reader { blocks, is_vouched_for: *is_vouched_for };
                let config = reader.object(&block.body, outline, ROOT);
                let read_parent = |address: Address| {
                    let block = blocks.iter().find(|block| address_of(block).as_ref() == Some(&address))?;
                    let reader = Reader { blocks: &[], is_vouched_for: false };
                    let config = reader.object(&block.body, &outlines.of(&address.type_name), ROOT);
                    Some((address, config))
                };
                let parents = config.parents().into_iter().filter_map(read_parent).collect();
                if all.len() < MOST && all.iter().all(|other| other.config != config) {
                    all.push(Example { config, parents, is_vouched_for: *is_vouched_for });
                }
            }
        }
        all
    }
}

fn address_of(block: &Block) -> Option<Address> {
    let [type_name, label] = &block.labels[..] else { return None };
    Some(Address::parent(&type_name.text, &label.text))
}

struct Reader<'a> {
    blocks: &'a [Block],
    is_vouched_for: bool,
}

impl Reader<'_> {
    fn object(&self, body: &Body, outline: &Outline, id: FieldId) -> Input {
        let mut all = Input::empty_map();
        for attribute in &body.attributes {
            if outline.member(id, &attribute.name).is_some_and(|it| self.is_vouched_for || !outline[it].secret) {
                all.set(&attribute.name, self.value(&attribute.expr));
            }
        }
        for block in &body.blocks {
            let Some(member) = outline.member(id, &block.type_name) else { continue };
            let inside = self.object(&block.body, outline, outline[member].element().unwrap_or(member));
            let together = match (&outline[member].shape, all.get(&block.type_name).cloned(), block.labels.first()) {
                (Shape::Object(_), ..) => inside,
                (_, earlier, Some(label)) => {
                    let mut map = earlier.unwrap_or_else(Input::empty_map);
                    map.set(&label.text, Some(inside));
                    map
                }
                (_, Some(Input::List(earlier)), None) => Input::List([earlier, vec![inside]].concat()),
                _ => Input::List(vec![inside]),
            };
            all.set(&block.type_name, Some(together));
        }
        all
    }

    fn value(&self, expr: &Expr) -> Option<Input> {
        if let Ok(value) = evaluate_constant(expr) {
            return (!value.is_null()).then(|| Input::from_value(&value));
        }
        if expr.references().ok()?.is_empty() {
            // It may read a file, which only the author can allow.
            return self.is_vouched_for.then(|| Input::Expression(expr.span().text().to_owned()));
        }
        if let Some(items) = expr.as_tuple() {
            let items: Vec<Input> = items.iter().filter_map(|item| self.value(item)).collect();
            return (!items.is_empty()).then_some(Input::List(items));
        }
        self.reference(expr).map(Input::Reference)
    }

    /// A reference by itself, or at the start of a template.
    fn reference(&self, expr: &Expr) -> Option<Reference> {
        let traversal = *expr.traversals().first()?;
        let [Some(label), Some(attribute)] = traversal.steps.iter().map(Step::name).collect::<Vec<_>>()[..] else {
            return None;
        };
        let object = Address::parent(&traversal.root, label);
        let rest = match expr.as_traversal() {
            Some(_) => "",
            None => expr.span().text().strip_prefix(&format!("\"${{{}}}", traversal.span.text()))?.strip_suffix('"')?,
        };
        // What follows a separator is a name, and so must be the run's own.
        let suffix = match rest.chars().next() {
            None => String::new(),
            Some(separator @ ('/' | ':' | '.' | '-')) if rest.len() == 1 => separator.into(),
            Some(separator @ ('/' | ':' | '.' | '-')) => format!("{separator}{UNIQUE}"),
            Some(_) => return None,
        };
        let is_resource = self.blocks.iter().any(|block| address_of(block).as_ref() == Some(&object))
            || (traversal.root.contains('_') && !self.blocks.is_empty());
        is_resource.then(|| Reference { object, attribute: attribute.to_owned(), suffix })
    }
}
