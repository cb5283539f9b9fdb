//! The language's tests. The cases recorded from Terraform are in fixtures/.
mod evaluation;
mod files;
mod functions;
mod limits;
mod support;
mod syntax;
mod unknowns;
