//! The planproof command: fuzz, test and compare Terraform providers.
