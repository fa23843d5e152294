//! A camera that the user has turned on, read through ffmpeg.

use std::io::Read;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::ffmpeg::{self, Process};
use super::video::Frame;

/// Any camera's picture is scaled and cropped to this, so that the texture exists before the camera does.
pub const SIZE: [u32; 2] = [1280, 720];
pub const FRAME_BYTES: usize = SIZE[0] as usize * SIZE[1] as usize * 4;
/// A camera that sends nothing for this long counts as gone.
const SILENCE: Duration = Duration::from_secs(15);

/// ffmpeg's options for this system's cameras, and the name of the first.
const DRIVER: (&[&str], &str) = if cfg!(target_os = "macos") {
    (&["-f", "avfoundation", "-framerate", "30", "-pixel_format", "uyvy422"], "default")
} else if cfg!(windows) {
    (&["-f", "dshow"], "video=Integrated Camera")
} else {
    (&["-f", "v4l2", "-video_size", "1280x720"], "/dev/video0")
};

struct Feed {
    newest: Option<Frame>,
    heard_at: Instant,
    ended: bool,
}

pub struct Camera {
    feed: Arc<Mutex<Feed>>,
    process: Process,
}

impl Camera {
    /// `wake` is called at each frame, and when the camera stops.
    pub fn start(device: Option<&str>, wake: impl Fn() + Send + 'static) -> Result<Self, String> {
        let [width, height] = SIZE;
        let filters = format!("scale={width}:{height}:force_original_aspect_ratio=increase,crop={width}:{height}");
        let mut command = ffmpeg::command("ffmpeg");
        command.args(["-fflags", "nobuffer"]).args(DRIVER.0).args(["-i", device.unwrap_or(DRIVER.1)]);
        // Some drivers state no rate, and ffmpeg would then repeat frames as fast as it can.
        command.args(["-vf", &filters, "-r", "30", "-f", "rawvideo", "-pix_fmt", "rgba", "pipe:1"]);
        let mut process = Process::start(&mut command)?;
        let feed = Arc::new(Mutex::new(Feed { newest: None, heard_at: Instant::now(), ended: false }));
        let (mut frames, shared) = (process.output().ok_or("ffmpeg has no output")?, feed.clone());
        std::thread::spawn(move || {
            for number in 1.. {
                let mut bytes = vec![0; FRAME_BYTES];
                if frames.read_exact(&mut bytes).is_err() {
                    break;
                }
                *shared.lock() =
                    Feed { newest: Some((number, Arc::new(bytes))), heard_at: Instant::now(), ended: false };
                wake();
            }
            shared.lock().ended = true;
            wake();
        });
        Ok(Self { feed, process })
    }

    pub(super) fn newest(&self) -> Option<Frame> {
        self.feed.lock().newest.clone()
    }

    /// Why it has stopped, if it has.
    pub fn failure(&mut self) -> Option<String> {
        let feed = self.feed.lock();
        if !feed.ended {
            return (feed.heard_at.elapsed() > SILENCE).then(|| "it sends no pictures".into());
        }
        self.process.kill();
        Some(self.process.finish().err().unwrap_or_else(|| "it sends no more pictures".into()))
    }
}
