//! Terraform's plan and apply lifecycle inside a test process.
