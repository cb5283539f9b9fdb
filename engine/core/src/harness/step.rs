//! One step of a test: a configuration, its variables, and the options of the command.

use std::path::PathBuf;
use std::sync::Arc;

use planproof_engine::{PlanMode, PlanOptions};
use planproof_model::{Text, Value};

/// A configuration with its variables and options. A string of HCL converts to one.
///
/// ```
/// use planproof::{Harness, Step};
///
/// let mut tf = Harness::new();
/// let config = r#"
///     variable "size" {}
///     resource "terraform_data" "disk" { input = var.size }
/// "#;
/// tf.apply(Step::hcl(config).var("size", 10));
/// tf.plan(Step::current().var("size", 20)).expect_update("terraform_data.disk");
/// tf.plan(Step::current().replace("terraform_data.disk")).expect_replace("terraform_data.disk");
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Step {
    pub(super) base: Base,
    /// Files beside, or in place of, those of the base.
    pub(super) files: Vec<(PathBuf, Arc<str>)>,
    pub(super) inputs: Vec<Input>,
    pub(crate) options: PlanOptions,
    pub(super) non_empty_plan: bool,
    pub(super) single_round: bool,
}

#[derive(Clone, Default, PartialEq)]
pub(super) enum Base {
    #[default]
    Current,
    Nothing,
    Folder(PathBuf),
}

#[derive(Clone)]
pub(super) enum Input {
    Value(Text, Value),
    Text(Text, String),
    File(PathBuf),
}

impl Step {
    /// A root module of one file, `main.tf`.
    pub fn hcl(text: impl AsRef<str>) -> Self {
        Self::files([("main.tf", text)])
    }

    /// Files by path, held in memory: `.tf` and `.tf.json` files, local modules, `.tfvars` files,
    /// and whatever `file()` reads.
    pub fn files<P: Into<PathBuf>, T: AsRef<str>>(files: impl IntoIterator<Item = (P, T)>) -> Self {
        files
            .into_iter()
            .fold(Self { base: Base::Nothing, ..Self::default() }, |step, (path, text)| step.file(path, text))
    }

    /// A root module on disk, which is read anew for this step and never written to.
    pub fn folder(path: impl Into<PathBuf>) -> Self {
        Self { base: Base::Folder(path.into()), ..Self::default() }
    }

    /// The configuration and variables that were last applied, or else last planned.
    pub fn current() -> Self {
        Self::default()
    }

    /// Adds a file, or stands in for one.
    pub fn file(mut self, path: impl Into<PathBuf>, text: impl AsRef<str>) -> Self {
        self.files.push((path.into(), text.as_ref().into()));
        self
    }

    /// Sets a variable.
    pub fn var(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.inputs.push(Input::Value(name.into(), value.into()));
        self
    }

    /// Sets a variable from text, as `-var` does.
    pub fn var_text(mut self, name: &str, text: impl Into<String>) -> Self {
        self.inputs.push(Input::Text(name.into(), text.into()));
        self
    }

    /// Sets variables from one of the step's files, as `-var-file` does.
    pub fn var_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.inputs.push(Input::File(path.into()));
        self
    }

    /// As `-target`.
    pub fn target(mut self, address: impl Into<String>) -> Self {
        self.options.targets.push(address.into());
        self
    }

    /// As `-replace`.
    pub fn replace(mut self, address: impl Into<String>) -> Self {
        self.options.replace.push(address.into());
        self
    }

    /// As `-invoke`: runs an action and changes nothing else.
    pub fn invoke(mut self, address: impl Into<String>) -> Self {
        self.options.invoke.push(address.into());
        self
    }

    /// As `-destroy`.
    pub fn destroy(mut self) -> Self {
        self.options.mode = PlanMode::Destroy;
        self
    }

    /// As `-refresh-only`.
    pub fn refresh_only(mut self) -> Self {
        self.options.mode = PlanMode::RefreshOnly;
        self
    }

    /// As `-refresh=false`.
    pub fn skip_refresh(mut self) -> Self {
        self.options.skip_refresh = true;
        self
    }

    /// As `-generate-config-out`: an `import` block whose resource has no block gets one, in
    /// [`Plan::generated_config`](crate::Plan::generated_config).
    pub fn generate_config(mut self) -> Self {
        self.options.generate_config = true;
        self
    }

    /// Requires that the plan after this apply is not empty, instead of that it is.
    pub fn expect_non_empty_plan(mut self) -> Self {
        self.non_empty_plan = true;
        self
    }

    /// Applies one plan and leaves what it defers, instead of going on until nothing is deferred.
    pub fn single_round(mut self) -> Self {
        self.single_round = true;
        self
    }
}

/// The text and the variables may hold secrets, so only the files' names show.
impl std::fmt::Debug for Step {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let files: Vec<_> = self.files.iter().map(|(path, _)| path).collect();
        out.debug_struct("Step").field("files", &files).finish_non_exhaustive()
    }
}

impl From<&Step> for Step {
    fn from(step: &Step) -> Self {
        step.clone()
    }
}

macro_rules! from_text {
    ($($text:ty),*) => {$(
        impl From<$text> for Step {
            fn from(text: $text) -> Self {
                Self::hcl(text)
            }
        }
    )*};
}
from_text!(&str, String, &String);
