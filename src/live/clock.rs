//! Time, kept in `f64` so that it still runs smoothly after days.

use std::time::Instant;

use crate::params::{Moment, Mouse};

const STEP_SECONDS: f64 = 1.0 / 60.0;
const SPEEDS: [f64; 2] = [1.0 / 64.0, 64.0];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transport {
    TogglePause,
    /// Pauses, and moves by this many frames.
    Step(i64),
    Seek(f64),
    Speed(f64),
    Restart,
}

#[derive(Clone, Debug)]
pub struct Clock {
    moment: Moment,
    paused: bool,
    speed: f64,
    /// When the clock last ran; `None` if the time since then does not count.
    last_tick: Option<Instant>,
    /// The time at the last tick.
    ticked_time: f64,
}

impl Default for Clock {
    fn default() -> Self {
        let moment = Moment { delta_time: STEP_SECONDS, date: local_date(), ..Moment::default() };
        Self { moment, paused: false, speed: 1.0, last_tick: None, ticked_time: 0.0 }
    }
}

impl Clock {
    pub fn time(&self) -> f64 {
        self.moment.time
    }

    pub fn is_paused(&self) -> bool {
        self.paused
    }

    pub fn speed(&self) -> f64 {
        self.speed
    }

    pub fn apply(&mut self, transport: Transport) {
        let moment = &mut self.moment;
        match transport {
            Transport::TogglePause => self.paused = !self.paused,
            Transport::Step(frames) => {
                self.paused = true;
                moment.time = (moment.time + frames as f64 * STEP_SECONDS).max(0.0);
                (moment.frame, moment.delta_time) = (moment.frame.saturating_add_signed(frames), STEP_SECONDS);
            }
            Transport::Seek(time) => moment.time = time.clamp(0.0, 1e9),
            Transport::Speed(speed) => return self.speed = speed.clamp(SPEEDS[0], SPEEDS[1]),
            Transport::Restart => (moment.time, moment.frame, self.ticked_time) = (0.0, 0, 0.0),
        }
        self.last_tick = None;
    }

    /// The moment to draw at `now`, and how far time has moved since the last tick, seeks included.
    pub fn tick(&mut self, now: Instant, mouse: Mouse) -> (Moment, f64) {
        let moment = &mut self.moment;
        if !self.paused
            && let Some(last) = self.last_tick.replace(now)
        {
            moment.delta_time = (now - last).as_secs_f64() * self.speed;
            moment.time += moment.delta_time;
            moment.frame += 1;
            moment.date = local_date();
        }
        if !self.paused || mouse != moment.mouse {
            moment.previous_mouse = std::mem::replace(&mut moment.mouse, mouse);
        }
        (*moment, moment.time - std::mem::replace(&mut self.ticked_time, moment.time))
    }
}

fn local_date() -> [f64; 4] {
    let now = jiff::ZonedDateTime::now();
    let seconds = now.time().duration_since(jiff::civil::Time::midnight()).as_secs_f64();
    [now.year().into(), now.month().into(), now.day().into(), seconds]
}

/// The moment `time` seconds into a run at `fps`. It depends on nothing else, not even the date.
pub fn fixed_moment(time: f64, fps: f64, mouse: Mouse) -> Moment {
    let frame = (time * fps).round() as u64;
    Moment { time, delta_time: 1.0 / fps, frame, mouse, previous_mouse: mouse, date: [2000.0, 1.0, 1.0, 0.0] }
}
