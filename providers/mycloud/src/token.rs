//! The ephemeral resource `mycloud_token`.

use std::time::{Duration, SystemTime};

use planproof_sdk::{Attr, Context, EphemeralResource, Error, Model, Result};

use crate::Api;

const RENEW_AFTER: Duration = Duration::from_secs(300);

/// A secret that is revoked when the run ends.
#[derive(Model)]
pub struct Token {
    /// What the token is for.
    scope: String,
    /// The secret, which starts with `secret-`.
    #[attr(computed, sensitive)]
    value: Attr<String>,
}

impl EphemeralResource for Token {
    type Client = Api;

    async fn open(self, api: &Api, cx: &mut Context) -> Result<Self> {
        let id = format!("token-{:016x}", fastrand::u64(..));
        api.request(|account| account.tokens.insert(id.clone()))?;
        cx.set_private("id", &id)?;
        cx.renew_at(SystemTime::now() + RENEW_AFTER);
        Ok(Self { value: format!("secret-{}-{:016x}", self.scope, fastrand::u64(..)).into(), ..self })
    }

    async fn renew(api: &Api, cx: &mut Context) -> Result<()> {
        let id: String = cx.private("id")?.unwrap_or_default();
        if !api.request(|account| account.tokens.contains(&id))? {
            return Err(Error::message("The token has been revoked."));
        }
        cx.renew_at(SystemTime::now() + RENEW_AFTER);
        Ok(())
    }

    async fn close(api: &Api, cx: &mut Context) -> Result<()> {
        let id: String = cx.private("id")?.unwrap_or_default();
        api.request(|account| _ = account.tokens.remove(&id))
    }
}
