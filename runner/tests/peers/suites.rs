//! The suites in `fixtures/suites` get the verdicts that were recorded from `terraform test` and `tofu test`.

use std::path::Path;
use std::process::Command;

use planproof_fixtures::peers;

use crate::project::expect_exit;

#[test]
fn the_stored_suites_agree() {
    let mut check = Command::new("python3");
    check.args(["-B", "-m", "suites", "check", "--planproof", env!("CARGO_BIN_EXE_planproof")]);
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/python");
    expect_exit(check.current_dir(folder).env("PEERS", peers::root()), 0);
}
