//! Runs planproof, Terraform and OpenTofu side by side, and prints the table of `docs/performance.md`.

mod cold_build;
mod coverage;
mod measure;
mod ours;
mod peers;
mod plot;
mod rows;

use std::process::ExitCode;

use planproof_fixtures::Result;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let done = match arguments.split_first() {
        Some((flag, work)) if flag == ours::FLAG => ours::perform(work),
        _ => compare(&arguments),
    };
    done.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn compare(chosen: &[String]) -> Result<()> {
    let names = rows::GROUPS.map(|(name, _)| name);
    if cfg!(debug_assertions) || chosen.iter().any(|name| !names.contains(&name.as_str())) {
        return Err(format!(
            "usage: cargo run --release -p planproof-benches --example compare -- [{}]...",
            names.join("|")
        )
        .into());
    }
    println!("| work | planproof | Terraform | OpenTofu | ratio |\n|---|---|---|---|---|");
    for (_, group) in rows::GROUPS.iter().filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|it| it == name)) {
        group()?;
    }
    Ok(())
}
