//! Runs a program to its end without holding up the walk, and without needing a runtime.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use tokio::sync::mpsc::{Sender, channel};

/// How much of the end of the output is kept for an error, as in Terraform. A longer line is told in pieces.
const TAIL_BYTES: usize = 8 << 10;
/// How soon an interrupt is noticed.
const PULSE: Duration = Duration::from_millis(20);

pub(super) type Interrupt = Arc<dyn Fn() -> bool + Send + Sync>;

enum News {
    Line(Vec<u8>),
    End(io::Result<ExitStatus>),
}

/// Gives how it ended, and the end of what it printed. It is killed on an interrupt, or if the future is dropped.
pub(super) async fn run(
    mut command: Command,
    is_interrupted: Option<Interrupt>,
    hear: impl Fn(&str),
) -> io::Result<(ExitStatus, String)> {
    let (output, input) = io::pipe()?;
    let child = command.stdin(Stdio::null()).stdout(input.try_clone()?).stderr(input).spawn()?;
    // The command holds the pipe open.
    drop(command);
    let ((sender, mut news), (reading, read)) = (channel(16), mpsc::channel::<()>());
    let lines = sender.clone();
    thread::Builder::new().spawn(move || {
        pass_lines(BufReader::new(output), &lines);
        drop(reading);
    })?;
    thread::Builder::new().spawn(move || {
        let must_stop = || sender.is_closed() || is_interrupted.as_ref().is_some_and(|it| it());
        _ = sender.blocking_send(News::End(supervise(child, &read, must_stop)));
    })?;

    let mut tail = VecDeque::new();
    loop {
        match news.recv().await.ok_or(io::ErrorKind::BrokenPipe)? {
            News::Line(line) => {
                hear(&String::from_utf8_lossy(&line));
                tail.extend(line);
                tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
            }
            News::End(status) => return Ok((status?, String::from_utf8_lossy(tail.make_contiguous()).into_owned())),
        }
    }
}

fn pass_lines(mut output: impl BufRead, lines: &Sender<News>) {
    loop {
        let mut line = Vec::new();
        let length = output.by_ref().take(TAIL_BYTES as u64).read_until(b'\n', &mut line).unwrap_or(0);
        if length == 0 || lines.blocking_send(News::Line(line)).is_err() {
            return;
        }
    }
}

/// Waits for the end of the output, which hangs `read` up, and then for the end of the program.
fn supervise(mut child: Child, read: &mpsc::Receiver<()>, must_stop: impl Fn() -> bool) -> io::Result<ExitStatus> {
    while !must_stop() {
        if read.recv_timeout(PULSE) == Err(mpsc::RecvTimeoutError::Disconnected) {
            match child.try_wait()? {
                Some(status) => return Ok(status),
                None => thread::sleep(PULSE / 20),
            }
        }
    }
    child.kill()?;
    child.wait()
}
