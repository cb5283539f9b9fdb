//! Data sources.

use planproof_model::Value;

use super::{ValueCall, returned, typed};
use crate::{Context, Field, Model, Result};

/// A data source.
pub trait DataSource: Model {
    /// What the provider shares between calls.
    type Client: Send + Sync + 'static;

    /// Returns `self`, the configuration, with its computed attributes filled in.
    fn read(self, client: &Self::Client, cx: &mut Context) -> impl Future<Output = Result<Self>> + Send;
}

pub(crate) struct DataSourceCalls {
    pub read: ValueCall<Value>,
}

impl DataSourceCalls {
    pub fn of<D: DataSource>() -> Self {
        Self {
            read: |config, client, cx| {
                Box::pin(async move { Ok(returned(&D::from_value(config)?.read(typed(client), cx).await?, cx)) })
            },
        }
    }
}
