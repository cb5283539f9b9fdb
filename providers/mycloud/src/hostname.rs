//! The function `provider::mycloud::hostname`.

use planproof_sdk::{Error, Function, Model, Result};

/// A server's host name: `hostname("web", null, "eu")` is `web.eu.mycloud.test`.
#[derive(Model)]
pub struct Hostname {
    /// The server's name.
    name: String,
    /// The domain, or null for `mycloud.test`.
    domain: Option<String>,
    /// Labels to go between the two.
    #[attr(variadic)]
    labels: Vec<String>,
}

impl Function for Hostname {
    type Output = String;

    fn call(self) -> Result<String> {
        if self.name.is_empty() {
            return Err(Error::message("the name must not be empty").at("name"));
        }
        let domain = self.domain.unwrap_or_else(|| "mycloud.test".into());
        Ok([vec![self.name], self.labels, vec![domain]].concat().join(".").to_lowercase())
    }
}
