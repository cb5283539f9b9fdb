//! The rows of the table, in groups that can be run alone.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use planproof_benches::{SHAPES, Shape};
use planproof_fixtures::Result;
use planproof_fixtures::moto::Moto;
use planproof_fixtures::project::Project;

use crate::measure::{Samples, built, crate_folder};
use crate::peers::PROGRAMS;
use crate::{cold_build, ours, peers, plot};

type Group = fn() -> Result<()>;

pub const GROUPS: [(&str, Group); 11] = [
    ("acceptance", acceptance),
    ("lifecycle", lifecycle),
    ("time", time),
    ("test", test),
    ("mocked", mocked),
    ("aws", aws),
    ("build", build),
    ("growth", growth),
    ("fuzz", fuzz),
    ("coverage", coverage),
    ("plot", plot),
];

const PROCESSES: [(&str, &str); 2] =
    [("fresh", "fresh processes, with their starts"), ("kept", "on a kept process that is running")];

fn of_peers(measure: impl FnMut(&str) -> Result<Samples>) -> Result<Vec<Samples>> {
    PROGRAMS.into_iter().map(measure).collect()
}

/// A row with the ratio to the faster peer.
fn versus(work: &str, ours: &Samples, peers: &[Samples]) {
    let ratio = peers.iter().map(Samples::median).fold(f64::INFINITY, f64::min) / ours.median();
    let cells: Vec<String> = peers.iter().map(Samples::to_string).collect();
    let (cells, places) = (cells.join(" | "), usize::from(ratio < 10.0));
    println!("| {work} | {ours} | {cells} | {ratio:.places$}x |");
}

/// A row that compares planproof with itself.
fn alone(work: &str, figures: &str, ratio: &str) {
    println!("| {work} | {figures} | | | {ratio} |");
}

/// `PLANPROOF_COMMAND` names another build, such as the one that `release/build` makes.
fn our_command() -> Result<PathBuf> {
    match std::env::var_os("PLANPROOF_COMMAND") {
        Some(path) => Ok(fs::canonicalize(path)?),
        None => built("--release -p planproof-runner", "release/planproof"),
    }
}

fn acceptance() -> Result<()> {
    let mut test = peers::go_test(&our_command()?)?;
    let (peers, ours) = (of_peers(peers::go_lifecycle)?, Samples::of(25, &mut test)?);
    versus("Go acceptance test, unchanged: CPU time", &ours.cpu(), &peers.iter().map(Samples::cpu).collect::<Vec<_>>());
    versus("Go acceptance test, unchanged: wall time", &ours, &peers);
    Ok(())
}

fn lifecycle() -> Result<()> {
    let debug = Command::new(built("-p planproof-benches --example compare", "debug/examples/compare")?);
    let peers = of_peers(peers::go_lifecycle)?;
    versus("in-process lifecycle, release build", &ours::samples(&["lifecycle"])?, &peers);
    versus("in-process lifecycle, debug build", &ours::samples_from(debug, &["lifecycle"])?, &peers);
    Ok(())
}

fn time() -> Result<()> {
    let peers = of_peers(peers::time_lifecycle)?;
    for (mode, work) in PROCESSES {
        versus(&format!("`time_offset` lifecycle, {work}"), &ours::samples(&["time", mode])?, &peers);
    }
    Ok(())
}

fn paired() -> Result<&'static Shape> {
    Ok(Shape::named("paired count").ok_or("no such shape")?)
}

/// The whole `planproof test` process.
fn our_test(size: usize, count: usize) -> Result<Samples> {
    let project = peers::test_project(PROGRAMS[0], paired()?, size)?;
    Samples::of(count, Command::new(our_command()?).arg("test").arg(project.path("")))
}

fn test() -> Result<()> {
    let peers = of_peers(|program| peers::test(program, paired()?, 1000))?;
    versus("`test` of 500 and 500 paired instances", &our_test(1000, 9)?, &peers);
    Ok(())
}

/// planproof runs where Terraform's `init` has, and so checks the provider against the lock file as the peers do.
fn mocked() -> Result<()> {
    let peers = of_peers(|program| Samples::of(1, &mut peers::mocked_project(program)?.command("test")))?;
    let (project, mut command) = (peers::mocked_project(PROGRAMS[0])?, Command::new(our_command()?));
    command.arg("test").arg(project.path("")).env_clear().env("AWS_EC2_METADATA_DISABLED", "true");
    versus("`test` of a mocked AWS module, three files of five runs", &Samples::of(5, &mut command)?, &peers);
    Ok(())
}

fn aws() -> Result<()> {
    let moto = Moto::start()?;
    let [terraform, tofu] = PROGRAMS.map(|program| peers::aws_project(program, &moto));
    let projects = [terraform?, tofu?];
    projects[0].run("apply -auto-approve")?;
    fs::copy(projects[0].path("terraform.tfstate"), projects[1].path("terraform.tfstate"))?;
    let plan = |project: &Project| Samples::of(2, &mut project.command("plan -detailed-exitcode"));
    let peers = projects.iter().map(plan).collect::<Result<Vec<_>>>()?;
    for (mode, work) in PROCESSES {
        let mut program = ours::this_program()?;
        program.env_clear().envs(moto.environment()).env("PEERS", planproof_fixtures::peers::root());
        let ours = ours::samples_from(program, &["aws", mode, &projects[0].path("").to_string_lossy()])?;
        versus(&format!("empty plan of 17 AWS resources, {work}"), &ours, &peers);
    }
    Ok(())
}

fn build() -> Result<()> {
    let (build, crates) = cold_build::measure()?;
    let figures = format!("{:.0} s of CPU time, {crates} crates; {build}", build.cpu().median());
    alone("cold debug build of the README's test", &figures, "");
    Ok(())
}

fn growth() -> Result<()> {
    for Shape { name, .. } in &SHAPES {
        let small = ours::samples(&["shape", name, "5000", "7"])?;
        let large = ours::samples(&["shape", name, "50000", "3"])?;
        let ratio = large.median() / small.median();
        let work = format!("5,000 to 50,000: {name}");
        alone(&work, &format!("{small} to {large}"), &format!("{ratio:.1}x"));
    }
    let huge = ours::samples(&["shape", paired()?.name, "100000", "1"])?;
    alone("100,000 paired instances", &huge.to_string(), "");
    Ok(())
}

fn fuzz() -> Result<()> {
    let rate = |work| ours::samples(&["calls", work]).map(|samples| 1.0 / samples.median());
    let (harness, one, two) = (rate("harness")?, rate("1")?, rate("2")?);
    let (pace, gain) = (one / harness, two / one);
    let figures = format!("{one:.0} against {harness:.0} calls a second");
    alone("fuzzer against Harness, in-process", &figures, &format!("{pace:.2}x"));
    alone("fuzzer on two cores", &format!("{two:.0} calls a second"), &format!("{gain:.2}x"));

    let [ours, theirs] = ours::samples(&["share"])?.seconds[..] else {
        return Err("two CPU times were expected".into());
    };
    let (figures, share) = (format!("{ours:.2} s of {:.2} s", ours + theirs), ours / (ours + theirs));
    alone("fuzzer's share of CPU, `time` binary", &figures, &format!("{share:.2}"));
    Ok(())
}

fn coverage() -> Result<()> {
    for (resource, [with, without]) in crate::coverage::cases_to_find()? {
        alone(
            &format!("cases to find the bug of `{resource}`"),
            &format!("{with} with coverage, {without} without"),
            "",
        );
    }
    Ok(())
}

/// Draws `docs/performance.svg`.
fn plot() -> Result<()> {
    let series = |sizes: &[usize], measure: &dyn Fn(usize) -> Result<Samples>| {
        sizes.iter().map(|&size| Ok((size as f64, measure(size)?.median()))).collect::<Result<Vec<_>>>()
    };
    let peer = |program| series(&[10, 30, 100, 300], &|size| peers::test(program, paired()?, size));
    let ours = series(&[10, 30, 100, 300, 1000, 10_000, 100_000], &|size| our_test(size, 3))?;
    let lines = [("Terraform", peer(PROGRAMS[0])?), ("OpenTofu", peer(PROGRAMS[1])?), ("planproof", ours)];
    plot::draw(&crate_folder().join("../docs/performance.svg"), &lines)
}
