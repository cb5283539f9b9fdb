use planproof_fuzz::Fuzz;

use crate::features::Scratch;

/// This covers the properties of lists, identities and write-only values too.
#[test]
fn servers_give_no_finding() {
    let scratch = Scratch::new();
    Fuzz::new(mycloud::provider).hcl(&scratch.config("")).resource("mycloud_server").cases(40).run();
}
