//! The hosts that the author named, and those that were asked for in vain.

use std::collections::BTreeSet;

use crate::{Origin, find_endpoints};

#[derive(Default)]
pub(super) struct Hosts {
    /// Each API, and the address of ours that stands for it.
    routes: Vec<(Origin, Origin)>,
    /// Each host, or `.DOMAIN`, with its port unless any will do.
    allowed: Vec<(String, Option<u16>)>,
    refused: BTreeSet<String>,
}

impl Hosts {
    pub(super) fn add_route(&mut self, api: Origin, stand_in: Origin) {
        self.allowed.push((api.host.clone(), Some(api.port)));
        self.routes.push((api, stand_in));
    }

    pub(super) fn stand_in_for(&self, api: &Origin) -> Option<Origin> {
        self.routes.iter().find(|(it, _)| it == api).map(|(_, stand_in)| stand_in.clone())
    }

    /// The API for which an address of ours stands, by either scheme.
    pub(super) fn behind(&self, address: &Origin) -> Option<&Origin> {
        self.routes.iter().find(|(_, it)| (&it.host, it.port) == (&address.host, address.port)).map(|(api, _)| api)
    }

    pub(super) fn allow(&mut self, host: &str) -> Option<()> {
        let (origin, has_port) = match find_endpoints(host).into_iter().next() {
            Some(origin) => (origin, true),
            None => {
                let name = host.strip_prefix('*').filter(|it| it.starts_with('.')).unwrap_or(host);
                (Origin::at(true, name)?, host.contains(':') && !host.ends_with(']'))
            }
        };
        self.allowed.push((origin.host, has_port.then_some(origin.port)));
        Some(())
    }

    /// Where a request for `asked` is to go, if anywhere.
    pub(super) fn admit(&mut self, asked: &Origin) -> Option<Origin> {
        if let Some(api) = self.behind(asked) {
            return Some(api.clone());
        }
        let is_named = self.allowed.iter().any(|(host, port)| {
            (*host == asked.host || host.starts_with('.') && asked.host.ends_with(host))
                && port.is_none_or(|port| port == asked.port)
        });
        if !is_named {
            self.refused.insert(format!("{}:{}", asked.host, asked.port));
        }
        is_named.then(|| asked.clone())
    }

    pub(super) fn refused(&self) -> Vec<String> {
        self.refused.iter().cloned().collect()
    }
}
