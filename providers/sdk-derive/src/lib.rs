//! The derive macro of `planproof-sdk`, which re-exports and documents it.
//!
//! ```
//! use planproof_sdk::{Attr, Model};
//!
//! #[derive(Model)]
//! struct Queue {
//!     #[attr(computed, use_state_for_unknown)]
//!     id: Attr<String>,
//!     name: String,
//! }
//! ```

mod expand;
mod misuse;
mod options;
#[cfg(test)]
mod tests;

/// Makes a struct the model of a resource, data source, nested object or the like.
#[proc_macro_derive(Model, attributes(attr, model))]
pub fn derive_model(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand::model(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
