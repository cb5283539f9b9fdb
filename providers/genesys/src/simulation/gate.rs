//! Who gets in: OAuth tokens and the rate limit.

use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use hyper::StatusCode;

use super::{Counts, Quirks, Refusal, Simulation, refusal};
use crate::wire::Token;

pub const COOL_DOWN: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Gate {
    pub counts: Counts,
    /// How often each token has been used.
    uses: Vec<u32>,
    spent: u32,
    closed_until: Option<Instant>,
}

impl Gate {
    pub fn reset(&mut self) {
        *self = Self { uses: std::mem::take(&mut self.uses), ..Self::default() };
    }

    pub fn issue(&mut self, authorization: &str, region: &str, form: &[u8]) -> Result<Token, Refusal> {
        let credentials = BASE64_STANDARD.encode(format!("{}:{}", Simulation::CLIENT_ID, Simulation::CLIENT_SECRET));
        if form != b"grant_type=client_credentials" {
            return Err(refusal(StatusCode::BAD_REQUEST, "The grant type is not supported."));
        }
        if authorization.strip_prefix("Basic ") != Some(&credentials) || region != Simulation::REGION {
            return Err(refusal(StatusCode::UNAUTHORIZED, "This region has no such client."));
        }
        self.counts.tokens += 1;
        self.uses.push(0);
        Ok(Token { access_token: format!("token-{}", self.uses.len() - 1) })
    }

    pub fn admit(&mut self, authorization: &str, quirks: Quirks) -> Result<(), Refusal> {
        let number = authorization.strip_prefix("Bearer token-").and_then(|number| number.parse::<usize>().ok());
        let uses = number.and_then(|number| self.uses.get_mut(number));
        let uses = uses.filter(|uses| quirks.token_uses.is_none_or(|limit| **uses < limit));
        let uses = uses.ok_or_else(|| refusal(StatusCode::UNAUTHORIZED, "The token has expired."))?;
        let now = Instant::now();
        if quirks.request_quota.is_some_and(|quota| self.spent >= quota) {
            (self.spent, self.closed_until) = (0, Some(now + COOL_DOWN));
        }
        if self.closed_until.is_some_and(|end| now < end) {
            self.counts.throttled += 1;
            return Err(refusal(StatusCode::TOO_MANY_REQUESTS, "The rate limit is exceeded."));
        }
        *uses += 1;
        self.spent += 1;
        self.counts.served += 1;
        Ok(())
    }
}
