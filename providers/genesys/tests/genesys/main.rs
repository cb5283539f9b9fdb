//! The genesys providers against the simulated API.

mod fuzzing;
mod queue;
mod traps;

use genesys::{Quirks, Simulation};

const QUEUE: &str = "genesys_routing_queue.q";

fn start(quirks: Quirks) -> Simulation {
    Simulation::start(quirks).expect("loopback has a free port")
}

/// A provider block, and a queue with this body.
fn config(api: &Simulation, body: &str) -> String {
    let provider = api.provider_block("requests_per_second = 10000");
    format!("{provider}resource \"genesys_routing_queue\" \"q\" {{\n{body}\n}}\n")
}
