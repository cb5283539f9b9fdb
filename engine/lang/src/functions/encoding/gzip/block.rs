//! The three block types of RFC 1951.

use super::huffman::Code;
use super::matcher::Token;

const END_OF_BLOCK: usize = 256;
const LENGTH_CODE_ORDER: [usize; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];

/// A symbol of one of the alphabets, and the plain bits that follow it.
#[derive(Clone, Copy)]
struct Symbol {
    index: usize,
    extra: usize,
    extra_bits: usize,
}

impl Symbol {
    fn new(index: usize, extra: usize, extra_bits: usize) -> Symbol {
        Symbol { index, extra, extra_bits }
    }

    /// Lengths and distances are both coded like floats: `precision` bits below the leading one
    /// choose the symbol, and the rest are written out.
    fn ranged(first: usize, value: usize, precision: usize) -> Symbol {
        let extra_bits = (value.max(1).ilog2() as usize).saturating_sub(precision);
        let index = first + (extra_bits << precision) + (value >> extra_bits);
        Symbol::new(index, value & ((1 << extra_bits) - 1), extra_bits)
    }

    /// A token's literal or length, and its distance.
    fn of(token: &Token) -> (Symbol, Option<Symbol>) {
        match *token {
            Token::Literal(byte) => (Symbol::new(byte.into(), 0, 0), None),
            Token::Match { length, distance } => {
                let length = match length {
                    258 => Symbol::new(285, 0, 0),
                    _ => Symbol::ranged(257, length - 3, 2),
                };
                (length, Some(Symbol::ranged(0, distance - 1, 1)))
            }
        }
    }
}

/// How often each symbol of an alphabet is used, and the total of their plain bits.
fn tally<const N: usize>(symbols: impl Iterator<Item = Symbol>) -> ([usize; N], usize) {
    let (mut counts, mut extra_bits) = ([0; N], 0);
    for symbol in symbols {
        counts[symbol.index] += 1;
        extra_bits += symbol.extra_bits;
    }
    (counts, extra_bits)
}

/// The description of its two codes that opens a dynamic block.
struct CodeTable {
    literal_count: usize,
    distance_count: usize,
    runs: Vec<Symbol>,
    code: Code,
    code_count: usize,
    bits: usize,
}

impl CodeTable {
    fn new(literals: &Code, distances: &Code) -> CodeTable {
        let used = |code: &Code| code.lengths.iter().rposition(|&n| n > 0).map_or(0, |n| n + 1);
        let (literal_count, distance_count) = (used(literals), used(distances));
        let lengths = [&literals.lengths[..literal_count], &distances.lengths[..distance_count]].concat();
        let runs = run_lengths(&lengths);
        let (counts, extra_bits) = tally::<19>(runs.iter().copied());
        let code = Code::optimal(&counts, 7);
        let last_used = LENGTH_CODE_ORDER.iter().rposition(|&symbol| counts[symbol] > 0);
        let code_count = last_used.map_or(0, |last| last + 1).max(4);
        let bits = 14 + 3 * code_count + code.cost(&counts) + extra_bits;
        CodeTable { literal_count, distance_count, runs, code, code_count, bits }
    }
}

fn run_lengths(lengths: &[u8]) -> Vec<Symbol> {
    let mut symbols = Vec::new();
    for run in lengths.chunk_by(|a, b| a == b) {
        let mut left = run.len();
        while left > 0 {
            let (symbol, covered) = match (run[0], left) {
                (0, 11..) => (Symbol::new(18, left.min(138) - 11, 7), left.min(138)),
                (0, 3..) => (Symbol::new(17, left - 3, 3), left),
                (_, 3..) if left < run.len() => (Symbol::new(16, left.min(6) - 3, 2), left.min(6)),
                (length, _) => (Symbol::new(length.into(), 0, 0), 1),
            };
            symbols.push(symbol);
            left -= covered;
        }
    }
    symbols
}

fn fixed_codes() -> (Code, Code) {
    let literals = (0..288).map(|symbol| match symbol {
        144..256 => 9,
        256..280 => 7,
        _ => 8,
    });
    (Code::from_lengths(literals.collect()), Code::from_lengths(vec![5; 30]))
}

pub(super) struct BlockWriter {
    bytes: Vec<u8>,
    pending: usize,
    pending_bits: usize,
}

impl BlockWriter {
    pub fn after(bytes: Vec<u8>) -> BlockWriter {
        BlockWriter { bytes, pending: 0, pending_bits: 0 }
    }

    /// The stream so far, which must end with a stored block.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    pub fn write_stored(&mut self, plain: &[u8], is_last: bool) {
        self.write_bits(is_last.into(), 3);
        self.write_bits(0, (8 - self.pending_bits) % 8);
        let length = plain.len() as u16;
        self.bytes.extend(length.to_le_bytes());
        self.bytes.extend((!length).to_le_bytes());
        self.bytes.extend(plain);
    }

    /// Writes a block as whichever of the three types is smallest.
    pub fn write_smallest(&mut self, tokens: &[Token], plain: Option<&[u8]>) {
        let end = (Symbol::new(END_OF_BLOCK, 0, 0), None);
        let symbols: Vec<_> = tokens.iter().map(Symbol::of).chain([end]).collect();
        let (literal_counts, length_bits) = tally::<286>(symbols.iter().map(|pair| pair.0));
        let (mut distance_counts, distance_bits) = tally::<30>(symbols.iter().filter_map(|pair| pair.1));
        if distance_counts == [0; 30] {
            distance_counts[0] = 1;
        }
        let cost = |(literals, distances): &(Code, Code)| {
            3 + literals.cost(&literal_counts) + distances.cost(&distance_counts) + length_bits + distance_bits
        };
        let fixed = fixed_codes();
        let dynamic = (Code::optimal(&literal_counts, 15), Code::optimal(&distance_counts, 15));
        let table = CodeTable::new(&dynamic.0, &dynamic.1);
        let (fixed_bits, dynamic_bits) = (cost(&fixed), cost(&dynamic) + table.bits);

        if let Some(plain) = plain
            && plain.len() <= usize::from(u16::MAX)
            && (plain.len() + 5) * 8 < fixed_bits.min(dynamic_bits)
        {
            return self.write_stored(plain, false);
        }
        let (literals, distances) = if dynamic_bits < fixed_bits {
            self.write_bits(0b100, 3);
            self.write_table(&table);
            dynamic
        } else {
            self.write_bits(0b010, 3);
            fixed
        };
        for (literal, distance) in symbols {
            self.write_symbol(&literals, literal);
            if let Some(distance) = distance {
                self.write_symbol(&distances, distance);
            }
        }
    }

    fn write_table(&mut self, table: &CodeTable) {
        self.write_bits(table.literal_count - 257, 5);
        self.write_bits(table.distance_count - 1, 5);
        self.write_bits(table.code_count - 4, 4);
        for &symbol in &LENGTH_CODE_ORDER[..table.code_count] {
            self.write_bits(table.code.lengths[symbol].into(), 3);
        }
        for &run in &table.runs {
            self.write_symbol(&table.code, run);
        }
    }

    fn write_symbol(&mut self, code: &Code, symbol: Symbol) {
        self.write_bits(code.words[symbol.index].into(), code.lengths[symbol.index].into());
        self.write_bits(symbol.extra, symbol.extra_bits);
    }

    fn write_bits(&mut self, bits: usize, count: usize) {
        self.pending |= bits << self.pending_bits;
        self.pending_bits += count;
        while self.pending_bits >= 8 {
            self.bytes.push(self.pending as u8);
            self.pending >>= 8;
            self.pending_bits -= 8;
        }
    }
}
