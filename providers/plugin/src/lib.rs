//! Client and server for the Terraform plugin protocol.
