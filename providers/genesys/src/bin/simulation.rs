//! Serves the simulated API on loopback until it is interrupted, and prints a provider block for it.

use genesys::{Quirks, Simulation};

fn main() -> std::io::Result<()> {
    let simulation = Simulation::start(Quirks::all())?;
    println!("{}", simulation.provider_block(""));
    loop {
        std::thread::park();
    }
}
