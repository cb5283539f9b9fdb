//! Reads a block's body against a provider's schema.

mod content;
mod dynamic;
mod inspect;
mod value;

pub use inspect::{is_expanded, is_generated, references, span_of};
pub use value::{decode, decode_constant};
