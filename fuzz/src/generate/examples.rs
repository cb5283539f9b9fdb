//! The author's example configurations, to start from and to take values from.

use std::path::{Path, PathBuf};

use planproof_lang::syntax::{Body, parse_body};
use planproof_lang::{Expr, evaluate_constant};
use planproof_model::SourceFile;

use super::Knowledge;
use crate::Error;
use crate::error::read_text;
use crate::input::Input;
use crate::outline::{FieldId, Outline, ROOT, Shape};

/// The `resource` blocks of some .tf files, and of those in some folders.
#[derive(Default)]
pub(crate) struct Examples(Vec<planproof_lang::syntax::Block>);

impl Examples {
    pub fn read(paths: &[PathBuf]) -> Result<Self, Error> {
        let mut examples = Self::default();
        paths.iter().try_for_each(|path| examples.add(path))?;
        Ok(examples)
    }

    fn add(&mut self, path: &Path) -> Result<(), Error> {
        if path.is_dir() {
            let entries = std::fs::read_dir(path).map_err(|error| Error::in_file(path, error))?.flatten();
            let is_wanted = |entry: &std::fs::DirEntry| {
                let name = entry.file_name().to_string_lossy().into_owned();
                !name.starts_with('.') && (name.ends_with(".tf") || entry.file_type().is_ok_and(|kind| kind.is_dir()))
            };
            let mut paths: Vec<PathBuf> = entries.filter(is_wanted).map(|entry| entry.path()).collect();
            paths.sort();
            return paths.iter().try_for_each(|path| self.add(path));
        }
        let file = SourceFile::new(path.display().to_string(), read_text(path)?);
        let body = parse_body(&file).map_err(|errors| Error::new(errors.to_string()))?;
        self.0.extend(body.blocks.into_iter().filter(|block| block.type_name == "resource"));
        Ok(())
    }

    /// The configurations of one type, without whatever refers to the rest of its file.
    pub fn of(&self, outline: &Outline) -> Vec<Input> {
        let blocks = self.0.iter().filter(|block| block.labels.first().is_some_and(|it| it.text == outline.type_name));
        blocks.map(|block| object(&block.body, outline, ROOT)).collect()
    }
}

fn object(body: &Body, outline: &Outline, id: FieldId) -> Input {
    let mut all = Input::empty_map();
    for attribute in body.attributes.iter().filter(|attribute| outline.member(id, &attribute.name).is_some()) {
        all.set(&attribute.name, constant(&attribute.expr));
    }
    for block in &body.blocks {
        let Some(member) = outline.member(id, &block.type_name) else { continue };
        let inside = object(&block.body, outline, outline[member].element().unwrap_or(member));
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

fn constant(expr: &Expr) -> Option<Input> {
    match evaluate_constant(expr) {
        Ok(value) => (!value.is_null()).then(|| Input::from_value(&value)),
        Err(_) => expr.references().ok()?.is_empty().then(|| Input::Expression(expr.span().text().to_owned())),
    }
}

impl Knowledge {
    /// Takes an example's values as good ones, and the example itself as a start for cases.
    pub fn add_example(&mut self, example: &Input) {
        let outline = self.outline.clone();
        let mut example = example.clone();
        // The example's name may belong to a real object.
        for &id in outline.members(ROOT).iter().filter(|&&id| outline[id].is_name() || self.is_supplied(id)) {
            example.set(&outline[id].name, example.get(&outline[id].name).map(|_| self.plain(id, 0)));
        }
        for part in example.parts(&outline).iter().filter(|part| outline[part.field].is_primitive()) {
            self.domains[part.field].exemplary.push(part.input.clone());
            self.refresh(part.field);
        }
        self.complete(ROOT, &mut example);
        self.examples.push(example);
        self.base = self.minimal(ROOT, 0);
    }

    /// Sets the required members that are missing, at any depth.
    fn complete(&self, id: FieldId, input: &mut Input) {
        for &member in self.outline.members(id).iter().filter(|&&it| self.outline[it].required && self.is_settable(it))
        {
            if input.get(&self.outline[member].name).is_none() {
                input.set(&self.outline[member].name, Some(self.minimal(member, 0)));
            }
        }
        for (child, item) in input.children_mut(id, &self.outline) {
            self.complete(child, item);
        }
    }
}
