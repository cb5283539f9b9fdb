//! One rate limit for all of a provider's requests.

use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, sleep_until};

/// The runtime's timer cannot wait less than this, so requests may run this far ahead of their turns.
const SLACK: Duration = Duration::from_millis(2);

pub struct Limiter {
    gap: Duration,
    next_turn: Mutex<Instant>,
}

impl Limiter {
    pub fn per_second(requests: u32) -> Self {
        Self { gap: Duration::from_secs(1) / requests.max(1), next_turn: Instant::now().into() }
    }

    /// Waits for the next turn to send.
    pub async fn turn(&self) {
        let mut next_turn = self.next_turn.lock().await;
        let wait = next_turn.saturating_duration_since(Instant::now());
        if wait > SLACK {
            sleep(wait).await;
        }
        *next_turn = (*next_turn).max(Instant::now() - SLACK) + self.gap;
    }

    /// Gives nobody a turn for this long.
    pub async fn pause(&self, length: Duration) {
        let end = Instant::now() + length;
        let _turns = self.next_turn.lock().await;
        sleep_until(end).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn turns_are_spaced_and_a_pause_holds_everyone_up() {
        let (limiter, start) = (Limiter::per_second(10), Instant::now());
        for _ in 0..11 {
            limiter.turn().await;
        }
        assert_eq!(start.elapsed().as_secs(), 1);
        let turn = async {
            limiter.turn().await;
            start.elapsed().as_secs()
        };
        assert_eq!(tokio::join!(biased; limiter.pause(Duration::from_secs(5)), turn).1, 6);
    }
}
