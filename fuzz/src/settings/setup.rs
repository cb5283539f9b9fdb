//! What a later process needs to reach the same provider and API as a run did. It holds no secret.

use std::path::PathBuf;

use planproof_model::Value;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::pattern::pattern;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Setup {
    /// The provider's local name.
    pub provider: String,
    pub binary: Option<PathBuf>,
    /// The names of the environment variables that the provider was given.
    pub environment: Vec<String>,
    /// The HCL that every configuration started with.
    pub hcl: String,
    /// The variables in it that stand for the author's sensitive values, each with whether it is a collection.
    pub variables: Vec<(String, bool)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interception: Option<Interception>,
}

/// How the proxy between the provider and its API is set up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Interception {
    /// Those that it forwards to, besides the endpoints in the provider's arguments and variables.
    pub hosts: Vec<String>,
    /// The authority that the API's certificate comes from, if the system does not know it.
    pub trust: Option<PathBuf>,
}

impl Setup {
    /// The source that the HCL gives the provider, or else the one that Terraform assumes.
    pub fn source(&self) -> String {
        let declared = pattern!(r#"(\w+)\s*=\s*\{[^}]*source\s*=\s*"([\w./-]+)""#).captures_iter(&self.hcl);
        let mut own = declared.filter(|groups| groups[1] == self.provider).map(|groups| groups[2].to_owned());
        own.next().unwrap_or_else(|| format!("hashicorp/{}", self.provider))
    }

    /// Settings like the run's, with the values of this process's environment. Without one of them, the provider
    /// might reach a real API where the run had a mock.
    pub fn restore(&self, settings: &mut super::Settings) -> Result<(), Error> {
        let missing =
            |name: &str| Error::new(format!("the run had {name}: set it as it was, or pass the run's --config"));
        for name in &self.environment {
            std::env::var_os(name).ok_or_else(|| missing(name))?;
            settings.pass_env(name);
        }
        for (name, is_collection) in &self.variables {
            let variable = format!("TF_VAR_{name}");
            let text = std::env::var(&variable).map_err(|_| missing(&format!("a sensitive value for {variable}")))?;
            let value = match is_collection {
                true => Value::from_untyped_json(&text).map_err(|_| Error::new(format!("{variable} is not JSON")))?,
                false => text.into(),
            };
            settings.secrets.push((name.clone(), value));
        }
        settings.hcl.clone_from(&self.hcl);
        Ok(())
    }
}
