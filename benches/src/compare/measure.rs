//! Times and peak memory of child processes.

use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use planproof_fixtures::Result;
use wait4::Wait4;

/// Repeated timings of one piece of work.
#[derive(Clone, Default)]
pub struct Samples {
    pub seconds: Vec<f64>,
    /// The largest resident size of any one process.
    pub peak_bytes: u64,
    /// For each timing, the user and system time of its commands and their children.
    cpu_seconds: Vec<f64>,
}

impl Samples {
    /// `work` runs its commands through the samples that it is given.
    pub fn repeat(count: usize, mut work: impl FnMut(&mut Self) -> Result<()>) -> Result<Self> {
        let mut samples = Self::default();
        for _ in 0..count {
            samples.cpu_seconds.push(0.0);
            let start = Instant::now();
            work(&mut samples)?;
            samples.seconds.push(start.elapsed().as_secs_f64());
        }
        Ok(samples)
    }

    pub fn of(count: usize, command: &mut Command) -> Result<Self> {
        Self::repeat(count, |samples| samples.run(command).map(drop))
    }

    /// The same runs, by their CPU time.
    pub fn cpu(&self) -> Self {
        Self { seconds: self.cpu_seconds.clone(), ..self.clone() }
    }

    /// Runs a command that must succeed, and gives what it printed.
    pub fn run(&mut self, command: &mut Command) -> Result<String> {
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn()?;
        let mut printed = String::new();
        child.stdout.take().ok_or("no output")?.read_to_string(&mut printed)?;
        let ended = child.wait4()?;
        self.peak_bytes = self.peak_bytes.max(ended.rusage.maxrss);
        if let Some(total) = self.cpu_seconds.last_mut() {
            *total += (ended.rusage.utime + ended.rusage.stime).as_secs_f64();
        }
        if ended.status.success() { Ok(printed) } else { Err(format!("{command:?} failed:\n{printed}").into()) }
    }

    pub fn median(&self) -> f64 {
        let mut sorted = self.seconds.clone();
        sorted.sort_by(f64::total_cmp);
        sorted.get(sorted.len() / 2).copied().unwrap_or(f64::NAN)
    }
}

/// The median, half the range around it, and the peak memory.
impl fmt::Display for Samples {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let median = self.median();
        let (amount, unit) = if median < 1.0 { (median * 1e3, "ms") } else { (median, "s") };
        let places = if amount < 10.0 { 2 } else { usize::from(amount < 100.0) };
        write!(out, "{amount:.places$} {unit}")?;
        if self.seconds.len() > 1 {
            let extreme = |pick: fn(f64, f64) -> f64| self.seconds.iter().copied().fold(median, pick);
            write!(out, " ±{:.0}%", (extreme(f64::max) - extreme(f64::min)) / median * 50.0)?;
        }
        write!(out, ", {} MiB", self.peak_bytes >> 20)
    }
}

pub fn crate_folder() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Runs `cargo build`, and gives the path of what it leaves at `program` in the target folder.
pub fn built(arguments: &str, program: &str) -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    Samples::default().run(cargo.current_dir(crate_folder()).args(["build", "--quiet"]).args(arguments.split(' ')))?;
    Ok(target_folder()?.join(program))
}

pub fn target_folder() -> Result<PathBuf> {
    Ok(std::env::current_exe()?.ancestors().nth(3).ok_or("not in a target folder")?.to_owned())
}
