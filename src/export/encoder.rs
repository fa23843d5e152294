//! This module encodes frames on other threads, while later ones are drawn. Workers prepare frames side by side, and
//! one writer takes them in order. Every queue is short, so memory does not grow with the job.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{self, SyncSender, TrySendError};
use std::thread::JoinHandle;

use anyhow::{Result, anyhow};

use super::frame::Frame;
use super::gif::{self, GifFile};
use super::movie::Movie;
use super::output::{FileFormat, Output};
use super::picture;
use super::sheet_file::SheetFile;
use super::sink::{FrameSink, StreamInfo};
use crate::files::staged;

/// The frames that wait for a worker, or are with one, may take this much memory.
const QUEUED_BYTES: usize = 1 << 30;
/// This many frames may wait for ffmpeg.
const MOVIE_QUEUE: usize = 8;

/// Pictures are files of their own, which the workers write, so this has nothing to do.
struct SeparatePictures;

impl FrameSink for SeparatePictures {
    type Item = ();

    fn append(&mut self, (): ()) -> Result<()> {
        Ok(())
    }

    fn finish(self) -> Result<()> {
        Ok(())
    }
}

/// The writer's thread returns this, so that a file is only put in its place if the caller asks for that.
type Finish = Box<dyn FnOnce() -> Result<()> + Send>;

/// Dropping it waits for the pictures that are being written, and removes an unfinished animation.
pub struct Encoder {
    /// The workers take frames in turn.
    workers: Vec<SyncSender<Frame>>,
    next_worker: usize,
    threads: Vec<JoinHandle<()>>,
    writer: Option<JoinHandle<Finish>>,
}

impl Encoder {
    /// Starts the threads for an export of up to `frames` frames.
    pub fn start(output: &Output, stream: StreamInfo, frames: u64, cancelled: &Arc<AtomicBool>) -> Result<Self> {
        staged::remove_abandoned(&output.path);
        let frames_that_fit = QUEUED_BYTES / output.layout(stream.size).bytes(stream.size);
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        // A worker holds up to three frames: one waiting, one in hand and one done.
        let workers = cores.min(frames_that_fit / 3).min(frames as usize).max(1);
        let alpha = output.alpha;
        if let Some(grid) = output.sheet {
            let file = SheetFile::new(output, grid, stream.size)?;
            return Ok(Self::spawn(file, workers, 1, |frame| Ok(SheetFile::prepare(frame))));
        }
        Ok(match output.format {
            FileFormat::Png | FileFormat::Exr => {
                let output = output.clone();
                Self::spawn(SeparatePictures, workers, 1, move |frame| {
                    Ok(picture::save(
                        frame.size,
                        frame.layout,
                        &frame.pixels.bytes,
                        &output.path_of(frame.number),
                        alpha,
                    )?)
                })
            }
            FileFormat::Gif => {
                let file = GifFile::create(&output.path, stream.size)?;
                Self::spawn(file, workers, 1, move |frame| Ok(gif::reduce(frame, stream.fps, alpha)))
            }
            FileFormat::Mp4 | FileFormat::WebM | FileFormat::ProRes => {
                Self::spawn(Movie::create(output, stream, cancelled)?, 1, MOVIE_QUEUE.min(frames_that_fit).max(1), Ok)
            }
        })
    }

    fn spawn<S: FrameSink>(
        mut sink: S,
        worker_count: usize,
        queue_length: usize,
        prepare: impl Fn(Frame) -> Result<S::Item> + Send + Sync + 'static,
    ) -> Self {
        let prepare = Arc::new(prepare);
        let mut workers = Vec::new();
        let mut prepared = Vec::new();
        let mut threads = Vec::new();
        for _ in 0..worker_count {
            let (frame_sender, frames) = mpsc::sync_channel(queue_length);
            let (item_sender, items) = mpsc::sync_channel(1);
            let prepare = prepare.clone();
            threads.push(std::thread::spawn(move || {
                // Sending fails only once the writer has stopped, and the writer tells why.
                let _ = frames.iter().try_for_each(|frame| item_sender.send(prepare(frame)));
            }));
            workers.push(frame_sender);
            prepared.push(items);
        }
        let write = move || -> Finish {
            let mut in_order = prepared.iter().cycle().map_while(|items| items.recv().ok());
            let written = in_order.try_for_each(|item| sink.append(item?));
            Box::new(move || match written {
                Ok(()) => sink.finish(),
                Err(error) => sink.abandon(error),
            })
        };
        Self { workers, next_worker: 0, threads, writer: Some(std::thread::spawn(write)) }
    }

    /// Returns whether it has stopped taking frames. [`Self::finish`] then says why.
    pub fn has_failed(&self) -> bool {
        self.writer.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Hands a frame to the next worker, and waits if that has no room.
    pub fn push(&mut self, frame: Frame) {
        let _ = self.workers[self.next_worker].send(frame);
        self.next_worker = (self.next_worker + 1) % self.workers.len();
    }

    /// Hands the frame back if there is no room.
    pub fn try_push(&mut self, frame: Frame) -> Option<Frame> {
        if let Err(TrySendError::Full(frame)) = self.workers[self.next_worker].try_send(frame) {
            return Some(frame);
        }
        self.next_worker = (self.next_worker + 1) % self.workers.len();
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
