//! The file in which a provider's processes mark the blocks that they reach.

use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use tempfile::NamedTempFile;

use crate::{Blocks, Code};

/// One byte for each block, in a file that every process given the [variable](Self::variable) maps into its memory.
///
/// So nothing is asked of a process, and what one reached is there even if it has crashed or been killed. Processes
/// that are to be told apart, such as those of two workers, each need their own.
#[derive(Debug)]
pub struct Counters {
    file: NamedTempFile,
    size: usize,
}

impl Counters {
    /// Counters for the binary that `code` came with.
    pub fn new(code: &Code) -> io::Result<Self> {
        let mut file = NamedTempFile::with_prefix("planproof-counters-")?;
        file.write_all(&vec![0; code.blocks.len()])?;
        Ok(Self { file, size: code.blocks.len() })
    }

    /// What the provider's environment must hold. Without it, the binary runs and counts for nobody.
    pub fn variable(&self) -> (&'static str, &Path) {
        ("PLANPROOF_COUNTERS", self.file.path())
    }

    /// The blocks that were reached since the last call.
    pub fn take(&self) -> io::Result<Blocks> {
        let mut marks = vec![0; self.size];
        self.file.as_file().read_exact_at(&mut marks, 0)?;
        let zeros = vec![0; self.size];
        let (mut reached, mut at) = (Vec::new(), 0);
        // Only what was seen is cleared, since a process may be marking another block just now.
        while let Some(gap) = first_mark(&marks[at..], &zeros) {
            let start = at + gap;
            at = start + marks[start..].iter().take_while(|mark| **mark != 0).count();
            self.file.as_file().write_all_at(&zeros[start..at], start as u64)?;
            reached.extend(start as u32..at as u32);
        }
        Ok(reached.into_iter().collect())
    }
}

/// Most of a large provider is not reached, and is passed over a piece at a time.
fn first_mark(marks: &[u8], zeros: &[u8]) -> Option<usize> {
    const PIECE: usize = 64;
    let start = PIECE * marks.chunks(PIECE).position(|piece| piece != &zeros[..piece.len()])?;
    Some(start + marks[start..].iter().position(|mark| *mark != 0)?)
}
