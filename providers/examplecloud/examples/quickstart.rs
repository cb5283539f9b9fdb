//! Shows a provider bug with its explanation, then takes the corrected provider through a lifecycle.

use std::error::Error;

use examplecloud::{Cloud, naive_provider, provider};
use planproof::{Harness, Outcome, Renderer, Step};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/quickstart");
const THING: &str = "examplecloud_thing.greeting";

fn main() -> Result<(), Box<dyn Error>> {
    let (cloud, config) = (Cloud::default(), Step::folder(FOLDER));

    println!("== The plan for fixtures/quickstart/main.tf\n");
    let mut naive = Harness::new().provider("examplecloud", cloud.factory(naive_provider));
    let plan = naive.try_plan(&config)?;
    println!("{plan}");

    println!("== The naive resource stores the word as the API spells it\n");
    let failure = plan.try_apply().err().ok_or("the naive resource was expected to fail")?;
    let renderer = Renderer::for_stream(&std::io::stdout()).hiding(&failure);
    failure.diagnostics().errors().for_each(|error| println!("{}\n", renderer.render(error)));
    naive.try_destroy()?;

    println!("== The corrected resource\n");
    let mut tf = Harness::new().provider("examplecloud", cloud.factory(provider));
    show("create", &tf.try_apply(&config)?);
    show("update", &tf.try_apply(config.var("size", 2))?);
    tf.try_verify_import(THING)?;
    println!("import: {THING} comes back the same, with an empty plan");
    show("destroy", &tf.try_destroy()?);
    println!("\nObjects left in the API: {}", cloud.ids()?.len());
    Ok(())
}

fn show(step: &str, outcome: &Outcome) {
    for (_, address) in outcome.operations() {
        let object = outcome.get(&address.to_string()).map(|object| format!(" = {object}"));
        println!("{step}: {address}{}", object.unwrap_or_default());
    }
}
