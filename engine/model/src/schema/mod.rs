//! What a provider says about its resources, data sources and functions.
//!
//! ```
//! use planproof_model::Type;
//! use planproof_model::schema::{Attribute, Block};
//!
//! let queue = Block::new()
//!     .with("id", Attribute::new(Type::String).computed())
//!     .with("name", Attribute::new(Type::String).required());
//! assert_eq!(*queue.ty(), Type::object([("id", Type::String), ("name", Type::String)]));
//! ```

mod attribute;
mod block;
mod constraint;
mod provider;
mod values;

pub use attribute::{Attribute, Nested, Nesting};
pub use block::{Block, Member};
pub use constraint::Constraint;
pub use provider::{Capabilities, Function, Identity, Parameter, ProviderSchema, Schema, Schemas};
