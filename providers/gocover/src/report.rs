//! What was reached and what was not, for a person or for `go tool cover`.

use std::cmp::Reverse;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Block, Blocks, Code};

/// Blocks that follow each other in one function, of which none was reached.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gap {
    /// From the module's folder.
    pub file: String,
    /// The function's name.
    pub function: String,
    /// The first and the last.
    pub lines: (u32, u32),
    /// How many it has.
    pub statements: u32,
}

impl fmt::Display for Gap {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, function, lines: (first, last), statements } = self;
        let plural = if *statements == 1 { "" } else { "s" };
        write!(out, "{}:{first}-{last}, {statements} statement{plural} of {function}", file.escape_debug())
    }
}

impl Code {
    /// How many statements `blocks` hold.
    pub fn statements(&self, blocks: &Blocks) -> u32 {
        self.listed(blocks).map(|(_, block)| block.statements).sum()
    }

    /// The parts of `among` that were not reached, the largest first.
    pub fn gaps(&self, among: &Blocks, reached: &Blocks) -> Vec<Gap> {
        let mut blocks: Vec<_> = self.listed(among).map(|(index, block)| (block, reached.contains(index))).collect();
        blocks.sort_by_key(|(block, _)| (block.function, block.start));
        let runs = blocks.chunk_by(|a, b| (a.0.function, a.1) == (b.0.function, b.1)).filter(|run| !run[0].1);
        let gap = |run: &[(&Block, bool)]| {
            let (file, function) = self.place_of(run[0].0);
            Gap {
                file: file.path.clone(),
                function: function.name.clone(),
                lines: (run[0].0.start.0, run[run.len() - 1].0.end.0),
                statements: run.iter().map(|(block, _)| block.statements).sum(),
            }
        };
        let mut gaps: Vec<_> = runs.map(gap).filter(|gap| gap.statements > 0).collect();
        gaps.sort_by_key(|gap| Reverse(gap.statements));
        gaps
    }

    /// A profile, as `go test -coverprofile` writes it. `go tool cover` reads it from within the checkout.
    pub fn profile(&self, reached: &Blocks) -> String {
        let line = |(index, block): (u32, &Block)| {
            let (Block { start, end, statements, .. }, name) = (block, &self.place_of(block).0.profile_name);
            let count = u8::from(reached.contains(index));
            format!("{name}:{}.{},{}.{} {statements} {count}\n", start.0, start.1, end.0, end.1)
        };
        ["mode: set\n".to_owned()].into_iter().chain(self.listed(&self.all_blocks()).map(line)).collect()
    }

    fn listed(&self, blocks: &Blocks) -> impl Iterator<Item = (u32, &Block)> {
        let known = blocks.iter().filter_map(|index| Some((index, self.blocks.get(index as usize)?)));
        known.filter(|(_, block)| !block.is_operand)
    }
}
