//! A clip that loops and follows the clock. A thread keeps a few frames ahead of the one last asked for.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::clip::Clip;
use super::video::Frame;
use crate::stack::catch_panic;

const FRAMES_AHEAD: u64 = 5;
/// A longer jump forwards is quicker by seeking than by decoding.
const SEEK_SECONDS: f64 = 2.0;
pub(super) const STALLED: Duration = Duration::from_secs(30);

#[derive(Default)]
struct Queue {
    wanted: u64,
    ready: VecDeque<Frame>,
    failure: Option<String>,
    closed: bool,
}

pub struct VideoDecoder {
    pub clip: Clip,
    shared: Arc<(Mutex<Queue>, Condvar)>,
}

impl VideoDecoder {
    /// Waits for the first frame, so that a damaged file fails here.
    pub fn open(clip: Clip, on_frame: impl Fn() + Send + 'static) -> Result<Self, String> {
        let video_decoder = Self { clip: clip.clone(), shared: Arc::default() };
        let shared = video_decoder.shared.clone();
        std::thread::spawn(move || keep_decoding(&clip, &shared, on_frame));
        video_decoder.frame_at(0.0, true).map(|_| video_decoder)
    }

    /// The frame for `time`. Without `wait`, the nearest before it that is ready, if any.
    pub fn frame_at(&self, time: f64, wait: bool) -> Result<Option<Frame>, String> {
        let ((queue, changed), wanted) = (&*self.shared, (time * self.clip.fps + 1e-6) as u64);
        // Where a file is cut short the window holds its last picture, which an export must not do.
        if wait {
            self.clip.check_has(wanted % self.clip.frames)?;
        }
        let mut queue = queue.lock();
        queue.wanted = wanted;
        changed.notify_all();
        let is_missing = |queue: &mut Queue| {
            wait && queue.failure.is_none() && queue.ready.iter().all(|(number, _)| *number != wanted)
        };
        if changed.wait_while_for(&mut queue, is_missing, STALLED).timed_out() {
            return Err("ffmpeg has stalled".into());
        }
        queue.failure.clone().map_or(Ok(queue.ready.iter().rfind(|(number, _)| *number <= wanted).cloned()), Err)
    }
}

impl Drop for VideoDecoder {
    fn drop(&mut self) {
        self.shared.0.lock().closed = true;
        self.shared.1.notify_all();
    }
}

fn keep_decoding(clip: &Clip, (queue, changed): &(Mutex<Queue>, Condvar), on_frame: impl Fn()) {
    let mut decoder = clip.decoder();
    let mut next = 0;
    let mut queue = queue.lock();
    while !queue.closed {
        let (wanted, oldest) = (queue.wanted, queue.ready.front().map_or(next, |(number, _)| *number));
        if wanted < oldest || wanted.saturating_sub(next) as f64 > SEEK_SECONDS * clip.fps {
            (next, queue.ready) = (wanted, VecDeque::new());
        }
        while queue.ready.get(1).is_some_and(|(number, _)| *number <= wanted) {
            queue.ready.pop_front();
        }
        if next > wanted.saturating_add(FRAMES_AHEAD) || queue.failure.is_some() {
            changed.wait(&mut queue);
            continue;
        }
        let decode = || catch_panic(|| decoder.frame(next % clip.frames)).flatten();
        match parking_lot::MutexGuard::unlocked(&mut queue, decode) {
            Ok(bytes) => queue.ready.push_back((next, bytes)),
            Err(reason) => queue.failure = Some(reason),
        }
        changed.notify_all();
        if next <= queue.wanted || queue.failure.is_some() {
            on_frame();
        }
        next = next.saturating_add(1);
    }
}
