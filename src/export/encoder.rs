//! Encoding on other threads, while later frames are drawn. Workers prepare frames side by side, and one writer takes
//! them in order. Every queue is short, so memory does not grow with the job.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{self, SyncSender, TrySendError};
use std::thread::JoinHandle;

use anyhow::{Result, anyhow};

use super::animation::{self, Animation};
use super::frame::Frame;
use super::movie::Movie;
use super::output::{Format, Output};
use super::picture;
use crate::files::staged;

/// For the frames that wait for a worker or are with one.
const QUEUED_BYTES: usize = 1 << 30;
/// Frames that may wait for ffmpeg.
const MOVIE_QUEUE: usize = 8;

/// What the frames have in common.
#[derive(Clone, Copy, Debug)]
pub struct Stream {
    pub size: [u32; 2],
    pub fps: f64,
    /// Whether a video is tagged with sRGB's transfer curve, rather than BT.709's.
    pub is_srgb: bool,
    /// Whether frames come in real time, perhaps with gaps.
    pub is_live: bool,
}

/// Dropping one leaves no file.
pub(super) trait Writer: Send + Sized + 'static {
    type Item: Send + 'static;

    fn append(&mut self, item: Self::Item) -> Result<()>;

    fn finish(self) -> Result<()>;

    /// In place of `finish`, after an error.
    fn abandon(self, error: anyhow::Error) -> Result<()> {
        Err(error)
    }
}

/// Pictures are files of their own, which the workers write.
struct Pictures;

impl Writer for Pictures {
    type Item = ();

    fn append(&mut self, (): ()) -> Result<()> {
        Ok(())
    }

    fn finish(self) -> Result<()> {
        Ok(())
    }
}

type Finish = Box<dyn FnOnce() -> Result<()> + Send>;

/// Dropping it waits for the pictures that are being written, and removes an unfinished animation.
pub struct Encoder {
    /// They take frames in turn.
    workers: Vec<SyncSender<Frame>>,
    turn: usize,
    threads: Vec<JoinHandle<()>>,
    writer: Option<JoinHandle<Finish>>,
}

impl Encoder {
    /// `frames` is how many there will be, at most.
    pub fn start(output: &Output, stream: Stream, frames: u64, cancelled: &Arc<AtomicBool>) -> Result<Self> {
        staged::remove_abandoned(&output.path);
        let fitting = QUEUED_BYTES / output.layout(stream.size).bytes(stream.size);
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let (workers, alpha) = (cores.min(fitting / 3).min(frames as usize).max(1), output.alpha);
        Ok(match output.format {
            Format::Png | Format::Exr => {
                let output = output.clone();
                Self::with(Pictures, [workers, 1], move |frame| {
                    Ok(picture::save(&frame, &output.path_of(frame.number), alpha)?)
                })
            }
            Format::Gif => {
                let writer = Animation::create(&output.path, stream.size)?;
                Self::with(writer, [workers, 1], move |frame| Ok(animation::reduce(frame, stream.fps, alpha)))
            }
            Format::Mp4 | Format::WebM | Format::ProRes => {
                Self::with(Movie::create(output, stream, cancelled)?, [1, MOVIE_QUEUE.min(fitting).max(1)], Ok)
            }
        })
    }

    fn with<W: Writer>(
        mut writer: W,
        [workers, queue]: [usize; 2],
        prepare: impl Fn(Frame) -> Result<W::Item> + Send + Sync + 'static,
    ) -> Self {
        let prepare = Arc::new(prepare);
        let start_worker = |_| {
            let ((sender, frames), (done, prepared)) = (mpsc::sync_channel(queue), mpsc::sync_channel(1));
            let prepare = prepare.clone();
            let thread = std::thread::spawn(move || _ = frames.iter().try_for_each(|frame| done.send(prepare(frame))));
            (sender, (prepared, thread))
        };
        let (workers, (prepared, threads)): (Vec<_>, (Vec<_>, Vec<_>)) = (0..workers).map(start_worker).unzip();
        let write = move || -> Finish {
            let mut in_order = prepared.iter().cycle().map_while(|items| items.recv().ok());
            let written = in_order.try_for_each(|item| writer.append(item?));
            Box::new(move || match written {
                Ok(()) => writer.finish(),
                Err(error) => writer.abandon(error),
            })
        };
        Self { workers, turn: 0, threads, writer: Some(std::thread::spawn(write)) }
    }

    /// Whether it has stopped taking frames. [`Self::finish`] then says why.
    pub fn has_failed(&self) -> bool {
        self.writer.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Waits for room.
    pub fn push(&mut self, frame: Frame) {
        let _ = self.workers[self.turn].send(frame);
        self.turn = (self.turn + 1) % self.workers.len();
    }

    /// Hands the frame back if there is no room.
    pub fn try_push(&mut self, frame: Frame) -> Option<Frame> {
        if let Err(TrySendError::Full(frame)) = self.workers[self.turn].try_send(frame) {
            return Some(frame);
        }
        self.turn = (self.turn + 1) % self.workers.len();
        None
    }

    /// Waits for every frame, and puts the file in its place.
    pub fn finish(mut self) -> Result<()> {
        self.drain().map_or_else(|| Err(anyhow!("the encoder has crashed")), |finish| finish())
    }

    fn drain(&mut self) -> Option<Finish> {
        self.workers.clear();
        let crashed = self.threads.drain(..).filter_map(|thread| thread.join().err()).count();
        self.writer.take()?.join().ok().filter(|_| crashed == 0)
    }
}

impl Drop for Encoder {
    fn drop(&mut self) {
        self.drain();
    }
}
