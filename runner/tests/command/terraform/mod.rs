//! The commands that stand in for Terraform's.

mod cases;
mod features;
mod messages;
mod provisioners;
mod refusals;
mod state;

use crate::project::{Project, expect_exit};

const ONE: &str = r#"resource "terraform_data" "a" { input = "one" }"#;

impl Project {
    #[track_caller]
    fn expect(&self, arguments: &str, status: i32) -> String {
        expect_exit(&mut self.command(arguments), status)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}
