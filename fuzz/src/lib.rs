//! Finds and shrinks a Terraform provider's lifecycle bugs from its schema.
