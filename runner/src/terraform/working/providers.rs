//! The providers of one command: those that the test has running, and those that `init` installed.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use planproof::engine::Providers;
use planproof::model::Text;
use planproof::model::address::{ProviderConfig, ProviderSource};
use planproof::model::provider::Provider;
use planproof::{Diagnostics, ProviderFactory, State};
use planproof_install::Request;
use planproof_lang::config::Config;
use planproof_plugin::Plugin;

use crate::terraform::view::View;

pub struct Plugins {
    by_source: BTreeMap<ProviderSource, Plugin>,
    made: Mutex<Vec<Weak<dyn Provider>>>,
}

impl Plugins {
    /// What the folder needs installed.
    pub fn request<'a>(config: &'a Config, state: &State) -> Result<Request<'a>, Diagnostics> {
        let stored = state.providers().into_iter().collect();
        Ok(Request { folder: ".".as_ref(), config, stored, attached: Plugin::attached()?.into_keys().collect() })
    }

    pub fn find(config: &Config, state: &State, view: &View) -> Result<Self, Diagnostics> {
        let mut warnings = Diagnostics::new();
        let binaries = planproof_install::installed(&Self::request(config, state)?, &mut warnings)?;
        view.hear(warnings)?;
        let installed = binaries.into_iter().map(|(source, binary)| (source, Plugin::at(binary)));
        let all = installed.chain(Plugin::attached()?).map(|(source, plugin)| (source, plugin.for_one_command()));
        Ok(Self { by_source: all.collect(), made: Mutex::default() })
    }

    /// Asks the calls under way to end soon.
    pub async fn stop(&self) {
        let made = self.made.lock().unwrap_or_else(PoisonError::into_inner).clone();
        for provider in made.iter().filter_map(Weak::upgrade) {
            provider.stop().await;
        }
    }
}

impl Providers for Plugins {
    fn get(&self, config: &ProviderConfig) -> Option<Arc<dyn Provider>> {
        let provider = self.by_source.get(&config.source)?.create();
        self.made.lock().unwrap_or_else(PoisonError::into_inner).push(Arc::downgrade(&provider));
        Some(provider)
    }

    fn names(&self) -> Vec<Text> {
        self.by_source.keys().map(|source| source.to_string().into()).collect()
    }
}
