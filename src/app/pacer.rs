//! When the next frame is due, and how long frames take.

use std::time::{Duration, Instant};

/// How often the frame time on show changes: any faster and it cannot be read.
const AVERAGE_OVER: Duration = Duration::from_millis(500);
/// A software driver shares the processor with its own compiler, so it draws less while the user waits for that.
const INTERVAL_WHILE_COMPILING: Duration = Duration::from_millis(25);

pub struct Pacer {
    /// The least time between frames. Zero leaves the pace to the display.
    interval: Duration,
    started: Instant,
    cost: Duration,
    /// Since when frames have been counted, and how many.
    tally: Option<(Instant, u32)>,
    frame_time: Option<Duration>,
}

impl Pacer {
    pub fn new(frames_a_second: Option<f64>) -> Self {
        let interval = frames_a_second.map_or(Duration::ZERO, |rate| Duration::from_secs_f64(1.0 / rate));
        Self { interval, started: Instant::now(), cost: Duration::ZERO, tally: None, frame_time: None }
    }

    /// The mean time between recent frames of a running clock.
    pub fn frame_time(&self) -> Option<Duration> {
        self.frame_time
    }

    pub fn earliest(&self, leave_room: bool) -> Instant {
        self.started
            + if leave_room { self.interval.max(INTERVAL_WHILE_COMPILING).max(self.cost * 2) } else { self.interval }
    }

    pub fn frame_drawn(&mut self, started: Instant, running: bool) {
        // Keeps the beat when a timer fires a little late.
        let due = self.started + self.interval;
        self.started = if (due..due + self.interval / 4).contains(&started) { due } else { started };
        self.cost = started.elapsed();
        self.tally = running.then(|| match self.tally {
            Some((since, frames)) if started - since < AVERAGE_OVER => (since, frames + 1),
            Some((since, frames)) => {
                self.frame_time = Some((started - since) / frames);
                (started, 1)
            }
            None => (started, 1),
        });
    }
}
