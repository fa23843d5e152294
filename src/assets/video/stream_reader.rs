//! This module reads a video's frames from ffmpeg, and starts a new ffmpeg for each seek.
//!
//! ffmpeg's messages do not tell damage from harmless oddities, nor say which frame they are about. So it is told to
//! stop at damage, and is then started again from that frame to conceal it. The frames from there on are marked.

use std::process::ChildStdout;
use std::sync::Arc;

use super::frame_source::{FrameBytes, FrameSource};
use super::stream::{OnDamage, Stream};
use crate::assets::ffmpeg::Process;

/// ffmpeg may end this many seconds before the last packet of a file that is not damaged.
const END_TOLERANCE: f64 = 0.5;

/// Holds one ffmpeg, which gives frames in order.
struct DecodeRun {
    process: Process,
    on_damage: OnDamage,
    /// This is `None` once ffmpeg has ended.
    pipe: Option<ChildStdout>,
    /// This is the number of the frame that comes next.
    next: u64,
    last: Option<FrameBytes>,
}

enum ReadResult {
    Frame(FrameBytes),
    /// The run started after the last picture.
    PastEnd,
    /// ffmpeg has stopped at damage, which this describes.
    Damaged(String),
}

impl DecodeRun {
    fn start(stream: &Stream, first: u64, on_damage: OnDamage) -> Result<Self, String> {
        let mut process = stream.decode_from(first, on_damage)?;
        Ok(Self { pipe: process.output(), process, on_damage, next: first, last: None })
    }

    /// After the last picture, that one comes again and again.
    fn read(&mut self, stream: &Stream) -> Result<ReadResult, String> {
        if let Some(pipe) = &mut self.pipe {
            match stream.read_frame(pipe) {
                Some(frame) => self.last = Some(Arc::new(frame)),
                None if self.on_damage == OnDamage::Stop && !self.process.succeeds() => {
                    return Ok(ReadResult::Damaged(self.finish(stream).err().unwrap_or_default()));
                }
                None => {
                    self.pipe = None;
                    if (self.next as f64) < stream.timing.last_picture as f64 - END_TOLERANCE * stream.timing.fps {
                        self.finish(stream)?;
                    }
                }
            }
        }
        self.next += 1;
        Ok(self.last.clone().map_or(ReadResult::PastEnd, ReadResult::Frame))
    }

    fn finish(&mut self, stream: &Stream) -> Result<(), String> {
        let seconds = self.next as f64 / stream.timing.fps;
        self.process.finish().map_err(|reason| format!("it cannot be decoded at {seconds:.2} s: {reason}"))
    }
}

pub struct StreamReader<'a> {
    stream: &'a Stream,
    run: Option<DecodeRun>,
    /// This describes the damage that has been passed since the last seek.
    damage: Option<String>,
}

impl<'a> StreamReader<'a> {
    pub fn new(stream: &'a Stream) -> Self {
        Self { stream, run: None, damage: None }
    }

    fn on_damage(&self) -> OnDamage {
        // A file that is cut short has a warning already. ffmpeg reads ahead, and would stop before the last whole frames.
        if self.damage.is_some() || self.stream.timing.cut_at.is_some() { OnDamage::Conceal } else { OnDamage::Stop }
    }
}

impl FrameSource for StreamReader<'_> {
    fn frame(&mut self, number: u64) -> Result<FrameBytes, String> {
        if self.run.take_if(|run| run.next != number).is_some() {
            self.damage = None;
        }
        // A start past the last picture gives nothing, so each further try starts earlier.
        let mut back = 0;
        loop {
            let on_damage = self.on_damage();
            let run = match &mut self.run {
                Some(run) => run,
                None => self.run.insert(DecodeRun::start(self.stream, number.saturating_sub(back), on_damage)?),
            };
            match run.read(self.stream)? {
                ReadResult::Frame(frame) if run.next > number => return Ok(frame),
                ReadResult::Frame(_) => {}
                ReadResult::Damaged(damage) => {
                    self.run = None;
                    self.damage = Some(damage);
                }
                ReadResult::PastEnd if back >= number => return Err("ffmpeg cannot decode it".into()),
                ReadResult::PastEnd => {
                    self.run = None;
                    back = back * 4 + 4;
                }
            }
        }
    }

    fn damage(&self) -> Option<String> {
        self.damage.clone()
    }
}
