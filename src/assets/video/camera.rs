//! This module reads a camera that the user has turned on, through ffmpeg.

use std::io::Read;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::frame_source::FrameBytes;
use crate::assets::ffmpeg::{self, Process};

/// Any camera's picture is scaled and cropped to this, so that the texture exists before the camera does.
pub const SIZE: [u32; 2] = [1280, 720];
pub const FRAME_BYTES: usize = SIZE[0] as usize * SIZE[1] as usize * 4;
/// A camera that sends nothing for this long counts as gone.
const TIMEOUT: Duration = Duration::from_secs(15);

/// Says how ffmpeg reaches the cameras of this system.
struct CameraDriver {
    options: &'static [&'static str],
    default_device: fn() -> Result<String, String>,
}

const DRIVER: CameraDriver = if cfg!(target_os = "macos") {
    CameraDriver {
        options: &["-f", "avfoundation", "-framerate", "30", "-pixel_format", "uyvy422"],
        default_device: || Ok("default".into()),
    }
} else if cfg!(windows) {
    CameraDriver { options: &["-f", "dshow"], default_device: first_directshow_camera }
} else {
    CameraDriver { options: &["-f", "v4l2", "-video_size", "1280x720"], default_device: || Ok("/dev/video0".into()) }
};

/// DirectShow has no name for the default camera, so ffmpeg is asked for its list.
fn first_directshow_camera() -> Result<String, String> {
    let arguments = ["-v", "info", "-hide_banner", "-list_devices", "true", "-f", "dshow", "-i", "list"];
    let output = ffmpeg::command("ffmpeg").args(arguments).output().map_err(ffmpeg::start_failure)?;
    let list = String::from_utf8_lossy(&output.stderr);
    first_camera_in(&list).map(|name| format!("video={name}")).ok_or_else(|| "no camera is plugged in".into())
}

/// Since ffmpeg 5, a line is like `[dshow @ 01f0] "USB Camera" (video)`. Before, the cameras came first, with no kind.
fn first_camera_in(list: &str) -> Option<&str> {
    list.lines().take_while(|line| !line.contains("DirectShow audio devices")).find_map(|line| {
        let (name, kind) = line.split_once("] ")?.1.trim().strip_prefix('"')?.rsplit_once('"')?;
        (kind.is_empty() || kind.contains("video")).then_some(name)
    })
}

struct CameraState {
    newest: Option<FrameBytes>,
    last_frame_at: Instant,
    ended: bool,
}

pub struct Camera {
    state: Arc<Mutex<CameraState>>,
    process: Process,
}

impl Camera {
    /// `wake` is called at each frame, and when the camera stops.
    pub fn start(device: Option<&str>, wake: impl Fn() + Send + 'static) -> Result<Self, String> {
        let [width, height] = SIZE;
        let filters = format!("scale={width}:{height}:force_original_aspect_ratio=increase,crop={width}:{height}");
        let device = device.map_or_else(DRIVER.default_device, |name| Ok(name.into()))?;
        let mut command = ffmpeg::command("ffmpeg");
        command.args(["-fflags", "nobuffer"]).args(DRIVER.options).args(["-i", &device]);
        // Some drivers state no rate, and ffmpeg would then repeat frames as fast as it can.
        command.args(["-vf", &filters, "-r", "30", "-f", "rawvideo", "-pix_fmt", "rgba", "pipe:1"]);
        let mut process = Process::start(&mut command)?;
        let state = Arc::new(Mutex::new(CameraState { newest: None, last_frame_at: Instant::now(), ended: false }));
        let mut frames = process.output().ok_or("ffmpeg has no output")?;
        let shared = state.clone();
        std::thread::spawn(move || {
            loop {
                let mut bytes = vec![0; FRAME_BYTES];
                if frames.read_exact(&mut bytes).is_err() {
                    break;
                }
                *shared.lock() =
                    CameraState { newest: Some(Arc::new(bytes)), last_frame_at: Instant::now(), ended: false };
                wake();
            }
            shared.lock().ended = true;
            wake();
        });
        Ok(Self { state, process })
    }

    pub(super) fn newest(&self) -> Option<FrameBytes> {
        self.state.lock().newest.clone()
    }

    /// Returns why it has stopped, if it has.
    pub fn failure(&mut self) -> Option<String> {
        let state = self.state.lock();
        if !state.ended {
            return (state.last_frame_at.elapsed() > TIMEOUT).then(|| "it sends no pictures".into());
        }
        self.process.kill();
        Some(self.process.finish().err().unwrap_or_else(|| "it sends no more pictures".into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_camera_is_found_in_either_form_of_the_list() {
        let alias = "[dshow @ 01]   Alternative name \"@device_pnp_1\"\r\n";
        let new = format!("[dshow @ 01] \"Virtual\" (none)\r\n{alias}[dshow @ 01] \"Caméra (2)\" (video)\r\n{alias}");
        assert_eq!(first_camera_in(&new), Some("Caméra (2)"));
        let old = |cameras: &str| {
            format!(
                "[dshow @ 01] DirectShow video devices\n{cameras}[dshow @ 01] DirectShow audio devices\n[dshow @ 01]  \"Mic\""
            )
        };
        assert_eq!(first_camera_in(&old("[dshow @ 01]  \"Webcam\"\n")), Some("Webcam"));
        assert_eq!(first_camera_in(&old("")), None);
        assert_eq!(first_camera_in("[dshow @ 01] \"Mic\" (audio)"), None);
    }
}
