//! A case as plain data: objects of any types, their values, references between them, and steps.

mod address;
mod fault;
mod hcl;
mod input;
mod naming;
mod outline;
mod steps;

pub(crate) use address::{Address, OBJECTS};
pub(crate) use fault::{Fault, Injection};
pub(crate) use hcl::{Declaration, Lifecycle};
pub(crate) use input::{Input, Key, Part, Reference};
pub(crate) use naming::{Naming, UNIQUE, is_unique};
pub(crate) use outline::{Field, FieldId, Outline, Outlines, ROOT, Shape};
pub(crate) use steps::{Case, Operation, Parent, Siblings, Step, Target, configs};
