//! What to write. The file's name picks the format.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::frame::Layout;
use crate::diagnostic::Diagnostic;
use crate::files::access::{self, Inputs};
use crate::files::disk;

/// The folder beside the effect that the window suggests for exports.
pub const EXPORTS: &str = "exports";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Png,
    Exr,
    Gif,
    Mp4,
    WebM,
    ProRes,
}

impl Format {
    const ALL: [Self; 6] = [Self::Png, Self::Exr, Self::Gif, Self::Mp4, Self::WebM, Self::ProRes];

    pub fn ending(self) -> &'static str {
        ["png", "exr", "gif", "mp4", "webm", "mov"][self as usize]
    }

    /// `fps`, or if the format cannot play that, every second or third frame of it.
    pub fn rate_for(self, fps: f64) -> f64 {
        if self == Self::Gif { fps / (fps / super::animation::FASTEST).ceil() } else { fps }
    }

    /// Whether ffmpeg writes it. Those have sound.
    pub fn is_movie(self) -> bool {
        matches!(self, Self::Mp4 | Self::WebM | Self::ProRes)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    pub path: PathBuf,
    pub format: Format,
    /// For a sequence: what stands before and after the number in a file's name, and the least count of digits.
    numbering: Option<(String, String, usize)>,
    pub alpha: bool,
    /// Whether a PNG has 16 bits a channel.
    pub deep: bool,
    /// The quality of MP4 and WebM. Lower is better.
    pub crf: Option<u8>,
    /// How long ffmpeg may take no frame and write nothing.
    pub patience: Duration,
}

impl Output {
    pub fn new(path: impl Into<PathBuf>) -> Result<Self, String> {
        let path = path.into();
        let format = Format::ALL.into_iter().find(|format| disk::has_ending(&path, format.ending()));
        let format = format.ok_or("the name must end in .png, .exr, .gif, .mp4, .webm or .mov")?;
        let numbering = numbering(&path).filter(|_| matches!(format, Format::Png | Format::Exr));
        Ok(Self { format, numbering, ..Self::plain(path) })
    }

    /// One opaque PNG of 8 bits, whatever its name.
    pub fn plain(path: impl Into<PathBuf>) -> Self {
        let (path, patience) = (path.into(), Duration::from_secs(60));
        Self { path, format: Format::Png, numbering: None, alpha: false, deep: false, crf: None, patience }
    }

    /// Whether it holds one frame.
    pub fn is_still(&self) -> bool {
        matches!(self.format, Format::Png | Format::Exr) && self.numbering.is_none()
    }

    pub fn is_sequence(&self) -> bool {
        self.numbering.is_some()
    }

    pub fn path_of(&self, frame: u64) -> PathBuf {
        let numbered =
            |(before, after, digits): &_| self.path.with_file_name(format!("{before}{frame:0digits$}{after}"));
        self.numbering.as_ref().map_or_else(|| self.path.clone(), numbered)
    }

    /// Fails if writing `frames` would replace one of the `inputs`, or any other file that may not be replaced.
    pub fn check_files(&self, frames: &Range<u64>, inputs: impl FnOnce() -> Vec<PathBuf>) -> Result<(), Diagnostic> {
        let inputs = std::cell::LazyCell::new(|| Inputs::new(inputs()));
        for path in self.existing_files(frames) {
            inputs.check(&path)?;
            access::check_replaceable(&path).map_err(|error| disk::failure("write", &path, &error))?;
        }
        Ok(())
    }

    fn existing_files(&self, frames: &Range<u64>) -> Vec<PathBuf> {
        let mut paths = match &self.numbering {
            None => vec![self.path.clone()],
            // A sequence may have far more frames than its folder has files. The disk may ignore case.
            Some((before, after, _)) => {
                let number_of = |entry: std::fs::DirEntry| {
                    let name = entry.file_name().to_str()?.to_lowercase();
                    name.strip_prefix(&before.to_lowercase())?.strip_suffix(&after.to_lowercase())?.parse().ok()
                };
                let entries = std::fs::read_dir(self.path.with_file_name(".")).into_iter().flatten().flatten();
                let numbers = entries.filter_map(number_of).filter(|number| frames.contains(number));
                numbers.map(|number| self.path_of(number)).collect()
            }
        };
        paths.retain(|path| path.symlink_metadata().is_ok());
        paths.sort();
        paths
    }

    /// Why its options do not go with its format, if they do not.
    pub fn check(&self) -> Result<(), &'static str> {
        match self.format {
            Format::Mp4 if self.alpha => Err("MP4 has no alpha; .webm, .mov, .png, .exr and .gif do"),
            format if self.deep && format != Format::Png => Err("only PNG has a choice of depth"),
            format if self.crf.is_some() && !matches!(format, Format::Mp4 | Format::WebM) => {
                Err("only MP4 and WebM have a `--crf`")
            }
            _ => Ok(()),
        }
    }

    pub fn layout(&self, size: [u32; 2]) -> Layout {
        match (self.format, self.alpha) {
            (Format::Exr, _) => Layout::Half,
            (Format::Mp4 | Format::WebM, false) if size.iter().all(|side| side % 2 == 0) => Layout::Nv12,
            (format, true) if self.deep || format == Format::ProRes => Layout::Rgba16,
            (format, false) if self.deep || format == Format::ProRes => Layout::Rgb16,
            (Format::Gif, _) | (_, true) => Layout::Rgba8,
            (_, false) => Layout::Rgb8,
        }
    }
}

/// A new name, in `folder` beside the effect, for something made of it now.
pub fn dated(effect: &Path, folder: &str, ending: &str) -> PathBuf {
    let moment = jiff::ZonedDateTime::now().strftime("%Y%m%d-%H%M%S%.3f").to_string().replace('.', "-");
    effect.with_file_name(folder).join(format!("{}-{moment}.{ending}", disk::stem(effect)))
}

/// The first `%d` or `%04d` in the file's name. Any other `%` is itself.
fn numbering(path: &Path) -> Option<(String, String, usize)> {
    let name = path.file_name()?.to_str()?;
    name.match_indices('%').find_map(|(at, _)| {
        let (digits, after) = name[at + 1..].split_once('d')?;
        let is_width = digits.len() <= 2 && digits.starts_with('0') || digits.len() == 1;
        let digits = if digits.is_empty() { 1 } else { digits.parse().ok().filter(|_| is_width)? };
        Some((name[..at].to_owned(), after.to_owned(), digits))
    })
}
