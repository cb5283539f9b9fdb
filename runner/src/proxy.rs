//! `planproof proxy`: the proxy for a finding's `reproduce.sh`, which gives it orders on standard input.

use std::path::PathBuf;
use std::process::ExitCode;

use planproof_intercept::{Access, Proxy, Rule};

use crate::{COULD_NOT_RUN, eprint, print};

/// Stand between a provider and its API, for the script of a finding
#[derive(clap::Args)]
pub struct Arguments {
    /// The authority that the API's certificate comes from
    trust: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> ExitCode {
    let serve = || -> Result<(), Box<dyn std::error::Error>> {
        let proxy = arguments.trust.as_ref().map_or_else(Proxy::start, Proxy::start_trusting)?;
        for line in std::io::stdin().lines() {
            let line = line?;
            let (order, rest) = line.split_once(' ').unwrap_or((&line, ""));
            print(&format!("{}\n", answer(&proxy, order, rest)?));
        }
        Ok(())
    };
    serve().map_or_else(
        |error| {
            eprint(&format!("error: {error}\n"));
            ExitCode::from(COULD_NOT_RUN)
        },
        |()| ExitCode::SUCCESS,
    )
}

fn answer(proxy: &Proxy, order: &str, rest: &str) -> Result<String, Box<dyn std::error::Error>> {
    Ok(match order {
        "route" => proxy.route_addresses(rest)?,
        "allow" => proxy.allow(rest).map(|()| String::new())?,
        "environment" => {
            let export = |(name, value): (String, String)| format!("export {name}='{}';", value.replace('\'', r"'\''"));
            proxy.environment()?.into_iter().map(export).collect()
        }
        "arm" => {
            proxy.take_exchanges();
            if !rest.is_empty() {
                proxy.arm(serde_json::from_str::<Rule>(rest)?);
            }
            String::new()
        }
        // The URLs are left out, since a path may hold a secret.
        "disarm" => {
            let (hits, exchanges) = (proxy.disarm(), proxy.take_exchanges());
            let changes = exchanges.iter().filter(|it| it.access == Access::Write && it.is_accepted()).count();
            eprint(&format!("Requests: {}. Hit by the fault: {hits}. Accepted changes: {changes}.\n", exchanges.len()));
            changes.to_string()
        }
        _ => return Err(format!("there is no order {order:?}").into()),
    })
}
