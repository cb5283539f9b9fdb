//! YAML 1.1, as Terraform reads and writes it.

mod events;
mod read;
mod scalar;
mod write;

pub(super) use read::decode;
pub(super) use write::encode;
