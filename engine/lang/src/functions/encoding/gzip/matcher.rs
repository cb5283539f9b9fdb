//! Finds repeats with hash chains and lazy matching.

const WINDOW: usize = 1 << 15;
const HASH_BITS: u32 = 17;
const SHORTEST: usize = 4;
const LONGEST: usize = 258;
/// A match this long is taken without looking for a better one at the next byte.
const LAZY: usize = 16;
/// A match this long ends the search.
const NICE: usize = 128;
const CHAIN: usize = 128;
/// Farther back than this, the shortest match costs more than its literals.
const NEAR: usize = 4096;
const TOKENS_PER_BLOCK: usize = 1 << 14;

#[derive(Clone, Copy)]
pub(super) enum Token {
    Literal(u8),
    Match { length: usize, distance: usize },
}

impl Token {
    fn length(self) -> usize {
        match self {
            Token::Literal(_) => 1,
            Token::Match { length, .. } => length,
        }
    }
}

/// Earlier positions by the hash of their next four bytes, each stored plus one.
struct Chains<'a> {
    input: &'a [u8],
    heads: Vec<u32>,
    previous: Vec<u32>,
}

impl Chains<'_> {
    /// Records a position, and gives the latest earlier one with its hash.
    fn insert(&mut self, position: usize) -> Option<usize> {
        let word = u32::from_be_bytes(*self.input[position..].first_chunk()?);
        let head = &mut self.heads[(word.wrapping_mul(0x1e35_a7bd) >> (32 - HASH_BITS)) as usize];
        let latest = std::mem::replace(head, position as u32 + 1);
        self.previous[position % WINDOW] = latest;
        (latest as usize).checked_sub(1)
    }

    fn longest(&self, position: usize, latest: usize, oldest: usize) -> Option<Token> {
        let wanted = &self.input[position..self.input.len().min(position + LONGEST)];
        let earlier = |&at: &usize| (self.previous[at % WINDOW] as usize).checked_sub(1);
        let mut best: Option<Token> = None;
        for candidate in std::iter::successors(Some(latest), earlier).take(CHAIN) {
            if candidate < oldest {
                break;
            }
            let pairs = wanted.iter().zip(&self.input[candidate..]);
            let length = pairs.take_while(|(a, b)| a == b).count();
            let distance = position - candidate;
            let improves = length > best.map_or(SHORTEST - 1, Token::length);
            if improves && (length > SHORTEST || distance <= NEAR) {
                best = Some(Token::Match { length, distance });
                if length >= NICE.min(wanted.len()) {
                    break;
                }
            }
            if distance == WINDOW {
                break;
            }
        }
        best
    }
}

/// Calls `emit` with each block's tokens, and with its plain bytes if a streaming compressor
/// would still hold them.
pub(super) fn for_each_block(input: &[u8], mut emit: impl FnMut(&[Token], Option<&[u8]>)) {
    let mut chains = Chains { input, heads: vec![0; 1 << HASH_BITS], previous: vec![0; WINDOW] };
    let mut tokens = Vec::new();
    let (mut block_start, mut block_end) = (0, 0);
    // Where the compressor's buffer of two windows begins.
    let mut buffer_start = 0;
    // The best token for the previous position, held back in case this one has a longer match.
    let mut held: Option<Token> = None;
    let mut position = 0;
    while position < input.len() || held.is_some() {
        let buffer_end = buffer_start + 2 * WINDOW;
        if input.len() > buffer_end && position + SHORTEST + LONGEST > buffer_end {
            buffer_start += WINDOW;
        }
        let held_length = held.map_or(0, Token::length);
        let found = chains
            .insert(position)
            .filter(|_| held_length < LAZY && input.len() - position > held_length)
            .and_then(|latest| {
                let oldest = position.saturating_sub(WINDOW).max(buffer_start);
                chains.longest(position, latest, oldest)
            });
        let token = if held_length >= SHORTEST && found.map_or(0, Token::length) <= held_length {
            let end = position + held_length - 1;
            for covered in position + 1..end {
                chains.insert(covered);
            }
            position = end;
            held.take()
        } else {
            let literal = held.map(|_| Token::Literal(input[position - 1]));
            held = found.or(input.get(position).copied().map(Token::Literal));
            position += 1;
            literal
        };
        let Some(token) = token else { continue };
        tokens.push(token);
        block_end += token.length();
        if tokens.len() == TOKENS_PER_BLOCK || block_end == input.len() {
            emit(&tokens, (block_start >= buffer_start).then(|| &input[block_start..block_end]));
            tokens.clear();
            block_start = block_end;
        }
    }
}
