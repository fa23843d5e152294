//! Time, kept in `f64` so that it still runs smoothly after days.

use std::time::Instant;

use crate::params::{Moment, Mouse};

const USUAL_FPS: f64 = 60.0;
/// For one shown frame. Past this, an effect with a fixed rate runs slow.
const MOST_STEPS: f64 = 8.0;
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

#[derive(Clone, Copy, Debug)]
pub struct Tick {
    pub moment: Moment,
    /// How far time has moved since the last tick, seeks included.
    pub elapsed: f64,
    /// Whether it is a new frame.
    pub advances: bool,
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
    ticked_mouse: Mouse,
    /// The length of a frame when stepping.
    step: f64,
    steps_due: u64,
    /// Time that a fixed rate has not turned into frames yet.
    owed: f64,
}

impl Default for Clock {
    fn default() -> Self {
        let moment = Moment { delta_time: 1.0 / USUAL_FPS, date: local_date(), ..Moment::default() };
        Self {
            moment,
            paused: false,
            speed: 1.0,
            last_tick: None,
            ticked_time: 0.0,
            ticked_mouse: Mouse::default(),
            step: moment.delta_time,
            steps_due: 0,
            owed: 0.0,
        }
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
            Transport::Step(frames @ 1..) => {
                (self.paused, self.steps_due) = (true, self.steps_due + frames.unsigned_abs())
            }
            Transport::Step(frames) => {
                self.paused = true;
                (moment.time, moment.frame) =
                    ((moment.time + frames as f64 * self.step).max(0.0), moment.frame.saturating_add_signed(frames));
            }
            Transport::Seek(time) => moment.time = time.clamp(0.0, 1e9),
            Transport::Speed(speed) => return self.speed = speed.clamp(SPEEDS[0], SPEEDS[1]),
            Transport::Restart => (moment.time, moment.frame, self.ticked_time) = (0.0, 0, 0.0),
        }
        self.last_tick = None;
    }

    /// The time since the last tick does not count.
    pub fn skip_ahead(&mut self) {
        self.last_tick = None;
    }

    /// What to draw at `now`: one tick, or with a fixed `fps` that the display does not keep up with, several.
    pub fn tick(&mut self, now: Instant, mouse: Mouse, fps: Option<f64>) -> Vec<Tick> {
        self.step = 1.0 / fps.unwrap_or(USUAL_FPS);
        let passed = if self.paused { None } else { self.last_tick.replace(now) }
            .map(|last| (now - last).as_secs_f64() * self.speed);
        let mut steps = vec![self.step; std::mem::take(&mut self.steps_due) as usize];
        match passed {
            Some(passed) if fps.is_some() => {
                // A frame may come a little early, so that a display at the same rate gets one each time.
                let due = ((self.owed + passed) / self.step + 0.25).floor().max(0.0);
                self.owed += passed - due * self.step;
                steps.resize(due.min(MOST_STEPS) as usize, self.step);
            }
            passed => steps.extend(passed),
        }
        let steps = if steps.is_empty() { vec![None] } else { steps.into_iter().map(Some).collect() };
        steps.into_iter().map(|step| self.advance(step, mouse)).collect()
    }

    fn advance(&mut self, step: Option<f64>, mouse: Mouse) -> Tick {
        let moment = &mut self.moment;
        moment.mouse = mouse;
        if let Some(seconds) = step {
            (moment.time, moment.delta_time, moment.frame, moment.date) =
                (moment.time + seconds, seconds, moment.frame + 1, local_date());
            moment.previous_mouse = std::mem::replace(&mut self.ticked_mouse, mouse);
        }
        Tick {
            moment: *moment,
            elapsed: moment.time - std::mem::replace(&mut self.ticked_time, moment.time),
            advances: step.is_some(),
        }
    }
}

fn local_date() -> [f64; 4] {
    let now = jiff::ZonedDateTime::now();
    let seconds = now.time().duration_since(jiff::civil::Time::midnight()).as_secs_f64();
    [now.year().into(), now.month().into(), now.day().into(), seconds]
}
