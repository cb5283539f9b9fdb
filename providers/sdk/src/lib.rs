//! Write Terraform providers in Rust, with Plugin Framework or SDKv2 semantics.
