//! Seeded choices, from proptest's generator.

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use sha2::{Digest, Sha256};

pub(crate) struct Dice(TestRunner);

impl Dice {
    pub fn new(seed: &str) -> Self {
        let generator = TestRng::from_seed(RngAlgorithm::XorShift, &Sha256::digest(seed)[..16]);
        Self(TestRunner::new_with_rng(Config { failure_persistence: None, ..Config::default() }, generator))
    }

    pub fn draw<S: Strategy>(&mut self, strategy: S) -> Option<S::Value> {
        strategy.new_tree(&mut self.0).ok().map(|tree| tree.current())
    }

    /// A number under `limit`, or 0.
    pub fn below(&mut self, limit: usize) -> usize {
        self.draw(0..limit.max(1)).unwrap_or(0)
    }

    pub fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == 0
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> Option<&'a T> {
        choices.get(self.below(choices.len()))
    }

    /// Lower-case consonants, which spell no word.
    pub fn letters(&mut self, count: usize) -> String {
        (0..count).filter_map(|_| self.pick(b"bcdfghjkmnpqrstvwxz").map(|&letter| char::from(letter))).collect()
    }
}
