//! What a proxy's handle and its connections have in common.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::authority::Authority;
use super::hosts::Hosts;
use super::injector::Injector;
use super::recording::Recording;
use super::upstream::Upstreams;

pub(super) struct Shared {
    pub hosts: Mutex<Hosts>,
    pub injector: Mutex<Injector>,
    pub log: Mutex<Vec<Arc<Mutex<Recording>>>>,
    pub requests: Mutex<u64>,
    pub authority: Authority,
    pub upstreams: Upstreams,
}

impl Shared {
    pub(super) fn new(roots: Option<PathBuf>) -> io::Result<Self> {
        Ok(Self {
            hosts: Mutex::default(),
            injector: Mutex::default(),
            log: Mutex::default(),
            requests: Mutex::default(),
            authority: Authority::new()?,
            upstreams: Upstreams::new(roots),
        })
    }
}
