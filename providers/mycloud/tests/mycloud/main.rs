//! The mycloud provider, in-process.

mod features;
mod fuzzing;
mod tokens;

use planproof::model::provider::ProviderFactory;

fn provider() -> impl ProviderFactory {
    mycloud::provider
}
