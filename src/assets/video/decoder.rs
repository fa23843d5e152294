//! This module plays a clip in a loop. A thread keeps a few frames ahead of the one that was last asked for.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::clip::Clip;
use super::frame_source::FrameBytes;
use crate::assets::ffmpeg::STALL_TIMEOUT;
use crate::stack::catch_panic;

const FRAMES_AHEAD: u64 = 5;
/// A longer jump forwards is quicker by seeking than by decoding.
const SEEK_SECONDS: f64 = 2.0;

#[derive(Clone)]
struct DecodedFrame {
    /// The number keeps counting through the loops.
    number: u64,
    bytes: FrameBytes,
    damage: Option<String>,
}

#[derive(Default)]
struct FrameQueue {
    wanted: u64,
    ready: VecDeque<DecodedFrame>,
    failure: Option<String>,
    closed: bool,
}

impl FrameQueue {
    fn lacks(&self, wanted: u64) -> bool {
        self.failure.is_none() && self.ready.iter().all(|frame| frame.number != wanted)
    }

    fn latest_up_to(&self, wanted: u64) -> Result<Option<DecodedFrame>, String> {
        match &self.failure {
            Some(reason) => Err(reason.clone()),
            None => Ok(self.ready.iter().rfind(|frame| frame.number <= wanted).cloned()),
        }
    }
}

#[derive(Default)]
struct SharedQueue {
    queue: Mutex<FrameQueue>,
    changed: Condvar,
}

pub struct VideoDecoder {
    pub clip: Clip,
    shared: Arc<SharedQueue>,
}

impl VideoDecoder {
    /// Waits for the first frame, so that a file which cannot be decoded fails here.
    pub fn open(clip: Clip, on_frame: impl Fn() + Send + 'static) -> Result<Self, String> {
        let decoder = Self { clip: clip.clone(), shared: Arc::default() };
        let shared = decoder.shared.clone();
        std::thread::spawn(move || keep_decoding(&clip, &shared, on_frame));
        decoder.wait_for(0)?;
        Ok(decoder)
    }

    /// Returns the latest frame up to `time` that is ready. Like a player, it shows what it can of a damaged file.
    pub fn nearest_frame(&self, time: f64) -> Result<Option<FrameBytes>, String> {
        let number = self.frame_number(time);
        Ok(self.ask_for(number).latest_up_to(number)?.map(|frame| frame.bytes))
    }

    /// Waits for the frame at `time`. It fails if that frame is missing or damaged, which an export must not hide.
    pub fn exact_frame(&self, time: f64) -> Result<Option<FrameBytes>, String> {
        let number = self.frame_number(time);
        self.clip.check_has(number % self.clip.frames)?;
        match self.wait_for(number)? {
            Some(DecodedFrame { damage: Some(damage), .. }) => {
                Err(format!("{damage}; give a whole file, or a copy that ffmpeg has encoded anew"))
            }
            frame => Ok(frame.map(|frame| frame.bytes)),
        }
    }

    fn frame_number(&self, time: f64) -> u64 {
        (time * self.clip.fps + 1e-6) as u64
    }

    fn ask_for(&self, number: u64) -> MutexGuard<'_, FrameQueue> {
        let mut queue = self.shared.queue.lock();
        queue.wanted = number;
        self.shared.changed.notify_all();
        queue
    }

    fn wait_for(&self, number: u64) -> Result<Option<DecodedFrame>, String> {
        let mut queue = self.ask_for(number);
        if self.shared.changed.wait_while_for(&mut queue, |queue| queue.lacks(number), STALL_TIMEOUT).timed_out() {
            return Err("ffmpeg has stalled".into());
        }
        queue.latest_up_to(number)
    }
}

impl Drop for VideoDecoder {
    fn drop(&mut self) {
        self.shared.queue.lock().closed = true;
        self.shared.changed.notify_all();
    }
}

fn keep_decoding(clip: &Clip, shared: &SharedQueue, on_frame: impl Fn()) {
    let mut source = clip.frame_source();
    let mut next = 0;
    let mut queue = shared.queue.lock();
    while !queue.closed {
        let wanted = queue.wanted;
        let oldest = queue.ready.front().map_or(next, |frame| frame.number);
        if wanted < oldest || wanted.saturating_sub(next) as f64 > SEEK_SECONDS * clip.fps {
            next = wanted;
            queue.ready.clear();
        }
        while queue.ready.get(1).is_some_and(|frame| frame.number <= wanted) {
            queue.ready.pop_front();
        }
        if next > wanted.saturating_add(FRAMES_AHEAD) || queue.failure.is_some() {
            shared.changed.wait(&mut queue);
            continue;
        }
        let decode = || catch_panic(|| source.frame(next % clip.frames)).flatten();
        match MutexGuard::unlocked(&mut queue, decode) {
            Ok(bytes) => queue.ready.push_back(DecodedFrame { number: next, bytes, damage: source.damage() }),
            Err(reason) => queue.failure = Some(reason),
        }
        shared.changed.notify_all();
        if next <= queue.wanted || queue.failure.is_some() {
            on_frame();
        }
        next = next.saturating_add(1);
    }
}
