//! `planproof test` and `planproof compare`, on real provider binaries.

use planproof_fixtures::peers;

use crate::project::{Project, expect_exit};

const PET: &str = "resource \"random_pet\" \"a\" { length = 3 }";

fn binary(name: &str) -> String {
    peers::plugin(name).unwrap().display().to_string()
}

#[test]
fn a_provider_is_found_in_a_plugin_folder_or_by_name() {
    let tests = "run \"a\" {\n assert {\n condition = length(split(\"-\", random_pet.a.id)) == 3\n error_message = \
                 \"No.\"\n }\n}";
    let project = Project::with(&[("module/main.tf", PET), ("module/main.tftest.hcl", tests)]);
    expect_exit(&mut project.command(&format!("test module -plugin-dir={}", peers::plugin_folder().display())), 0);
    expect_exit(&mut project.command(&format!("test module --provider random={}", binary("random"))), 0);
}

#[test]
fn a_release_can_take_over_from_itself_but_not_from_another_provider() {
    let project = Project::with(&[("steps/1/main.tf", PET), ("steps/2/main.tf", &PET.replace('3', "4"))]);
    let (random, null) = (binary("random"), binary("null"));
    expect_exit(&mut project.command(&format!("compare {random} {random} steps")), 0);
    assert!(expect_exit(&mut project.command(&format!("compare {random} {null}")), 1).contains("random_pet"));
    expect_exit(&mut project.command(&format!("compare {random} steps/1/main.tf")), 2);
    expect_exit(&mut project.command(&format!("compare {random} {random} nowhere")), 2);
}
