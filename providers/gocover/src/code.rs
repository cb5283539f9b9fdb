//! What is known of a provider's code without running it.

use serde::{Deserialize, Serialize};

use crate::{Blocks, Constant};

/// The code of a provider's own module, as far as its binary holds it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Code {
    /// Each of its files.
    pub files: Vec<SourceFile>,
    /// Each function, method and package variable.
    pub functions: Vec<Function>,
    /// Each piece that has a counter.
    pub blocks: Vec<Block>,
    /// Each constant that it compares against, in the order of their functions.
    pub constants: Vec<Constant>,
    resources: Vec<Resource>,
}

/// A Go file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceFile {
    /// From the module's folder.
    pub path: String,
    /// As a profile names it: its package's import path, and its name.
    pub profile_name: String,
}

/// A function, a method or a package variable, with the function literals inside it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Function {
    /// Such as `resourceQueueRead` or `queueResource.Read`.
    pub name: String,
    /// Its position in [`Code::files`].
    pub file: usize,
}

/// Statements that run together, as `go test -cover` divides them, or the right operand of `&&` or `||`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Block {
    /// Its position in [`Code::functions`].
    pub function: usize,
    /// The line and the column.
    pub start: (u32, u32),
    /// The line and the column after it.
    pub end: (u32, u32),
    /// An operand has none.
    pub statements: u32,
    /// Whether it is an operand. That steers a search, and is in no report.
    pub is_operand: bool,
}

/// The functions that a type can reach, in rising order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
struct Resource {
    /// With or without the provider's name.
    name: String,
    own: Vec<usize>,
    shared: Vec<usize>,
}

impl Code {
    /// Every block.
    pub fn all_blocks(&self) -> Blocks {
        (0..self.blocks.len() as u32).collect()
    }

    /// The blocks of a managed resource type's own code: what it can reach and no other type can, and what it can
    /// reach in a file where it alone starts. There is no answer for a type whose name is made at run time.
    pub fn own_blocks(&self, type_name: &str) -> Option<Blocks> {
        let own = &self.resource(type_name)?.own;
        let blocks = (0..).zip(&self.blocks).filter(|(_, block)| own.binary_search(&block.function).is_ok());
        Some(blocks.map(|(index, _)| index).collect())
    }

    /// The constants in a type's own code, and then those in the code that it shares. For a type that was not found,
    /// all that there are.
    pub fn constants_of(&self, type_name: &str) -> Vec<&Constant> {
        let Some(Resource { own, shared, .. }) = self.resource(type_name) else {
            return self.constants.iter().collect();
        };
        let of_function = |function: &usize| {
            let first = self.constants.partition_point(|it| it.function < *function);
            &self.constants[first..self.constants.partition_point(|it| it.function <= *function)]
        };
        own.iter().chain(shared).flat_map(of_function).collect()
    }

    /// The file and the function that a block is in.
    pub fn place_of(&self, block: &Block) -> (&SourceFile, &Function) {
        let function = &self.functions[block.function];
        (&self.files[function.file], function)
    }

    fn resource(&self, type_name: &str) -> Option<&Resource> {
        let named = |name: &str| self.resources.iter().find(|it| it.name == name);
        named(type_name).or_else(|| named(type_name.split_once('_')?.1))
    }
}
