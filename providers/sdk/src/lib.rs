//! Write Terraform providers in Rust, with Plugin Framework or SDKv2 semantics.
//!
//! A resource is a struct and four methods. The provider runs inside a test with `planproof`'s `Harness`,
//! and under Terraform itself with `planproof-plugin`.
//!
//! ```
//! use std::collections::HashMap;
//! use std::sync::{Arc, Mutex};
//!
//! use planproof_sdk::{Attr, Context, Framework, Model, Provider, Resource, Result};
//!
//! /// Stands for a remote API: queue names by id.
//! type Api = Arc<Mutex<HashMap<String, String>>>;
//!
//! #[derive(Model)]
//! struct Queue {
//!     #[attr(computed, use_state_for_unknown)]
//!     id: Attr<String>,
//!     #[attr(length = 1..=64)]
//!     name: String,
//! }
//!
//! impl Resource for Queue {
//!     type Client = Api;
//!
//!     async fn create(self, api: &Api, _: &mut Context) -> Result<Self> {
//!         let id = format!("queue-{}", self.name);
//!         api.lock().unwrap().insert(id.clone(), self.name.clone());
//!         Ok(Self { id: id.into(), ..self })
//!     }
//!
//!     async fn read(self, api: &Api, _: &mut Context) -> Result<Option<Self>> {
//!         let name = api.lock().unwrap().get(self.id.get()?).cloned();
//!         Ok(name.map(|name| Self { name, ..self }))
//!     }
//!
//!     async fn update(self, _prior: Self, api: &Api, _: &mut Context) -> Result<Self> {
//!         api.lock().unwrap().insert(self.id.get()?.clone(), self.name.clone());
//!         Ok(self)
//!     }
//!
//!     async fn delete(self, api: &Api, _: &mut Context) -> Result<()> {
//!         api.lock().unwrap().remove(self.id.get()?);
//!         Ok(())
//!     }
//! }
//!
//! fn cloud() -> impl Provider {
//!     Framework::with_client(Api::default()).resource::<Queue>("cloud_queue").build()
//! }
//! ```

// The derive names this crate, and is used inside it too.
extern crate self as planproof_sdk;

mod context;
#[doc(hidden)]
pub mod derive_support;
mod equivalence;
mod error;
mod field;
mod framework;
mod kinds;
pub mod legacy;
mod mux;
mod object;
mod plan;
mod private;
mod schema;
mod validate;

pub use context::Context;
pub use error::{Error, Result};
pub use field::{Attr, CaseInsensitive, Field, IntoValue, Json, Meaning, Model, Rfc3339, Semantic, Set, Timeouts};
pub use framework::{Framework, FrameworkBuilder};
pub use kinds::{
    Action, DataSource, EphemeralResource, Function, ListResource, ListResults, Progress, Resource, ResourceImport,
    StateStore,
};
pub use mux::Mux;
pub use object::Object;
pub use plan::{AttributePlan, PlanModifier, ResourcePlan};
pub use planproof_model::provider::{Deferred, Provider};
pub use planproof_model::schema::Constraint;
pub use planproof_model::{Diagnostic, Number, Path, Type, Value};
/// Makes a struct the model of a resource, data source, nested object or the like.
///
/// Each field is an attribute, of any [`Field`] type, and doc comments become descriptions. The options of
/// `#[attr(…)]` are the methods of [`Attribute`], plus `rename = "name"`; those of `#[model(…)]` are the
/// methods of [`Schema`].
///
/// ```
/// use planproof_sdk::{Attr, Model, Set};
///
/// #[derive(Model)]
/// #[model(version = 1)]
/// struct Queue {
///     #[attr(computed, use_state_for_unknown)]
///     id: Attr<String>,
///     name: String,
///     #[attr(optional, computed)]
///     description: Attr<String>,
///     #[attr(default = 30, range = 1..=3600)]
///     timeout: i64,
///     skills: Option<Set<Skill>>,
/// }
///
/// #[derive(Model)]
/// struct Skill {
///     #[attr(rename = "type", one_of = ["language", "product"])]
///     kind: String,
/// }
/// ```
///
/// A computed attribute must be able to hold an unknown,
///
/// ```compile_fail,E0277
/// #[derive(planproof_sdk::Model)]
/// struct Queue {
///     #[attr(computed)]
///     id: String,
/// }
/// ```
///
/// an optional one a null,
///
/// ```compile_fail,E0277
/// #[derive(planproof_sdk::Model)]
/// struct Queue {
///     #[attr(optional)]
///     description: String,
/// }
/// ```
///
/// and each must have a type that Terraform has.
///
/// ```compile_fail,E0277
/// #[derive(planproof_sdk::Model)]
/// struct Queue {
///     created: std::time::Instant,
/// }
/// ```
pub use planproof_sdk_derive::Model;
pub use schema::{Attribute, Schema, Shape};
