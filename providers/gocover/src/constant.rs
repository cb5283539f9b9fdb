//! The constants that a provider's code compares against.

use serde::{Deserialize, Serialize};

/// A constant, at one place where something is compared against it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Constant {
    /// With named constants and their arithmetic worked out.
    pub value: Literal,
    /// How it is compared.
    pub comparison: Comparison,
    /// A guess at the last name in the path of the attribute that it is compared with: from `d.Get("…")`, a field's
    /// tag, a schema's entry, or failing those a name in the code. It may be no attribute at all.
    pub attribute: Option<String>,
    /// Its position in [`Code::functions`](crate::Code::functions).
    pub function: usize,
    /// The block that makes the comparison.
    pub block: Option<u32>,
    /// The block that the comparison decides on: the body of its `if` or `case`, or the rest of its `&&` or `||`.
    pub guards: Option<u32>,
}

/// The value of a constant.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Literal {
    /// A string that is not empty.
    Text(String),
    /// In decimal.
    Number(String),
}

/// What is asked of the other side of a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Comparison {
    /// Whether it is the constant: `==`, `!=`, a `case`, a map's key, or one of a list.
    Equal,
    /// Whether it is above or below the constant.
    Order,
    /// Whether it starts with the constant.
    Prefix,
    /// Whether it ends with the constant.
    Suffix,
    /// Whether it holds the constant.
    Part,
    /// Whether its length is at, above or below the constant.
    Length,
}
