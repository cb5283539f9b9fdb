//! An example provider whose API stores a thing's `word` in upper case.
//!
//! Three versions of `examplecloud_thing` show what that takes:
//!
//! | provider | `word` | with `word = "value"` |
//! |---|---|---|
//! | [`naive_provider`] | a plain string | applying fails, since the API answers `"VALUE"` |
//! | [`case_insensitive_provider`] | `CaseInsensitive` | applying works, but an imported thing plans an update |
//! | [`provider`] | also `keep_prior_if_equivalent` | everything works |
//!
//! They are also the stages of its migration from [`legacy_provider`], by way of [`muxed_provider`].

mod api;
mod flawed;
mod label;
mod legacy;
mod store;
mod thing;

pub use api::{ApiError, Cloud, LabelRecord, ThingFields, ThingRecord};
use flawed::Flawed;
pub use label::Label;
use legacy::{LegacyLabel, LegacyThing};
use planproof_sdk::{CaseInsensitive, Framework, Mux, Resource};
pub use thing::Thing;

/// The corrected provider.
pub fn provider(cloud: Cloud) -> Framework {
    with_thing::<Thing>(cloud)
}

/// The provider whose `word` is a plain string.
pub fn naive_provider(cloud: Cloud) -> Framework {
    with_thing::<Flawed<String>>(cloud)
}

/// The provider whose `word` has semantic equality, but no plan modifier to match.
pub fn case_insensitive_provider(cloud: Cloud) -> Framework {
    with_thing::<Flawed<CaseInsensitive>>(cloud)
}

/// The provider as it was on SDKv2.
pub fn legacy_provider(cloud: Cloud) -> planproof_sdk::legacy::Provider<Cloud> {
    legacy_labels(cloud).resource::<LegacyThing>("examplecloud_thing")
}

/// The provider halfway through its migration: things have moved to the Framework, and labels have not.
pub fn muxed_provider(cloud: &Cloud) -> Mux {
    let things = |cloud| Framework::with_client(cloud).resource::<Thing>("examplecloud_thing").build();
    Mux::new().with(cloud.factory(things)).with(cloud.factory(legacy_labels))
}

fn legacy_labels(cloud: Cloud) -> planproof_sdk::legacy::Provider<Cloud> {
    planproof_sdk::legacy::Provider::with_client(cloud).resource::<LegacyLabel>("examplecloud_label")
}

fn with_thing<T: Resource<Client = Cloud>>(cloud: Cloud) -> Framework {
    Framework::with_client(cloud).resource::<T>("examplecloud_thing").resource::<Label>("examplecloud_label").build()
}
