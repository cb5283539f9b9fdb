//! What a provider prints: always read, so that it never blocks, and in part kept for a crash report.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::sync::watch;

use super::channel::Channel;
use super::lock;
use super::log::Log;
use crate::grpc::Status;
use crate::proto;

const KEPT_LINES: usize = 2000;
const LONGEST_LINE: u64 = 1000;
const SHOWN_LINES: usize = 60;

/// How the runtimes of Go, Python and Rust begin their last words.
const TRACE_STARTS: [&str; 6] =
    ["panic: ", "fatal error: ", "SIGSEGV: ", "Traceback (most", "thread '", "memory allocation of "];
/// How lines of a provider's log are told. They may hold secrets, and are never kept.
const LOG_MARKS: [&str; 7] = ["{\"@", "[trace", "[debug", "[info", "[warn", "[error", "\"@level\""];

#[derive(Clone)]
pub(super) struct Output {
    lines: Arc<Mutex<VecDeque<String>>>,
    open: watch::Receiver<()>,
}

impl Output {
    /// Reads `stream` to its end, in a task of the current runtime. All of it also goes to `log`.
    pub(super) fn collect(stream: impl AsyncRead + Send + Unpin + 'static, mut log: Log) -> Self {
        let (closes, open) = watch::channel(());
        let output = Self { lines: Arc::default(), open };
        let kept = output.clone();
        tokio::spawn(async move {
            let mut reader = BufReader::new(stream);
            let (mut piece, mut starts_line) = (Vec::new(), true);
            while let Ok(1..) = (&mut reader).take(LONGEST_LINE).read_until(b'\n', &mut piece).await {
                log.write(&piece);
                if starts_line {
                    kept.push(String::from_utf8_lossy(&piece).trim_end());
                }
                starts_line = piece.ends_with(b"\n");
                piece.clear();
            }
            drop(closes);
        });
        output
    }

    fn push(&self, line: &str) {
        if is_log(line) {
            return;
        }
        let mut lines = lock(&self.lines);
        if lines.len() == KEPT_LINES {
            lines.pop_front();
        }
        lines.push_back(printable(line));
    }

    /// Returns when nobody can write any more.
    pub(super) async fn closed(&self) {
        _ = self.open.clone().changed().await;
    }

    /// The last stack trace, or failing that the last lines.
    pub(super) fn last_words(&self) -> String {
        let mut lines = lock(&self.lines);
        let lines = lines.make_contiguous();
        let trace = lines.iter().rposition(|line| starts_trace(line));
        shown(&lines[trace.unwrap_or(lines.len().saturating_sub(SHOWN_LINES))..])
    }

    /// From Go's dump of every goroutine, the one that handles `call`.
    pub(super) fn goroutine_of(&self, call: &str) -> Option<String> {
        let handler = format!("_Provider_{call}_Handler");
        let mut lines = lock(&self.lines);
        let mut goroutines = lines.make_contiguous().split(String::is_empty);
        goroutines.find(|stack| stack.iter().any(|line| line.contains(&handler))).map(shown)
    }
}

/// Once a Go provider serves, what its own code prints comes through a call instead.
pub(super) async fn drain_prints(channel: Channel, mut log: Log) -> Result<(), Status> {
    #[derive(prost::Message)]
    struct Print {
        #[prost(bytes, tag = 2)]
        text: Vec<u8>,
    }

    let mut prints = channel.call("/plugin.GRPCStdio/StreamStdio", &[proto::Empty {}]).await?;
    while let Some(Print { text }) = prints.next().await? {
        log.write(&text);
    }
    Ok(())
}

fn starts_trace(line: &str) -> bool {
    TRACE_STARTS.iter().any(|start| line.starts_with(start))
}

fn is_log(line: &str) -> bool {
    if line.starts_with(LOG_MARKS[0]) {
        return true;
    }
    let start = line[..line.floor_char_boundary(60)].to_ascii_lowercase();
    !starts_trace(line) && LOG_MARKS.iter().any(|mark| start.contains(mark))
}

fn shown(lines: &[String]) -> String {
    lines[..lines.len().min(SHOWN_LINES)].join("\n").trim().to_owned()
}

/// `text` without what a terminal would obey.
pub(super) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\t', "\u{fffd}")
}
