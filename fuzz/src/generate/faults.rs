//! Cases in which the proxy makes a request fail: each request that a call has been seen to make, in each way that matters.

use planproof_intercept::Access::{self, Read, Write};
use planproof_intercept::Fault::{
    Forbidden, LostAnswer, NotFoundAfterWrite, Reset, ServerError, StaleAfterWrite, TooManyRequests, Unauthorized,
    Unavailable,
};

use super::Generator;
use crate::case::{Fault, Injection, Operation, ROOT, Step};
use crate::trace::Call;

/// The most requests of one call that are made to fail, each in its turn.
const MOST_REQUESTS: u32 = 4;

impl Generator<'_> {
    /// The faults that are worth injecting into a call, the likeliest to find something first.
    pub(super) fn injections(&self, call: Call) -> Vec<Injection> {
        let seen = |access: Access| self.behaviour.requests.get(&(call, access)).map_or(0, |it| MOST_REQUESTS.min(*it));
        let (reads, writes, once) =
            (seen(Read), seen(Write), |failure, on: Access, skip| Injection::once(failure, on, skip));
        let mut all = Vec::new();
        if call == Call::Read {
            let first = [ServerError, Forbidden, Unauthorized, Reset, Unavailable, TooManyRequests].map(|it| (it, 0));
            let each = first.into_iter().chain((1..MOST_REQUESTS).map(|skip| (ServerError, skip)));
            all.extend(
                each.filter(|it| it.1 < reads + writes).map(|(it, skip)| Injection::once(it, None, skip).lasting()),
            );
        } else if writes > 0 {
            all.extend((0..writes).map(|skip| once(ServerError, Write, skip).lasting()));
            all.extend((0..writes).map(|skip| once(LostAnswer, Write, skip)));
            let lagging = if call == Call::Create { NotFoundAfterWrite } else { StaleAfterWrite };
            all.extend((reads > 0 && call != Call::Delete).then(|| once(lagging, Read, 0)));
            all.extend((0..reads).map(|skip| once(ServerError, Read, skip).lasting()));
            all.extend((0..writes).map(|skip| once(ServerError, Write, skip)));
            all.extend([TooManyRequests, Reset, Unavailable].map(|it| once(it, Write, 0).lasting()));
            all.extend([once(Forbidden, Write, 0).lasting(), once(TooManyRequests, Write, 0)]);
        }
        // A create that is cut short may leave an object, so it must be one that can be found again.
        let leaves_nothing = |it: &Injection| it.on == Some(Write) && it.skip == 0 && it.failure != LostAnswer;
        all.retain(|it| call != Call::Create || self.is_recoverable() || leaves_nothing(it));
        all.retain(|it| !it.is_lasting || !self.behaviour.outlasted.contains(&it.failure));
        all
    }

    /// The steps that meet one of a call's faults.
    pub(super) fn troubled(&self, call: Call, rank: usize) -> Option<Vec<Step>> {
        let fault = Fault::Injected(*self.injections(call).get(rank)?);
        // A secret, or an argument that takes a request of its own, is seldom in the smallest configuration.
        let full = self.full(ROOT, 0);
        let config = if self.is_familiar(&full) { full } else { self.base.clone() };
        let changed = || self.next_changes(&config, ROOT).next().filter(|_| !self.updatable.is_empty());
        let step: Step = match call {
            Call::Create => return Some(vec![Step::apply(config).with_fault(fault)]),
            Call::Update => {
                let all = self.in_place(&config, &self.full(ROOT, 1));
                let is_same_object = self.outline.members(ROOT).iter().all(|&id| {
                    let name = &self.outline[id].name;
                    !self.outline[id].is_name() || all.get(name) == config.get(name)
                });
                if is_same_object && all != config && self.is_familiar(&all) { Step::apply(all) } else { changed()? }
            }
            Call::Delete => Operation::Destroy.into(),
            _ => Operation::Refresh.into(),
        };
        Some(vec![Step::apply(config), step.with_fault(fault)])
    }
}
