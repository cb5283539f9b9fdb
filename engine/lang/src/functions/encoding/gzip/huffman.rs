//! Length-limited prefix codes.

use planproof_model::sorted;

/// A canonical prefix code, as RFC 1951 derives it from the length of each symbol.
pub(super) struct Code {
    pub lengths: Vec<u8>,
    /// Bit-reversed, ready to be written from the lowest bit.
    pub words: Vec<u16>,
}

impl Code {
    pub fn from_lengths(lengths: Vec<u8>) -> Code {
        let mut words = vec![0; lengths.len()];
        let mut next = 0u32;
        for length in 1..=15 {
            next <<= 1;
            for symbol in (0..lengths.len()).filter(|&symbol| lengths[symbol] == length) {
                words[symbol] = (next as u16).reverse_bits() >> (16 - length);
                next += 1;
            }
        }
        Code { lengths, words }
    }

    /// The cheapest code with no word longer than `limit`, by package-merge.
    pub fn optimal(counts: &[usize], limit: usize) -> Code {
        let mut symbols: Vec<usize> = (0..counts.len()).filter(|&s| counts[s] > 0).collect();
        sorted::sort_by_key(&mut symbols, |&symbol| counts[symbol]);
        let mut lengths = vec![0; counts.len()];
        if let [only] = symbols[..] {
            lengths[only] = 1;
            return Code::from_lengths(lengths);
        }
        // Each item is (weight, is a leaf), so that a package wins a tie.
        let mut levels: Vec<Vec<(usize, bool)>> = Vec::new();
        for _ in 0..limit.min(symbols.len() - 1) {
            let below = levels.last().map_or(&[][..], Vec::as_slice);
            let packages = below.chunks_exact(2).map(|pair| (pair[0].0 + pair[1].0, false));
            let leaves = symbols.iter().map(|&symbol| (counts[symbol], true));
            let mut level: Vec<_> = packages.chain(leaves).collect();
            sorted::sort(&mut level);
            levels.push(level);
        }
        let mut taken = 2 * symbols.len() - 2;
        for level in levels.iter().rev() {
            let leaves = level[..taken].iter().filter(|(_, is_leaf)| *is_leaf).count();
            for &symbol in &symbols[..leaves] {
                lengths[symbol] += 1;
            }
            taken = 2 * (taken - leaves);
        }
        Code::from_lengths(lengths)
    }

    /// The bits needed to write each symbol as often as `counts` says.
    pub fn cost(&self, counts: &[usize]) -> usize {
        let pairs = counts.iter().zip(&self.lengths);
        pairs.map(|(count, &length)| count * usize::from(length)).sum()
    }
}
