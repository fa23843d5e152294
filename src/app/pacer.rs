//! This module decides when the next frame is due, and measures how often the picture changes.

use std::time::{Duration, Instant};

/// The frame time on show changes this often, since nobody could read it if it changed any faster.
const AVERAGE_OVER: Duration = Duration::from_millis(500);
/// A software driver shares the processor with its own compiler, so it draws less while the user waits for that.
const INTERVAL_WHILE_COMPILING: Duration = Duration::from_millis(25);
/// A software driver also draws the interface, which at the display's rate would leave a heavy picture no time.
const INTERVAL_WHILE_DRAWING: Duration = Duration::from_millis(40);

pub struct Pacer {
    /// Frames are at least this far apart. Zero leaves the pace to the display.
    interval: Duration,
    last_start: Instant,
    last_cost: Duration,
    count: Option<FrameCount>,
    frame_time: Option<Duration>,
}

struct FrameCount {
    since: Instant,
    /// This picture was the first to be counted, and `latest` the last.
    first: u64,
    latest: u64,
}

impl Pacer {
    pub fn new(frames_a_second: Option<f64>) -> Self {
        let interval = frames_a_second.map_or(Duration::ZERO, |rate| Duration::from_secs_f64(1.0 / rate));
        Self { interval, last_start: Instant::now(), last_cost: Duration::ZERO, count: None, frame_time: None }
    }

    /// Returns the mean time between the pictures that were counted lately.
    pub fn frame_time(&self) -> Option<Duration> {
        self.frame_time
    }

    pub fn earliest(&self) -> Instant {
        self.last_start + self.interval
    }

    /// Returns a time for the next frame that leaves at least half of the processor to the compiler.
    pub fn earliest_while_compiling(&self) -> Instant {
        self.last_start + self.interval.max(INTERVAL_WHILE_COMPILING).max(self.last_cost * 2)
    }

    /// Returns a time for the next frame that leaves some of the processor to the picture under way.
    pub fn earliest_while_drawing(&self) -> Instant {
        self.last_start + self.interval.max(INTERVAL_WHILE_DRAWING)
    }

    /// Returns a time for the next frame where no display sets the pace.
    pub fn earliest_at(&self, frames_a_second: f64) -> Instant {
        self.last_start + self.interval.max(Duration::from_secs_f64(1.0 / frames_a_second))
    }

    pub fn frame_drawn(&mut self, started: Instant) {
        // A timer that fires a little late does not delay the frames after this one.
        let due = self.earliest();
        self.last_start = if (due..due + self.interval / 4).contains(&started) { due } else { started };
        self.last_cost = started.elapsed();
    }

    /// Notes that the picture with this number shows. Only the pictures of a running clock should be counted.
    pub fn count_picture(&mut self, number: u64, now: Instant) {
        if let Some(count) = self.count.as_mut().filter(|count| count.latest <= number) {
            if std::mem::replace(&mut count.latest, number) == number || now - count.since < AVERAGE_OVER {
                return;
            }
            self.frame_time = Some((now - count.since).div_f64((number - count.first) as f64));
        }
        self.count = Some(FrameCount { since: now, first: number, latest: number });
    }

    pub fn stop_counting(&mut self) {
        self.count = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FRAME: Duration = Duration::from_millis(100);

    #[test]
    fn a_slightly_late_frame_keeps_the_pace_and_a_very_late_one_resets_it() {
        let mut pacer = Pacer::new(Some(10.0));
        let due = pacer.earliest();
        pacer.frame_drawn(due + FRAME / 10);
        assert_eq!(pacer.earliest(), due + FRAME);
        pacer.frame_drawn(due + 5 * FRAME);
        assert_eq!(pacer.earliest(), due + 6 * FRAME);
    }

    #[test]
    fn neither_a_pause_nor_the_same_picture_again_counts_towards_the_frame_time() {
        let mut pacer = Pacer::new(None);
        let start = Instant::now();
        pacer.count_picture(0, start);
        pacer.stop_counting();
        for frame in 50..=55 {
            pacer.count_picture(frame.into(), start + frame * FRAME);
            pacer.count_picture(frame.into(), start + frame * FRAME + FRAME / 2);
        }
        assert_eq!(pacer.frame_time(), Some(FRAME));
    }
}
