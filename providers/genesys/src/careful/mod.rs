//! The provider that copes with the API.

mod client;
mod limiter;
mod queue;

use client::{Client, Credentials};
use planproof_sdk::{Error, Framework, Model, Result};

use crate::http::Http;

/// Manages routing queues in a simulation of Genesys Cloud.
#[derive(Model)]
struct Settings {
    /// Where the simulated API is. There is no default.
    #[attr(pattern = "^http://")]
    endpoint: String,
    /// The OAuth client, or else `GENESYS_CLIENT_ID`.
    client_id: Option<String>,
    /// Its secret, or else `GENESYS_CLIENT_SECRET`.
    #[attr(sensitive)]
    client_secret: Option<String>,
    /// The organisation's region, or else `GENESYS_ORG_REGION`.
    region: Option<String>,
    /// The most requests to send in a second, for all resources together. By default it is 50.
    #[attr(range = 1..)]
    requests_per_second: Option<u32>,
}

/// The careful provider.
pub fn provider() -> Framework {
    provider_with_environment(|name| std::env::var(name).ok())
}

/// The careful provider with its own environment variables, since tests that run side by side share the real ones.
pub fn provider_with_environment(variable: fn(&str) -> Option<String>) -> Framework {
    Framework::configured(move |settings: Settings| async move {
        let resolve = |given: Option<String>, attribute: &str, name: &str| -> Result<String> {
            given.or_else(|| variable(name)).filter(|text| !text.is_empty()).ok_or_else(|| {
                let detail = format!("Set `{attribute}` in the provider block, or the environment variable {name}.");
                Error::new("Missing credentials", detail).at(attribute)
            })
        };
        let credentials = Credentials {
            client_id: resolve(settings.client_id, "client_id", "GENESYS_CLIENT_ID")?,
            secret: resolve(settings.client_secret, "client_secret", "GENESYS_CLIENT_SECRET")?,
        };
        let http = Http::new(&settings.endpoint, resolve(settings.region, "region", "GENESYS_ORG_REGION")?);
        Client::connect(http, credentials, settings.requests_per_second.unwrap_or(50)).await
    })
    .resource::<queue::Queue>("genesys_routing_queue")
    .build()
}
