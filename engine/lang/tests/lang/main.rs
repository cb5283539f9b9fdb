//! The language's tests. The cases recorded from Terraform are in fixtures/.
mod decoding;
mod evaluation;
mod files;
mod functions;
mod limits;
mod loading;
mod support;
mod syntax;
mod unknowns;
