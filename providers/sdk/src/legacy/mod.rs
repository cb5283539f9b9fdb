//! Providers that behave as those written on terraform-plugin-sdk/v2 do, quirks included.
//!
//! It is for reproducing an existing provider, in order to test its migration. Nulls read as zero
//! values, a failed update stores the plan, and Terraform is asked to tolerate inconsistencies.
//!
//! ```
//! use std::sync::Mutex;
//!
//! use planproof_sdk::Result;
//! use planproof_sdk::legacy::{Field, Provider, Resource, ResourceData};
//!
//! struct Sign;
//!
//! impl Resource for Sign {
//!     type Client = Mutex<String>;
//!
//!     fn fields() -> Vec<(&'static str, Field)> {
//!         vec![("text", Field::string().required().force_new().state_func(str::to_uppercase))]
//!     }
//!
//!     async fn create(data: &mut ResourceData, api: &Mutex<String>) -> Result<()> {
//!         *api.lock().unwrap() = data.get_string("text").to_uppercase();
//!         data.set_id("the-sign");
//!         Self::read(data, api).await
//!     }
//!
//!     async fn read(data: &mut ResourceData, api: &Mutex<String>) -> Result<()> {
//!         data.set("text", &*api.lock().unwrap())
//!     }
//!
//!     async fn delete(_: &mut ResourceData, api: &Mutex<String>) -> Result<()> {
//!         api.lock().unwrap().clear();
//!         Ok(())
//!     }
//! }
//!
//! let provider = Provider::with_client(Mutex::default()).resource::<Sign>("shop_sign");
//! ```

mod check;
mod data;
mod flatmap;
mod lifecycle;
mod normalize;
mod provider;
mod publish;
mod resource;
mod resource_diff;
mod schema;
mod validate;

pub use data::ResourceData;
pub use provider::Provider;
pub use resource::{DataSource, Resource};
pub use resource_diff::ResourceDiff;
pub use schema::{DiffSuppressFunc, Field};
