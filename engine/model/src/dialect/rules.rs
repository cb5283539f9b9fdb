//! Each difference between the dialects.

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
    /// The CLI configuration in the home folder. The first that is there is read.
    pub cli_files: &'static [&'static str],
    /// A file with the first of these endings replaces the one of the same name with the second.
    pub own_files: &'static [(&'static str, &'static str)],
    /// The arguments and blocks that the other dialect lacks, each after the type of the block that holds it.
    pub own_words: &'static [(&'static str, &'static str)],
    pub own_functions: &'static [&'static str],
    /// The first names of references.
    pub own_symbols: &'static [&'static str],
    pub backends: &'static [&'static str],
    /// The functions whose first two arguments lose their marks while they are unknown.
    pub unmarking_functions: &'static [&'static str],
    /// Terraform's summary, some words of its detail, and this dialect's summary.
    pub summaries: &'static [(&'static str, &'static str, &'static str)],
    /// Any variable may be evaluated while loading, and not only a `const` one.
    pub static_variables: bool,
    /// Template functions may call each other, and `templatestring` takes any string and gives any value, with the marks
    /// of only the variables that it uses.
    pub free_templates: bool,
    /// What a `removed` block does unless it says. Otherwise it must say so once, and gets a warning if it does not, or
    /// if it forgets and has provisioners.
    pub removed_destroys: bool,
    /// An apply configures a provider that it has no work for.
    pub configures_idle_providers: bool,
    /// To a reference, a called module without outputs has no instances.
    pub modules_need_outputs: bool,
    /// An output of the root module may be deprecated.
    pub deprecated_root_outputs: bool,
    /// A module call that gains or loses `count` keeps its objects, as a resource does.
    pub implied_module_moves: bool,
    /// An object is refreshed before it is forgotten.
    pub reads_what_it_forgets: bool,
    /// A saved refresh-only plan can be applied though it found nothing.
    pub applies_idle_refreshes: bool,
    /// An instance without an object is a further error, for `self` in a postcondition or as one to restore.
    pub echoes_absence: bool,
    /// An `import` block in a called module is an error, as is a sensitive or ephemeral id.
    pub strict_imports: bool,
    /// Resources' identities are stored.
    pub has_identities: bool,
    /// A plan lists the ephemeral resources that it opens, which a refresh-only plan cannot have.
    pub plans_ephemerals: bool,
    /// `count` may be ephemeral.
    pub ephemeral_counts: bool,
    /// Sensitive marks are always kept up: on a replacement, on an import, on an ephemeral resource, and as drift.
    pub marks_count: bool,
    /// In `fileset`, `[!a]` means `[^a]`.
    pub globs_negate_with_bang: bool,
    /// A function that reads a file must give the same result in the plan and the apply.
    pub compares_file_results: bool,
    /// A reference to a deprecated attribute of a provider's schema gets a warning.
    pub deprecated_attributes: bool,
    /// `encode_tfvars` takes a map, and not only an object.
    pub encodes_maps_as_tfvars: bool,
    /// A new element of a nested map is proposed as one with a null prior is, and not just as it is configured.
    pub merges_new_keys: bool,
    /// A plan's JSON flags the sensitive parts of a set that has no mark of its own, and not all of it.
    pub flags_inside_sets: bool,
    /// A data source that refers to a whole module waits for what that module depends on.
    pub reads_wait_for_whole_modules: bool,
    /// An ephemeral resource is not opened in a plan that changes what it depends on.
    pub ephemerals_wait: bool,
    /// A constant argument that cannot be evaluated is also an unsuitable value.
    pub echoes_bad_constants: bool,
    /// A remote state that cannot be read is a further error.
    pub echoes_unread_states: bool,
    /// Each end of a `moved` block that cannot be read is a further error, as is an ephemeral resource there.
    pub echoes_bad_moves: bool,
    /// An installed module whose source has changed is still held against the version that is asked for.
    pub judges_stale_versions: bool,
    /// An address cannot start with a word such as `var` or `local`.
    pub reserves_type_names: bool,
    /// An attribute that a variable's type lacks gets a warning where it is written.
    pub warns_of_dropped_attributes: bool,
    /// A provider's function must exist before an expression is evaluated, so `try` does not help.
    pub binds_provider_functions: bool,
    /// A key into an unknown object gives an unknown of the attribute's type, and not of any.
    pub indexes_unknown_objects: bool,
    /// While validating, a reference to a resource has its schema's type, and not any.
    pub validates_by_resource_type: bool,
    /// An unknown value from an upgrade is an error, and not null.
    pub refuses_unknown_upgrades: bool,
    /// An ephemeral resource must open with the values that it was given.
    pub checks_opened_values: bool,
    /// An object that has just been moved to another type is upgraded too.
    pub upgrades_after_moves: bool,
    /// An empty import id is an error. Otherwise the block does nothing.
    pub refuses_empty_imports: bool,
    /// A targeted deposed object brings along the deposed objects that depend on it.
    pub targets_bring_deposed: bool,
    /// A block without changes still counts in an apply: it passes `create_before_destroy` on to what it depends on, and
    /// keeps `-target` from updating an output that rests on it.
    pub idle_blocks_count: bool,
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
    /// Only the resources of an overridden module are left out, from validation too, and their objects stay. Otherwise all
    /// of it is validated, and none of it is planned.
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
    /// An apply is given each variable whose block has `ephemeral`, and refuses one that is false, null or unset.
    pub resupplies_ephemerals: bool,
    /// `init` installs a provider for a test file's `provider` block, though no module needs it.
    pub installs_file_providers: bool,
    /// `init` refuses a wrong argument in the root module's calls, and a value for its variables that cannot be read.
    pub init_reads_arguments: bool,
    /// A value in a `variables` block may be sensitive or ephemeral.
    pub marked_variables: bool,
    /// The JSON stream tells of starts and teardowns, and not only of results.
    pub report_progress: bool,
}
