//! How large input may be. Anything past a limit is refused with a diagnostic that names it.

/// The size of one file that a configuration consists of or reads.
pub const MAX_FILE_BYTES: usize = 16 << 20;

/// The names, literals, brackets and operators in one file.
pub const MAX_TOKENS: usize = 2_000_000;

/// The size of all the files of a configuration and the modules that it calls.
pub const MAX_SOURCE_BYTES: usize = 64 << 20;

/// The blocks, labels, arguments and expressions in all of those files.
pub const MAX_SOURCE_PARTS: usize = 3_000_000;

/// How deeply blocks, brackets, conditionals and templates may nest in source text.
pub const MAX_NESTING: usize = 64;

/// How many binary operators may build on each other in one expression.
pub const MAX_OPERATORS: usize = 128;

/// How deeply the values that expressions build may nest. A state file spells a value's type with two levels of JSON
/// for each of its own, and JSON deeper than 128 levels could not be read back.
pub const MAX_VALUE_DEPTH: usize = 60;

/// The length of one string that an expression builds.
pub const MAX_STRING_BYTES: usize = 32 << 20;

/// The number of elements in one collection that a function builds.
pub const MAX_ELEMENTS: usize = 1_000_000;

/// The size of one value that an expression builds, at 32 bytes a part plus its text.
pub const MAX_VALUE_BYTES: u64 = 256 << 20;

/// The size of all the values that the expressions of one plan or apply give, with a shared part counted once; and
/// the size of the arguments of all its resource instances.
pub const MAX_TOTAL_BYTES: u64 = 512 << 20;

/// The work that one expression may take. A step is about what it takes to evaluate one reference or operator.
pub const MAX_STEPS: u64 = 5_000_000;

/// How many blocks the `dynamic` blocks inside one top-level block may generate.
pub const MAX_DYNAMIC_BLOCKS: usize = 100_000;

/// How deeply module calls may nest.
pub const MAX_MODULE_DEPTH: usize = 64;

/// How many declarations all called modules may hold, counted once for each call. A call itself counts as ten.
pub const MAX_DECLARATIONS: usize = 200_000;
