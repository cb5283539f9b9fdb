//! How a harness is set up.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use planproof_engine::{Factories, State};
use planproof_model::sorted::SortedMap;
use planproof_model::{Dialect, Text, Value};

use super::calls::Policy;

type DestroyCheck = dyn Fn(&State) -> Result<(), String> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Settings {
    pub factories: Factories,
    pub variables: SortedMap<Text, Value>,
    /// `None` leaves it to the environment.
    pub dialect: Option<Dialect>,
    pub seed: u64,
    pub parallelism: usize,
    pub timeout: Duration,
    pub strict_legacy: bool,
    pub allow_deferral: bool,
    pub clock: Arc<dyn Fn() -> SystemTime + Send + Sync>,
    pub random: Arc<dyn Fn() -> u64 + Send + Sync>,
    pub paused_time: bool,
    pub policy: Policy,
    pub prove_empty_plan: bool,
    pub destroy_on_drop: bool,
    pub destroy_starting_state: bool,
    pub close_after_failure: bool,
    pub run_provisioners: bool,
    /// Reports the providers' warnings that Terraform drops.
    pub every_warning: bool,
    pub check_destroy: Option<Arc<DestroyCheck>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            factories: Factories::new(),
            variables: SortedMap::new(),
            dialect: None,
            seed: 0,
            parallelism: 10,
            timeout: Duration::from_secs(60),
            strict_legacy: false,
            allow_deferral: false,
            clock: Arc::new(SystemTime::now),
            random: Arc::new(|| fastrand::u64(..)),
            paused_time: false,
            policy: Policy { fresh_providers: true, check_functions: true, check_identity: true },
            prove_empty_plan: true,
            destroy_on_drop: true,
            destroy_starting_state: false,
            close_after_failure: true,
            run_provisioners: true,
            every_warning: true,
            check_destroy: None,
        }
    }
}
