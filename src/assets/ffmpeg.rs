//! This module starts ffmpeg and ffprobe. A file may come from a stranger, so they get no shell, no protocol but local
//! files, and no format that can name other files.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Output, Stdio};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::files::disk;

pub const NO_FFMPEG: &str = if cfg!(windows) {
    "video and sound need ffmpeg; install it (winget install ffmpeg) and start again"
} else if cfg!(target_os = "macos") {
    "video and sound need ffmpeg; install it (brew install ffmpeg) and start again"
} else {
    "video and sound need ffmpeg; install it (on Debian: apt-get install ffmpeg) and start again"
};
const FORMATS: &str = "mov,matroska,avi,ogg,mpeg,mpegts,flv,gif,mp3,wav,flac,aac,aiff";
/// An ffmpeg that gives nothing for this long counts as stalled.
pub(super) const STALL_TIMEOUT: Duration = Duration::from_secs(30);
/// Only this many of ffmpeg's messages are passed on, since the first ones name the cause.
const MAX_MESSAGES: usize = 3;

/// Spells `path` as an argument that is never taken for an option or a URL.
pub fn local(path: &Path) -> OsString {
    let mut url = OsString::from("file:");
    url.push(path);
    url
}

/// Prepares to run `ffmpeg` or `ffprobe`, with nothing but errors on its standard error.
pub fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    command.args(["-v", "repeat+error"]).stdin(Stdio::null()).stdout(Stdio::piped());
    // Ctrl+C is for us: we end our processes ourselves, and a recording has to be finished first.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NEW_PROCESS_GROUP);
    }
    command
}

pub(super) fn reading(program: &str, before_input: &[&str], path: &Path) -> Command {
    let mut command = command(program);
    command.args(["-protocol_whitelist", "file", "-format_whitelist", FORMATS]);
    command.args(before_input).arg("-i").arg(local(path));
    command
}

pub(super) fn start_failure(error: std::io::Error) -> String {
    if error.kind() == ErrorKind::NotFound { NO_FFMPEG.into() } else { format!("cannot start ffmpeg: {error}") }
}

/// Returns what ffprobe says of the file and of the streams that `selector` picks, or null if it cannot read the file.
pub(super) fn probe(path: &Path, selector: &str) -> Result<serde_json::Value, String> {
    let output = run_ffprobe(path, &["-select_streams", selector, "-show_streams", "-show_format", "-of", "json"])?;
    Ok(serde_json::from_slice(&output.stdout).unwrap_or_default())
}

pub(super) fn run_ffprobe(path: &Path, options: &[&str]) -> Result<Output, String> {
    disk::check_size(path, u64::MAX).map_err(|error| disk::reason(&error))?;
    reading("ffprobe", options, path).output().map_err(start_failure)
}

pub(super) fn has_decoder(name: &str) -> bool {
    let help = command("ffmpeg").args(["-h", &format!("decoder={name}")]).output();
    help.is_ok_and(|help| help.stdout.starts_with(b"Decoder"))
}

/// Reads a number in any of ffprobe's spellings: `1.5`, `30000/1001` or `00:01:02.5`.
pub(super) fn number(value: &serde_json::Value) -> Option<f64> {
    let text = value.as_str()?;
    let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
    let numerator = numerator.split(':').try_fold(0.0, |sum, part| Some(sum * 60.0 + part.parse::<f64>().ok()?))?;
    Some(numerator / denominator.parse::<f64>().ok()?).filter(|number| number.is_finite())
}

/// Owns a running ffmpeg, which is killed when this value is dropped.
pub struct Process {
    child: Child,
    messages: Option<JoinHandle<Vec<String>>>,
}

impl Process {
    pub fn start(command: &mut Command) -> Result<Self, String> {
        let mut child = command.stderr(Stdio::piped()).spawn().map_err(start_failure)?;
        let messages = child.stderr.take().map(|pipe| std::thread::spawn(move || first_lines(pipe)));
        Ok(Self { child, messages })
    }

    pub fn input(&mut self) -> Option<ChildStdin> {
        self.child.stdin.take()
    }

    pub fn output(&mut self) -> Option<ChildStdout> {
        self.child.stdout.take()
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    pub fn kill(&mut self) {
        let _ = self.child.kill();
    }

    /// Waits for it to end, and returns whether it reported success, whatever it printed.
    pub(super) fn succeeds(&mut self) -> bool {
        self.child.wait().is_ok_and(|status| status.success())
    }

    /// Waits for it to end, and returns what went wrong, in its own words if it had any.
    pub fn finish(&mut self) -> Result<(), String> {
        let status = self.child.wait().map_err(|error| error.to_string())?;
        let messages = self.messages.take().and_then(|thread| thread.join().ok()).unwrap_or_default();
        // Some versions exit with 0 after failing to write the end of a file.
        match (status.success(), messages.is_empty()) {
            (true, true) => Ok(()),
            (_, true) => Err(format!("ffmpeg ended early ({status})")),
            (_, false) => Err(format!("ffmpeg says: {}", messages.join("; "))),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        let _ = self.child.wait();
    }
}

/// Reads to the end, so that ffmpeg never waits for room to complain in.
fn first_lines(pipe: impl Read) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for line in BufReader::new(pipe).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        // The `[libx264 @ 0x5581]` that a line may start with means nothing to the user.
        let line =
            line.strip_prefix('[').and_then(|rest| rest.split_once("] ")).map_or(&*line, |(_, rest)| rest).trim();
        let cause = line.rsplit(": ").next().unwrap_or(line);
        if lines.len() < MAX_MESSAGES && !line.is_empty() && lines.iter().all(|known| !known.ends_with(cause)) {
            lines.push(line.to_owned());
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_in_each_spelling() {
        let read = |text: &str| number(&text.into());
        assert_eq!(["1.5", "50/4", "01:01:02.5"].map(read), [Some(1.5), Some(12.5), Some(3662.5)]);
        assert_eq!(["N/A", "0/0", ""].map(read), [None; 3]);
    }

    #[test]
    fn each_cause_is_passed_on_once() {
        let said = "[mp4 @ 0x1] Cannot write: No space left\nfile:a.mp4: No space left\n\nb\nc\nd\n";
        assert_eq!(first_lines(said.as_bytes()), ["Cannot write: No space left", "b", "c"]);
    }
}
