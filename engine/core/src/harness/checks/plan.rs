//! Checks on what a plan will do.

use planproof_model::provider::Deferred;
use planproof_model::sorted::{self, SortedSet};

use super::values::compare;
use super::{Match, Mismatch, Verdict, checks, listed, require};
use crate::{Action, Change, Plan, Renderer};

impl Plan {
    fn planned_change(&self, address: &str) -> Result<&Change, Mismatch> {
        let planned = || listed(self.changes().iter().map(|change| &change.address));
        self.change(address).ok_or_else(|| Mismatch(format!("{address} is not in the plan, which has: {}", planned())))
    }

    fn require_of(&self, address: &str, wanted: &str, holds: impl Fn(&Change) -> bool) -> Verdict {
        let change = self.planned_change(address)?;
        require(holds(change), || format!("expected {address} {wanted}, but it {}\n\n{}", change.fate(), change.body()))
    }
}

/// # Checks on planned changes
impl Plan {
    checks! {
        /// The plan changes nothing. If it does, the message explains each change.
        fn expect_empty / try_expect_empty(&self) {
            require(self.is_empty(), || format!("expected an empty plan\n\n{}", self.outcome.render(Renderer::plain(), &self.explain())))
        }

        /// The plan changes something.
        fn expect_non_empty / try_expect_non_empty(&self) {
            require(!self.is_empty(), || "expected changes, but the plan is empty".into())
        }

        /// The instance gets exactly this action.
        fn expect_action / try_expect_action(&self, address: &str, action: Action) {
            self.require_of(address, &format!("to get the action {action:?}"), |change| change.action == action)
        }

        /// The instance will be created.
        fn expect_create / try_expect_create(&self, address: &str) {
            self.require_of(address, "to be created", |change| change.action == Action::Create)
        }

        /// The instance will be updated in place.
        fn expect_update / try_expect_update(&self, address: &str) {
            self.require_of(address, "to be updated in place", |change| change.action == Action::Update)
        }

        /// The instance will be replaced, in either order.
        fn expect_replace / try_expect_replace(&self, address: &str) {
            self.require_of(address, "to be replaced", |change| change.action.is_replace())
        }

        /// The instance will be destroyed.
        fn expect_delete / try_expect_delete(&self, address: &str) {
            self.require_of(address, "to be destroyed", |change| change.action == Action::Delete)
        }

        /// The instance will stay as it is.
        fn expect_no_op / try_expect_no_op(&self, address: &str) {
            self.require_of(address, "not to change", |change| change.action == Action::NoOp)
        }

        /// The data source will be read during apply.
        fn expect_read / try_expect_read(&self, address: &str) {
            self.require_of(address, "to be read during apply", |change| change.action == Action::Read)
        }

        /// The instance will be imported by an `import` block.
        fn expect_import / try_expect_import(&self, address: &str) {
            self.require_of(address, "to be imported", |change| change.importing.is_some())
        }

        /// The instance will be replaced, and exactly these attributes force it: `["zone", "disk[0].size"]`.
        fn expect_replace_paths / try_expect_replace_paths(&self, address: &str, paths: impl IntoIterator<Item = impl AsRef<str>>) {
            self.try_expect_replace(address)?;
            let bare = |path: &str| path.trim_start_matches('.').to_owned();
            let expected: SortedSet<_> = paths.into_iter().map(|path| bare(path.as_ref())).collect();
            let actual: SortedSet<_> = self.planned_change(address)?.replace_paths.iter().map(|path| bare(&path.to_string())).collect();
            require(expected == actual, || format!("expected {address} to be replaced for {}, but it is for {}", listed(&expected), listed(&actual)))
        }

        /// The refresh found the object changed or gone.
        fn expect_drift / try_expect_drift(&self, address: &str) {
            let drifted = || self.drift().iter().filter(|change| change.action != Action::NoOp).map(|it| it.address.to_string());
            require(drifted().any(|it| it == address), || format!("expected drift in {address}, but found it in: {}", listed(drifted())))
        }

        /// No part of the planned value is unknown.
        fn expect_known / try_expect_known(&self, path: &str) {
            let value = self.find(path)?;
            require(value.is_wholly_known(), || format!("expected {path} to be known, but it is {value}"))
        }

        /// The planned value is unknown.
        fn expect_unknown / try_expect_unknown(&self, path: &str) {
            let value = self.find(path)?;
            require(value.is_unknown(), || format!("expected {path} to be unknown, but it is {value}"))
        }

        /// The planned identity is as expected.
        fn expect_identity / try_expect_identity(&self, address: &str, expected: impl Into<Match>) {
            compare(&format!("the identity of {address}"), &self.planned_change(address)?.after_identity, expected)
        }

        /// The instance waits for a later plan. Keys that are not known are written `[*]`.
        fn expect_deferred / try_expect_deferred(&self, address: &str) {
            let deferred = || self.deferred().iter().map(|change| &change.address);
            require(deferred().any(|it| it == address), || format!("expected {address} to be deferred; deferred are: {}", listed(deferred())))
        }

        /// The instance waits for a later plan, for this reason.
        fn expect_deferred_because / try_expect_deferred_because(&self, address: &str, reason: Deferred) {
            self.try_expect_deferred(address)?;
            let other = self.deferred().iter().find(|change| change.address == address && change.reason != reason);
            other.map_or(Ok(()), |change| Err(Mismatch(format!("expected {reason:?}, but {address} is deferred {}", change.why()))))
        }

        /// Nothing waits for a later plan.
        fn expect_nothing_deferred / try_expect_nothing_deferred(&self) {
            let deferred = self.deferred().iter().map(|change| &change.address);
            require(self.deferred().is_empty(), || format!("expected nothing to be deferred; deferred are: {}", listed(deferred)))
        }

        /// Exactly these actions will run, in any order: `["action.cloud_restart.web"]`.
        fn expect_invocations / try_expect_invocations(&self, addresses: impl IntoIterator<Item = impl AsRef<str>>) {
            let mut expected: Vec<_> = addresses.into_iter().map(|address| address.as_ref().to_owned()).collect();
            let mut actual: Vec<_> = self.invocations().iter().map(|invocation| invocation.address.to_string()).collect();
            sorted::sort(&mut expected);
            sorted::sort(&mut actual);
            require(expected == actual, || format!("expected the plan to invoke {}, but it invokes {}", listed(&expected), listed(&actual)))
        }
    }
}
