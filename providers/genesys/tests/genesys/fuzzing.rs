use genesys::Quirks;
use planproof_fuzz::{Fuzz, Hooks};

use crate::start;

fn fuzz(quirks: Quirks) -> Fuzz {
    let api = start(quirks);
    let provider_block = api.provider_block("requests_per_second = 1000000");
    let queues = move || api.queues().into_iter().map(|queue| (queue.id, serde_json::json!(queue.fields)));
    Fuzz::new(genesys::provider).hcl(&provider_block).hooks(Hooks::new().inventory(queues))
}

#[test]
fn the_careful_provider_gives_no_finding() {
    fuzz(Quirks { request_quota: None, token_uses: Some(3), ..Quirks::all() }).cases(15).run();
}

#[test]
#[ignore = "takes minutes"]
fn nor_does_it_in_20_000_cases() {
    println!("{}", fuzz(Quirks { token_uses: Some(3), ..Quirks::default() }).seed(1).cases(20_000).run());
}
