//! All that differs between Terraform and OpenTofu. Other code reads these tables, and never asks which dialect it has.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Text;
use crate::address::ProviderSource;

/// Whose language and rules to follow. It parses from and displays as `terraform` or `opentofu`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Dialect {
    /// Terraform 1.15.5.
    #[default]
    Terraform,
    /// OpenTofu 1.11.5.
    OpenTofu,
}

/// One dialect's side of each difference.
#[doc(hidden)]
pub struct Rules {
    pub product: &'static str,
    pub program: &'static str,
    pub version: &'static str,
    /// Of the events that `-json` prints.
    pub stream_version: &'static str,
    /// The host of a source address that names none.
    pub registry: &'static str,
    /// A file with the first of these endings replaces the one of the same name with the second.
    pub own_files: &'static [(&'static str, &'static str)],
    /// The arguments and blocks that the other dialect lacks, each after the type of the block that holds it.
    pub own_words: &'static [(&'static str, &'static str)],
    pub own_functions: &'static [&'static str],
    /// The first names of references.
    pub own_symbols: &'static [&'static str],
    /// Any variable may be evaluated while loading, and not only a `const` one.
    pub static_variables: bool,
    /// Template functions may call each other, and `templatestring` takes any string and gives any value.
    pub free_templates: bool,
    /// What a `removed` block does unless it says.
    pub removed_destroys: bool,
    pub tests: TestRules,
}

/// How test files are run.
#[doc(hidden)]
pub struct TestRules {
    /// Runs, variables and providers are nodes of a graph, which is checked before any run starts. They may refer to
    /// each other and to any run. Otherwise each run evaluates them anew, from the variables given outside, the
    /// module's defaults and the last apply of each state.
    pub form_a_graph: bool,
    /// A file's provider applies only where the module under test names it. Otherwise it joins that module's blocks.
    pub providers_must_be_named: bool,
    /// Mocked values are read with the file, and so call no functions. Their targets have no keys, and must exist.
    pub static_mocks: bool,
    /// A mock makes up a whole object while planning, the same for every instance, and refuses values that it does not
    /// need. Otherwise it fills in what is computed when it creates.
    pub mocks_compose: bool,
    /// Only the resources of an overridden module are left out, from validation too. Otherwise all of it is validated,
    /// and none of it is planned.
    pub overridden_modules_evaluate: bool,
    /// A file's override blocks stay in force in the files that run after it.
    pub overrides_outlive_their_file: bool,
    /// Assertions see variables as they were given and outputs as a state holds them, and cannot see other runs.
    pub assertions_read_the_state: bool,
    /// The module under test may have ephemeral outputs.
    pub ephemeral_outputs: bool,
    /// Later runs go on after an apply that lacks an expected failure.
    pub go_on_after_missing_failure: bool,
    /// The `.tfvars` files in the test folder serve the test files outside it too.
    pub test_folder_serves_all: bool,
    /// What cannot be destroyed fails the file.
    pub clean_up_counts: bool,
    /// The JSON stream tells of starts and teardowns, and not only of results.
    pub report_progress: bool,
}

const TERRAFORM: Rules = Rules {
    product: "Terraform",
    program: "terraform",
    version: "1.15.5",
    stream_version: "1.3",
    registry: ProviderSource::DEFAULT_HOST,
    own_files: &[],
    own_words: &[
        ("module file", "action"),
        ("terraform", "state_store"),
        ("variable", "const"),
        ("output", "type"),
        ("module", "ignore_nested_deprecations"),
        ("lifecycle", "action_trigger"),
        ("import", "identity"),
        ("removed", "connection"),
        ("test file", "test"),
        ("test file", "variable"),
        ("run", "parallel"),
        ("run", "state_key"),
        ("mock_provider", "source"),
        ("mock_provider", "override_during"),
        ("mock_resource", "override_during"),
        ("mock_data", "override_during"),
        ("override_resource", "override_during"),
        ("override_data", "override_during"),
        ("override_module", "override_during"),
    ],
    own_functions: &["convert"],
    own_symbols: &["action", "list"],
    static_variables: false,
    free_templates: false,
    removed_destroys: true,
    tests: TestRules {
        form_a_graph: true,
        providers_must_be_named: true,
        static_mocks: false,
        mocks_compose: false,
        overridden_modules_evaluate: false,
        overrides_outlive_their_file: false,
        assertions_read_the_state: false,
        ephemeral_outputs: true,
        go_on_after_missing_failure: true,
        test_folder_serves_all: false,
        clean_up_counts: true,
        report_progress: true,
    },
};

const OPENTOFU: Rules = Rules {
    product: "OpenTofu",
    program: "tofu",
    version: "1.11.5",
    stream_version: "1.2",
    registry: "registry.opentofu.org",
    own_files: &[
        (".tofu", ".tf"),
        (".tofu.json", ".tf.json"),
        (".tofutest.hcl", ".tftest.hcl"),
        (".tofutest.json", ".tftest.json"),
    ],
    own_words: &[
        ("terraform", "encryption"),
        ("provider", "for_each"),
        ("module", "lifecycle"),
        ("lifecycle", "enabled"),
        ("mock_provider", "for_each"),
    ],
    own_functions: &["base64gunzip", "cidrcontains", "urldecode"],
    own_symbols: &["tofu"],
    static_variables: true,
    free_templates: true,
    removed_destroys: false,
    tests: TestRules {
        form_a_graph: false,
        providers_must_be_named: false,
        static_mocks: true,
        mocks_compose: true,
        overridden_modules_evaluate: true,
        overrides_outlive_their_file: true,
        assertions_read_the_state: true,
        ephemeral_outputs: false,
        go_on_after_missing_failure: false,
        test_folder_serves_all: true,
        clean_up_counts: false,
        report_progress: false,
    },
};

impl Dialect {
    /// The environment variable that chooses a dialect where nothing else does.
    pub const VARIABLE: &str = "PLANPROOF_DIALECT";

    const ALL: [Self; 2] = [Self::Terraform, Self::OpenTofu];

    /// The release that it agrees with, and holds `required_version` against.
    pub const fn version(self) -> &'static str {
        self.rules().version
    }

    #[doc(hidden)]
    pub const fn rules(self) -> &'static Rules {
        match self {
            Self::Terraform => &TERRAFORM,
            Self::OpenTofu => &OPENTOFU,
        }
    }

    /// The other dialect, if it has something that this one lacks.
    #[doc(hidden)]
    pub fn other_with(self, has: impl Fn(&Rules) -> bool) -> Option<Self> {
        Self::ALL.into_iter().find(|other| has(other.rules())).filter(|_| !has(self.rules()))
    }

    /// The help for someone who wrote in this dialect and chose the other.
    #[doc(hidden)]
    pub fn advice(self) -> String {
        let (product, variable) = (self.rules().product, Self::VARIABLE);
        format!("only {product} has this: choose it with `--dialect {self}`, {variable}={self} or the `dialect` method")
    }

    /// The source of a provider that `required_providers` does not list.
    pub fn implied_provider(self, name: &str) -> ProviderSource {
        let (host, namespace) =
            if name == "terraform" { ("terraform.io", "builtin") } else { (self.rules().registry, "hashicorp") };
        ProviderSource { host: Text::new_static(host), namespace: Text::new_static(namespace), name: name.into() }
    }

    /// Reads `name`, `namespace/name` or `host/namespace/name`, whatever characters the parts have.
    pub fn provider_source(self, text: &str) -> Option<ProviderSource> {
        let lower = text.to_lowercase();
        let (host, namespace, name) = match lower.split('/').collect::<Vec<_>>()[..] {
            ref parts if parts.contains(&"") => return None,
            [name] => return Some(self.implied_provider(name)),
            [namespace, name] => (self.rules().registry, namespace, name),
            [host, namespace, name] => (host, namespace, name),
            _ => return None,
        };
        Some(ProviderSource { host: host.into(), namespace: namespace.into(), name: name.into() })
    }
}

impl ProviderSource {
    /// Whether `text` is its address in either dialect.
    pub fn is_written_as(&self, text: &str) -> bool {
        Dialect::ALL.iter().any(|dialect| dialect.provider_source(text).as_ref() == Some(self))
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.rules().product.to_lowercase())
    }
}

impl FromStr for Dialect {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|dialect| dialect.rules().product.eq_ignore_ascii_case(text));
        found.ok_or_else(|| format!("the dialects are \"terraform\" and \"opentofu\", not {text:?}"))
    }
}
