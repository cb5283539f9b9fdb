//! Benchmarks against Terraform and OpenTofu.
