//! planproof's side. Each piece of work runs in a process of its own, so that its memory is its own.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use planproof::{Harness, Import, Step};
use planproof_benches::{Shape, api_calls, factory, lifecycle};
use planproof_fixtures::{Result, peers};
use planproof_fuzz::Fuzz;
use planproof_plugin::Plugin;

use crate::measure::Samples;
use crate::peers::{TIME_ID, time_offset};

pub const FLAG: &str = "--perform";

const FUZZING: Duration = Duration::from_secs(3);

/// The figures that `program`, a build of this one, prints for some work.
pub fn samples_from(mut program: Command, work: &[&str]) -> Result<Samples> {
    let mut samples = Samples::default();
    let printed = samples.run(program.arg(FLAG).args(work))?;
    samples.seconds = printed.lines().map(str::parse).collect::<Result<_, _>>()?;
    Ok(samples)
}

pub fn this_program() -> Result<Command> {
    Ok(Command::new(std::env::current_exe()?))
}

pub fn samples(work: &[&str]) -> Result<Samples> {
    samples_from(this_program()?, work)
}

/// Prints one figure a line.
pub fn perform(work: &[String]) -> Result<()> {
    match work.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["lifecycle"] => time(9, 200, lifecycle),
        ["shape", name, size, count] => {
            let (shape, size) = (Shape::named(name).ok_or("no such shape")?, size.parse()?);
            time(count.parse()?, 1, || shape.run(size));
        }
        ["time", "fresh"] => {
            let binary = peers::plugin("time")?;
            time(9, 3, || time_lifecycle(Harness::new().provider("time", Plugin::at(&binary))));
        }
        ["time", "kept"] => {
            let plugin = Plugin::at(peers::plugin("time")?);
            let lifecycle = || time_lifecycle(Harness::new().provider("time", plugin.clone()).fresh_providers(false));
            lifecycle();
            time(9, 20, lifecycle);
        }
        ["aws", mode, folder] => aws_plan(Path::new(folder), mode == "kept")?,
        ["calls", "harness"] => seconds_a_call(|| {
            (0..1500).for_each(|_| lifecycle());
            Ok(())
        })?,
        ["calls", jobs] => {
            let jobs = jobs.parse()?;
            seconds_a_call(|| {
                Ok(unbounded(Fuzz::new(factory())).resource("bench_widget").jobs(jobs).try_run().map(drop)?)
            })?;
        }
        ["share"] => {
            unbounded(Fuzz::new(Plugin::at(peers::plugin("time")?))).resource("time_static").try_run()?;
            let cpu = |who| getrusage(who).map(|it| it.user_time() + it.system_time());
            for who in [UsageWho::RUSAGE_SELF, UsageWho::RUSAGE_CHILDREN] {
                println!("{}", cpu(who)?.num_microseconds() as f64 / 1e6);
            }
        }
        _ => return Err(format!("no such work: {work:?}").into()),
    }
    Ok(())
}

/// Prints `count` samples, each the mean of a batch.
fn time(count: usize, batch: u32, mut work: impl FnMut()) {
    for _ in 0..count {
        let start = Instant::now();
        (0..batch).for_each(|_| work());
        println!("{}", (start.elapsed() / batch).as_secs_f64());
    }
}

fn unbounded(fuzz: Fuzz) -> Fuzz {
    fuzz.cases(usize::MAX).time(FUZZING)
}

fn seconds_a_call(work: impl Fn() -> Result<()>) -> Result<()> {
    for _ in 0..3 {
        let (start, calls) = (Instant::now(), api_calls());
        work()?;
        println!("{}", start.elapsed().as_secs_f64() / (api_calls() - calls) as f64);
    }
    Ok(())
}

fn time_lifecycle(mut tf: Harness) {
    tf.apply(time_offset(1));
    tf.apply(time_offset(2));
    tf.verify_import(Import::of("time_offset.a").id(TIME_ID));
    tf.destroy();
}

/// Plans against the state that a peer's apply left in `folder`. The environment leads to moto.
fn aws_plan(folder: &Path, is_kept: bool) -> Result<()> {
    let binary = peers::plugin("aws")?;
    let state = planproof::State::load(folder.join("terraform.tfstate"))?;
    let plan = |tf: Harness| {
        tf.starting_state(state.clone()).plan(Step::folder(folder)).expect_empty();
    };
    if is_kept {
        let plugin = Plugin::at(&binary);
        let plan = || plan(Harness::new().provider("aws", plugin.clone()).fresh_providers(false));
        plan();
        time(5, 1, plan);
    } else {
        time(5, 1, || plan(Harness::new().provider("aws", Plugin::at(&binary))));
    }
    Ok(())
}
