//! How many cases the fuzzer needs for bugs that the schema gives no sign of, with coverage and without.

use planproof_fixtures::Result;
use planproof_fixtures::depot::{self, Depot};
use planproof_fuzz::Fuzz;
use planproof_plugin::Plugin;

const TYPES: [&str; 6] =
    ["depot_cache", "depot_cluster", "depot_disk", "depot_gateway", "depot_image", "depot_schedule"];
const MOST_CASES: usize = 300;

/// For each type, the cases with coverage and without it.
pub fn cases_to_find() -> Result<Vec<(&'static str, [String; 2])>> {
    let built = planproof_gocover::build(&depot::checkout(), &std::env::temp_dir().join("planproof-bench-depot"))?;
    let api = Depot::serve(&built.binary)?;
    let cases = |resource: &str, has_coverage: bool| -> Result<String> {
        let fuzz = Fuzz::new(Plugin::at(&built.binary).envs(&api.variables)).find_examples(depot::checkout());
        let fuzz = if has_coverage { fuzz.coverage(built.code.clone()) } else { fuzz };
        let report = fuzz.resource(resource).cases(MOST_CASES).jobs(1).fail_fast(true).try_run()?;
        Ok(report.findings.first().map_or(format!("none in {MOST_CASES}"), |finding| finding.case.to_string()))
    };
    TYPES.into_iter().map(|resource| Ok((resource, [cases(resource, true)?, cases(resource, false)?]))).collect()
}
