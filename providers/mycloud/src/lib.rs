//! An example provider that uses every feature of protocol 6.11. Its "cloud" is a JSON file.
//!
//! | block | shows |
//! |---|---|
//! | `resource "mycloud_server"` | an identity, a write-only attribute |
//! | `data "mycloud_server"` | a data source |
//! | `list "mycloud_server"` | a search with a filter |
//! | `action "mycloud_restart_server"` | a warning at plan time, progress |
//! | `ephemeral "mycloud_token"` | opening, renewing and closing |
//! | `resource "mycloud_deployment"` | deferral |
//! | `provider::mycloud::hostname` | a function with null and variadic arguments |
//! | `state_store "mycloud_files"` | workspaces and locks |

mod api;
mod deployment;
mod hostname;
mod lookup;
mod restart;
mod search;
mod server;
mod shared_file;
mod state_store;
mod token;

pub use api::{Account, Api, ServerRecord};
use planproof_sdk::{Framework, Model};

/// A cloud of servers that is kept in a file.
#[derive(Model)]
struct Settings {
    /// The file that holds the servers. By default it is `mycloud.json`.
    file: Option<String>,
}

/// The provider.
pub fn provider() -> Framework {
    Framework::configured(|settings: Settings| async move {
        Ok(Api::new(settings.file.as_deref().unwrap_or("mycloud.json")))
    })
    .resource::<server::Server>("mycloud_server")
    .data_source::<lookup::ServerLookup>("mycloud_server")
    .list_resource::<search::ServerSearch>("mycloud_server")
    .action::<restart::Restart>("mycloud_restart_server")
    .ephemeral_resource::<token::Token>("mycloud_token")
    .resource::<deployment::Deployment>("mycloud_deployment")
    .function::<hostname::Hostname>("hostname")
    .state_store::<state_store::Files>("mycloud_files")
    .build()
}
