//! This module keeps an effect's time, in `f64` so that it still runs smoothly after days.

use std::time::Instant;

use crate::params::{Loop, Moment, Mouse, wrapped};

const USUAL_FPS: f64 = 60.0;
/// One shown frame takes at most this many steps. Past that, an effect with a fixed rate runs slow.
const MOST_STEPS: f64 = 8.0;
const LOWEST_SPEED: f64 = 1.0 / 64.0;
const HIGHEST_SPEED: f64 = 64.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transport {
    TogglePause,
    Pause,
    /// Pauses, and moves by this many frames.
    Step(i64),
    /// Sets the time. A paused clock can stand outside its loop, and at its very end.
    Seek(f64),
    Speed(f64),
    Restart,
}

#[derive(Clone, Copy, Debug)]
pub struct Tick {
    pub moment: Moment,
    /// Time has moved this far since the last tick, seeks included.
    pub elapsed: f64,
    /// The tick is a new frame, and not the last one again.
    pub advances: bool,
}

#[derive(Clone, Debug)]
pub struct Clock {
    moment: Moment,
    paused: bool,
    speed: f64,
    looping: Option<Loop>,
    /// The clock last ran at this instant. It is `None` if the time since then does not count.
    last_tick: Option<Instant>,
    /// A host last gave this time.
    host_time: Option<f64>,
    ticked_time: f64,
    ticked_mouse: Mouse,
    /// A frame is this long when stepping.
    step: f64,
    steps_due: u64,
    /// A fixed rate has not turned this much time into frames yet.
    owed: f64,
}

impl Default for Clock {
    fn default() -> Self {
        let moment = Moment { delta_time: 1.0 / USUAL_FPS, ..Moment::default() };
        Self {
            moment,
            paused: false,
            speed: 1.0,
            looping: None,
            last_tick: None,
            host_time: None,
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

    /// Returns the time that a frame at `now` would have. [`Self::time`] stands still while a heavy frame is drawn.
    pub fn time_at(&self, now: Instant) -> f64 {
        let since_tick = self.last_tick.map(|last| now.saturating_duration_since(last)).unwrap_or_default();
        wrapped(self.looping, self.moment.time + since_tick.as_secs_f64() * self.speed)
    }

    /// Returns how far a step of one frame goes.
    pub fn frame_seconds(&self) -> f64 {
        self.step
    }

    pub fn looping(&self) -> Option<Loop> {
        self.looping
    }

    pub fn set_loop(&mut self, looping: Option<Loop>) {
        if std::mem::replace(&mut self.looping, looping) != looping {
            // The same time from a host may now mean another.
            self.host_time = None;
        }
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
            Transport::Pause => self.paused = true,
            Transport::Step(frames @ 1..) => {
                self.paused = true;
                self.steps_due += frames.unsigned_abs();
            }
            Transport::Step(frames) => {
                self.paused = true;
                let time = moment.time + frames as f64 * self.step;
                let left_loop = self.looping.filter(|it| moment.time >= it.start && time < it.start - self.step / 2.0);
                moment.time = (time + left_loop.map_or(0.0, Loop::length)).max(0.0);
                moment.frame = moment.frame.saturating_add_signed(frames);
            }
            Transport::Seek(time) => moment.time = time.clamp(0.0, 1e9),
            Transport::Speed(speed) => {
                self.speed = speed.clamp(LOWEST_SPEED, HIGHEST_SPEED);
                return;
            }
            Transport::Restart => {
                moment.time = self.looping.map_or(0.0, |looping| looping.start);
                moment.frame = 0;
                self.ticked_time = 0.0;
                self.host_time = None;
            }
        }
        self.last_tick = None;
    }

    /// Keeps the time since the last tick from counting.
    pub fn skip_ahead(&mut self) {
        self.last_tick = None;
    }

    /// Returns what to draw at `now`: one tick, or several with a fixed `fps` that the display does not keep up with.
    pub fn tick(&mut self, now: Instant, mouse: Mouse, fps: Option<f64>) -> Vec<Tick> {
        self.step = 1.0 / fps.unwrap_or(USUAL_FPS);
        let last_tick = if self.paused { None } else { self.last_tick.replace(now) };
        let mut steps = vec![self.step; std::mem::take(&mut self.steps_due) as usize];
        if let Some(last_tick) = last_tick {
            steps.extend(self.steps_in((now - last_tick).as_secs_f64() * self.speed, fps));
        }
        self.take_steps(steps, mouse)
    }

    /// Returns what to draw at a host's `time`. The same time again is the same frame, and an earlier one is a new frame.
    pub fn follow(&mut self, time: f64, mouse: Mouse, fps: Option<f64>) -> Vec<Tick> {
        self.step = 1.0 / fps.unwrap_or(USUAL_FPS);
        let time = if time.is_finite() { time } else { self.host_time.unwrap_or(0.0) };
        let steps = match self.host_time.replace(time) {
            Some(last) if time > last => self.steps_in(time - last, fps),
            Some(last) if time < last => vec![self.step],
            Some(_) => Vec::new(),
            None => {
                self.moment.time = wrapped(self.looping, time);
                Vec::new()
            }
        };
        if !steps.is_empty() {
            self.moment.time = time - steps.iter().sum::<f64>();
        }
        self.take_steps(steps, mouse)
    }

    /// Returns the lengths of the frames that are due once `seconds` have passed.
    fn steps_in(&mut self, seconds: f64, fps: Option<f64>) -> Vec<f64> {
        if fps.is_none() {
            return vec![seconds];
        }
        // A frame may come a little early, so that a display at the same rate gets one each time.
        let due = ((self.owed + seconds) / self.step + 0.25).floor().max(0.0);
        self.owed += seconds - due * self.step;
        vec![self.step; due.min(MOST_STEPS) as usize]
    }

    fn take_steps(&mut self, steps: Vec<f64>, mouse: Mouse) -> Vec<Tick> {
        if steps.is_empty() {
            return vec![self.advance(None, mouse)];
        }
        steps.into_iter().map(|step| self.advance(Some(step), mouse)).collect()
    }

    fn advance(&mut self, step: Option<f64>, mouse: Mouse) -> Tick {
        let moment = &mut self.moment;
        moment.mouse = mouse;
        if step.is_some() || moment.date == Moment::default().date {
            moment.date = local_date();
        }
        if let Some(seconds) = step {
            moment.time = wrapped(self.looping, moment.time + seconds);
            moment.delta_time = seconds;
            moment.frame += 1;
            moment.previous_mouse = std::mem::replace(&mut self.ticked_mouse, mouse);
        }
        let elapsed = moment.time - std::mem::replace(&mut self.ticked_time, moment.time);
        Tick { moment: *moment, elapsed, advances: step.is_some() }
    }
}

/// Returns the year, the month, the day and the seconds since midnight. The first call reads the time zone from disk.
pub fn local_date() -> [f64; 4] {
    let now = jiff::ZonedDateTime::now();
    let seconds = now.time().duration_since(jiff::civil::Time::midnight()).as_secs_f64();
    [now.year().into(), now.month().into(), now.day().into(), seconds]
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// Returns the time and the number of each new frame.
    fn new_frames(ticks: Vec<Tick>) -> Vec<(f64, u64)> {
        ticks.iter().filter(|tick| tick.advances).map(|tick| (tick.moment.time, tick.moment.frame)).collect()
    }

    #[test]
    fn a_host_moves_time_forwards_and_backwards_and_pauses_by_repeating_it() {
        let mut clock = Clock::default();
        let mut follow = |time| clock.follow(time, Mouse::default(), None);
        assert_eq!(follow(5.0)[0].moment.time, 5.0);
        assert_eq!(new_frames(follow(5.5)), [(5.5, 1)]);
        assert_eq!(new_frames(follow(5.5)), []);
        assert_eq!(follow(f64::NAN)[0].moment.time, 5.5);
        let back = follow(1.0)[0];
        assert!(back.advances && back.moment.delta_time > 0.0 && (back.elapsed + 4.5).abs() < 1e-9);
    }

    #[test]
    fn a_fixed_rate_takes_whole_steps_that_end_at_the_hosts_time() {
        let mut clock = Clock::default();
        let mut follow = |time| new_frames(clock.follow(time, Mouse::default(), Some(4.0)));
        assert_eq!(follow(0.0), []);
        assert_eq!(follow(0.125), []);
        assert_eq!(follow(0.5), [(0.25, 1), (0.5, 2)]);
        assert_eq!(follow(100.0).len(), MOST_STEPS as usize);
    }

    #[test]
    fn a_paused_clock_moves_only_by_steps() {
        let mut clock = Clock::default();
        let start = Instant::now();
        clock.tick(start, Mouse::default(), Some(4.0));
        clock.apply(Transport::Step(2));
        let later = start + Duration::from_secs(9);
        assert_eq!(new_frames(clock.tick(later, Mouse::default(), Some(4.0))), [(0.25, 1), (0.5, 2)]);
        assert_eq!(new_frames(clock.tick(later + Duration::from_secs(1), Mouse::default(), Some(4.0))), []);
    }
}
