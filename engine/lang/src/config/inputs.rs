//! Values for root variables, and which source of them wins.

use std::path::{Path, PathBuf};

use planproof_model::sorted::{self, SortedMap};
use planproof_model::{Diagnostic, Diagnostics, Severity, Text, Value};

use super::folder::parse_file;
use super::{Config, Provenance, Variable};
use crate::files::Files;
use crate::structure::{Fields, Report};
use crate::suggest::did_you_mean;
use crate::{Expr, evaluate_constant};

/// Values for root variables. A later one wins, and all but the environment's win over the `.tfvars` files that
/// Terraform reads unasked.
#[derive(Clone, Default)]
pub struct Inputs {
    environment: Vec<(Text, String)>,
    options: Vec<Input>,
}

#[derive(Clone)]
enum Input {
    File(PathBuf),
    One(Text, Given),
}

/// One variable's value, before its declaration says how to read it.
#[derive(Clone)]
pub(super) enum Given {
    Environment(String),
    Text(String),
    Value(Value),
    InFile(Expr),
}

/// The values that root variables are given. Each is still to go through [`Variable::prepare`].
#[derive(Clone, Debug, Default)]
pub struct RootValues {
    /// The values, by name.
    pub values: SortedMap<Text, Value>,
    /// Where each comes from.
    pub provenance: SortedMap<Text, Provenance>,
}

impl Inputs {
    /// Text, read as `-var` reads it.
    #[must_use]
    pub fn text(mut self, name: impl Into<Text>, text: impl Into<String>) -> Self {
        self.options.push(Input::One(name.into(), Given::Text(text.into())));
        self
    }

    /// A value.
    #[must_use]
    pub fn value(mut self, name: impl Into<Text>, value: impl Into<Value>) -> Self {
        self.options.push(Input::One(name.into(), Given::Value(value.into())));
        self
    }

    /// A file, as with `-var-file`.
    #[must_use]
    pub fn file(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.push(Input::File(path.into()));
        self
    }

    /// Text from a `TF_VAR_name` environment variable, which is ignored unless `name` is declared.
    #[must_use]
    pub fn environment(mut self, name: impl Into<Text>, text: impl Into<String>) -> Self {
        self.environment.push((name.into(), text.into()));
        self
    }

    /// As [`environment`](Self::environment), for each such variable of this process.
    #[must_use]
    pub fn process_environment(self) -> Self {
        std::env::vars_os().fold(self, |inputs, (name, text)| match name.to_string_lossy().strip_prefix("TF_VAR_") {
            Some(name) => inputs.environment(name, text.to_string_lossy()),
            None => inputs,
        })
    }

    /// The automatic files of another folder, over all that is given so far.
    pub(super) fn folder(self, files: &dyn Files, folder: &Path) -> Self {
        automatic_files(files, folder).into_iter().fold(self, Self::file)
    }

    /// The winner for each name, among these and the automatic files.
    pub(super) fn gather(&self, files: &dyn Files) -> Result<SortedMap<Text, Given>, Diagnostics> {
        let environment = self.environment.iter().map(|(name, text)| (name.clone(), Given::Environment(text.clone())));
        let mut given: SortedMap<_, _> = environment.collect();
        let mut errors = Diagnostics::new();
        let automatic: Vec<Input> = automatic_files(files, Path::new(".")).into_iter().map(Input::File).collect();
        for input in automatic.iter().chain(&self.options) {
            match input {
                Input::One(name, value) => drop(given.insert(name.clone(), value.clone())),
                Input::File(path) => {
                    let Some(body) = errors.keep(parse_file(files, path)) else { continue };
                    if let Some(block) = body.blocks.iter().find(|block| block.type_name == "variable") {
                        let name = block.labels.first().map_or("n", |label| &label.text);
                        let detail = format!(
                            "A .tfvars file is used to assign values to variables that have already been declared in \
                             .tf files, not to declare new variables. To declare variable {name:?}, place this block \
                             in one of your .tf files, such as variables.tf.\n\nTo set a value for this variable in \
                             {}, use the definition syntax instead:\n    {name} = <value>",
                            path.file_name().unwrap_or_default().display()
                        );
                        errors.error(&block.span, "Variable declaration in .tfvars file", detail);
                        continue;
                    }
                    if body.span.text().starts_with('[') {
                        let detail = "A JSON object is required here, setting the arguments for this block.";
                        errors.error(&body.span, "Incorrect JSON value type", detail);
                    }
                    let attributes = Fields::new(body, &mut errors).just_attributes();
                    given.extend(
                        attributes.into_iter().map(|attribute| (attribute.name, Given::InFile(attribute.expr))),
                    );
                }
            }
        }
        if errors.is_empty() { Ok(given) } else { Err(errors) }
    }

    /// What is wrong with the values that a command finds unasked, in the environment and the automatic files.
    pub(super) fn mistakes_without_options(
        &self,
        files: &dyn Files,
        declared: &SortedMap<Text, Variable>,
    ) -> Diagnostics {
        match (Self { environment: self.environment.clone(), options: Vec::new() }).gather(files) {
            Ok(given) => declared.values().filter_map(|it| given.get(&it.name)?.read_for(it).err()).flatten().collect(),
            Err(errors) => errors,
        }
    }

    /// The values that are given for declared variables. Those that are `needed` must have one, or a default.
    pub(super) fn resolve(
        &self,
        files: &dyn Files,
        declared: &SortedMap<Text, Variable>,
        needed: fn(&Variable) -> bool,
        warnings: &mut Diagnostics,
    ) -> Result<RootValues, Diagnostics> {
        let given = self.gather(files)?;
        let (mut values, mut strangers, mut errors) = (SortedMap::new(), Vec::new(), Diagnostics::new());
        for (name, value) in &given {
            match (declared.get(name), value) {
                (Some(variable), _) => {
                    values.extend(errors.keep(value.read_for(variable)).map(|value| (name.clone(), value)))
                }
                (None, Given::InFile(expr)) if evaluate_constant(expr).is_ok() => strangers.push((name, expr)),
                (None, Given::Environment(_) | Given::InFile(_)) => {}
                (None, _) => errors.push(undeclared(name, declared, None)),
            }
        }
        warnings.extend(strangers.iter().take(2).map(|(name, expr)| undeclared(name, declared, Some(expr))));
        if let more @ 1.. = strangers.len().saturating_sub(2) {
            let detail = format!(
                "In addition to the other similar warnings shown, {more} other variable(s) defined without being \
                 declared."
            );
            warnings.push(Diagnostic::warning("Values for undeclared variables", detail));
        }
        let is_unset = |it: &&Variable| it.default.is_none() && needed(it) && !given.contains_key(&it.name);
        errors.extend(declared.values().filter(is_unset).map(unset));
        let provenance = given.into_iter().map(|(name, given)| (name, given.provenance())).collect();
        if errors.is_empty() { Ok(RootValues { values, provenance }) } else { Err(errors) }
    }
}

/// Shows the names alone, since a value may be a secret.
impl std::fmt::Debug for Inputs {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let name = |input: &Input| match input {
            Input::File(path) => path.display().to_string(),
            Input::One(name, _) => name.to_string(),
        };
        out.debug_list().entries(self.options.iter().map(name)).finish()
    }
}

impl Given {
    fn provenance(&self) -> Provenance {
        match self {
            Self::Environment(_) => Provenance::Environment,
            Self::Text(_) | Self::Value(_) => Provenance::Flag,
            Self::InFile(expr) => Provenance::Written(expr.span().clone()),
        }
    }

    pub(super) fn read_for(&self, variable: &Variable) -> Result<Value, Diagnostics> {
        match self {
            Self::Environment(text) | Self::Text(text) => variable.parse(text),
            Self::Value(value) => Ok(value.clone()),
            Self::InFile(expr) => evaluate_constant(expr).map_err(|errors| variable.conceal(errors)),
        }
    }
}

impl Config {
    /// The values that root variables are given, by `inputs` and by the `.tfvars` files that Terraform reads unasked.
    pub fn root_values(&self, inputs: &Inputs, warnings: &mut Diagnostics) -> Result<RootValues, Diagnostics> {
        inputs.resolve(&*self.files, &self.root.variables, |_| true, warnings)
    }

    /// As [`root_values`](Self::root_values), where no variable needs a value.
    pub fn given_values(&self, inputs: &Inputs, warnings: &mut Diagnostics) -> Result<RootValues, Diagnostics> {
        inputs.resolve(&*self.files, &self.root.variables, |_| false, warnings)
    }
}

pub(super) fn unset(Variable { name, span, .. }: &Variable) -> Diagnostic {
    let detail = format!(
        "The root module input variable {name:?} is not set, and has no default value. Use a -var or -var-file command \
         line argument to provide a value for this variable."
    );
    Diagnostic::error("No value for required variable", detail).at(span)
}

fn automatic_files(files: &dyn Files, folder: &Path) -> Vec<PathBuf> {
    let mut names = files.list(folder).unwrap_or_default();
    let is_default = |name: &str| name == "terraform.tfvars" || name == "terraform.tfvars.json";
    names.retain(|name| is_default(name) || name.ends_with(".auto.tfvars") || name.ends_with(".auto.tfvars.json"));
    sorted::sort_by_key(&mut names, |name| !is_default(name));
    names.iter().map(|name| folder.join(name)).collect()
}

/// It does not point at the value, which may be a secret under a misspelt name.
fn undeclared(name: &str, declared: &SortedMap<Text, Variable>, written: Option<&Expr>) -> Diagnostic {
    let (severity, detail) = match written.map(|expr| expr.span().file().name()) {
        Some(file) => (
            Severity::Warning,
            format!(
                "The root module does not declare a variable named {name:?} but a value was found in file {file:?}. If \
                 you meant to use this value, add a \"variable\" block to the configuration.\n\nTo silence these \
                 warnings, use TF_VAR_... environment variables to provide certain \"global\" settings to all \
                 configurations in your organization. To reduce the verbosity of these warnings, use the \
                 -compact-warnings option."
            ),
        ),
        None => (
            Severity::Error,
            format!(
                "A variable named {name:?} was assigned on the command line, but the root module does not declare a \
                 variable of that name. To use this value, add a \"variable\" block to the configuration."
            ),
        ),
    };
    let mut diagnostic = Diagnostic::new(severity, "Value for undeclared variable", detail);
    let hint = did_you_mean(name, declared.keys().map(Text::as_str));
    diagnostic.help.extend((!hint.is_empty()).then(|| hint.trim().to_owned()));
    diagnostic
}
