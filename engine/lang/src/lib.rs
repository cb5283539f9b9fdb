//! The Terraform language for planproof: modules, expressions and functions.
