//! Which request meets a fault, and what must be remembered to make a read seem to lag behind a write.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use hyper::header::{HeaderMap, LOCATION};

use super::lock::lock;
use super::recording::Recording;
use crate::{Access, Exchange, Fault, Rule};

/// A plan reads an object just before it is written, so only recent answers matter.
const ANSWERS_KEPT: usize = 256;

#[derive(Default)]
pub(super) struct Injector {
    armed: Option<Armed>,
    /// The last `GET` of each URL that exists, as far as is known.
    answers: VecDeque<Past>,
    /// How often it has been armed.
    round: u64,
}

struct Armed {
    rule: Rule,
    passed: u32,
    hits: u32,
    /// For a 404, the writes so far. For an old body, the answers that they outdated.
    past: Vec<Past>,
}

#[derive(Clone)]
struct Past {
    facts: Exchange,
    recording: Arc<Mutex<Recording>>,
}

/// What is to happen to a request.
pub(super) enum Hit {
    Status { fault: Fault, status: u16, retry_after: u32 },
    Stale { status: u16, headers: HeaderMap, body: Vec<u8> },
    Reset,
    Lose { round: u64 },
}

impl Injector {
    pub(super) fn arm(&mut self, rule: Rule) {
        self.round += 1;
        self.armed = Some(Armed { rule, passed: 0, hits: 0, past: Vec::new() });
    }

    pub(super) fn disarm(&mut self) -> u32 {
        self.armed.take().map_or(0, |armed| armed.hits)
    }

    pub(super) fn choose(&mut self, request: &Exchange) -> Option<Hit> {
        let Armed { rule, passed, hits, past } = self.armed.as_mut()?;
        let applies = rule.on.is_none_or(|on| on == request.access)
            && rule.path.as_ref().is_none_or(|part| request.path().contains(part))
            && rule.times.is_none_or(|times| *hits < times);
        if !applies {
            return None;
        }
        let is_unseen = || {
            request.access == Access::Read
                && self.answers.iter().all(|it| it.facts.url != request.url)
                && past.iter().any(|write| write.may_have_made(request))
        };
        let hit = match rule.fault {
            Fault::NotFoundAfterWrite if !is_unseen() => return None,
            Fault::StaleAfterWrite => {
                past.iter().find(|it| request.method == "GET" && it.facts.url == request.url)?.again()?
            }
            Fault::Reset => Hit::Reset,
            Fault::LostAnswer => Hit::Lose { round: self.round },
            fault => Hit::Status { fault, status: fault.status()?, retry_after: rule.retry_after },
        };
        if *passed < rule.skip {
            *passed += 1;
            return None;
        }
        *hits += 1;
        Some(hit)
    }

    /// Takes back a [`Hit::Lose`] whose request did not take effect.
    pub(super) fn spare(&mut self, round: u64) {
        if let Some(armed) = self.armed.as_mut().filter(|_| round == self.round) {
            armed.hits -= 1;
        }
    }

    /// Notes what the API has answered.
    pub(super) fn observe(&mut self, recording: &Arc<Mutex<Recording>>) {
        let now = Past { facts: lock(recording).facts.clone(), recording: recording.clone() };
        let is_accepted = now.facts.is_accepted();
        if now.facts.method == "GET" && (is_accepted || now.facts.api_status == Some(404)) {
            self.answers.retain(|it| it.facts.url != now.facts.url);
            self.answers.truncate(ANSWERS_KEPT - 1);
            if is_accepted {
                self.answers.push_front(now);
            }
            return;
        }
        if now.facts.access == Access::Read || !is_accepted {
            return;
        }
        let is_delete = now.facts.method == "DELETE";
        match &mut self.armed {
            Some(Armed { rule: Rule { fault: Fault::NotFoundAfterWrite, .. }, past, .. }) if !is_delete => {
                past.push(now.clone());
            }
            Some(Armed { rule: Rule { fault: Fault::StaleAfterWrite, .. }, past, .. }) => {
                let outdated = |it: &&Past| is_within(&it.facts, &now.facts) || is_within(&now.facts, &it.facts);
                past.extend(self.answers.iter().filter(outdated).cloned());
            }
            _ => {}
        }
        if is_delete {
            self.answers.retain(|it| !is_within(&it.facts, &now.facts));
        }
    }
}

impl Past {
    /// Whether this write may have made what `read` asks for: it lies under the same path, or the answer names it.
    fn may_have_made(&self, read: &Exchange) -> bool {
        let name = read.path().rsplit('/').find(|segment| !segment.is_empty());
        let names = |text: &str| {
            text.split(|c: char| c.is_whitespace() || "\",:/<>{}[]".contains(c)).any(|it| Some(it) == name)
        };
        let response = &lock(&self.recording).response;
        is_within(read, &self.facts)
            || response.headers.get(LOCATION).and_then(|it| it.to_str().ok()).is_some_and(names)
            || names(&response.body().text)
    }

    fn again(&self) -> Option<Hit> {
        let response = &lock(&self.recording).response;
        let status = self.facts.api_status.filter(|_| response.is_whole())?;
        Some(Hit::Stale { status, headers: response.headers.clone(), body: response.start.clone() })
    }
}

/// Whether the URL of `inner` is that of `outer`, or lies under it. Queries do not count.
fn is_within(inner: &Exchange, outer: &Exchange) -> bool {
    let [inner, outer] = [inner, outer].map(|it| it.url.split('?').next().unwrap_or_default().trim_end_matches('/'));
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', ':']))
}
