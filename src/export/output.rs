//! This module describes the file or files that an export writes. The name picks the format.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::frame::PixelLayout;
use super::sprite_sheet::SpriteSheet;
use crate::diagnostic::Diagnostic;
use crate::files::access::{self, Inputs};
use crate::files::disk;

/// The window suggests this folder, beside the effect, for exports.
pub const EXPORTS: &str = "exports";
/// Browsers play a GIF's delay of under 20 ms as 100 ms.
pub const MAX_GIF_FPS: f64 = 50.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileFormat {
    Png,
    Exr,
    Gif,
    Mp4,
    WebM,
    ProRes,
}

impl FileFormat {
    const ALL: [Self; 6] = [Self::Png, Self::Exr, Self::Gif, Self::Mp4, Self::WebM, Self::ProRes];

    pub fn ending(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Exr => "exr",
            Self::Gif => "gif",
            Self::Mp4 => "mp4",
            Self::WebM => "webm",
            Self::ProRes => "mov",
        }
    }

    /// Returns `fps`, or if the format cannot play that, the rate of every second or third frame of it.
    pub fn rate_for(self, fps: f64) -> f64 {
        if self == Self::Gif { fps / (fps / MAX_GIF_FPS).ceil() } else { fps }
    }

    pub fn has_alpha(self) -> bool {
        self != Self::Mp4
    }

    fn is_picture(self) -> bool {
        matches!(self, Self::Png | Self::Exr)
    }

    /// Returns whether ffmpeg writes this format. Only those formats have sound.
    pub fn is_movie(self) -> bool {
        matches!(self, Self::Mp4 | Self::WebM | Self::ProRes)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    pub path: PathBuf,
    pub format: FileFormat,
    /// A sequence has this pattern for the names of its files.
    numbering: Option<Numbering>,
    /// The frames go into the cells of one picture.
    pub sheet: Option<SpriteSheet>,
    pub alpha: bool,
    /// A PNG gets 16 bits a channel.
    pub deep: bool,
    /// This sets the quality of MP4 and WebM. Lower is better.
    pub crf: Option<u8>,
    /// ffmpeg counts as stalled once it has taken no frame and written nothing for this long.
    pub patience: Duration,
}

impl Output {
    pub fn new(path: impl Into<PathBuf>) -> Result<Self, String> {
        let path = path.into();
        let format = FileFormat::ALL.into_iter().find(|format| disk::has_ending(&path, format.ending()));
        let format = format.ok_or("the name must end in .png, .exr, .gif, .mp4, .webm or .mov")?;
        let numbering = Numbering::of(&path).filter(|_| format.is_picture());
        Ok(Self { format, numbering, ..Self::plain(path) })
    }

    /// Describes one opaque PNG of 8 bits, whatever its name.
    pub fn plain(path: impl Into<PathBuf>) -> Self {
        let patience = Duration::from_secs(60);
        Self {
            path: path.into(),
            format: FileFormat::Png,
            numbering: None,
            sheet: None,
            alpha: false,
            deep: false,
            crf: None,
            patience,
        }
    }

    /// Returns whether it holds one frame.
    pub fn is_still(&self) -> bool {
        self.format.is_picture() && self.numbering.is_none() && self.sheet.is_none()
    }

    pub fn is_sequence(&self) -> bool {
        self.numbering.is_some()
    }

    pub fn path_of(&self, frame: u64) -> PathBuf {
        match &self.numbering {
            Some(Numbering { before, after, digits }) => {
                self.path.with_file_name(format!("{before}{frame:0digits$}{after}"))
            }
            None => self.path.clone(),
        }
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
            // The folder is listed, since a sequence may have far more frames than that has files. The disk may ignore
            // letter case.
            Some(Numbering { before, after, .. }) => {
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

    /// Fails, with the reason, if its options do not go with its format.
    pub fn check(&self) -> Result<(), &'static str> {
        match self.format {
            format if self.sheet.is_some() && (!format.is_picture() || self.is_sequence()) => {
                Err("a sprite sheet is one .png or .exr file, with no number in its name")
            }
            format if self.alpha && !format.has_alpha() => Err("MP4 has no alpha; .webm, .mov, .png, .exr and .gif do"),
            format if self.deep && format != FileFormat::Png => Err("only PNG has a choice of depth"),
            format if self.crf.is_some() && !matches!(format, FileFormat::Mp4 | FileFormat::WebM) => {
                Err("only MP4 and WebM have a `--crf`")
            }
            _ => Ok(()),
        }
    }

    pub fn layout(&self, size: [u32; 2]) -> PixelLayout {
        match (self.format, self.alpha) {
            (FileFormat::Exr, _) => PixelLayout::Half,
            (FileFormat::Mp4 | FileFormat::WebM, false) if size.iter().all(|side| side % 2 == 0) => PixelLayout::Nv12,
            (format, true) if self.deep || format == FileFormat::ProRes => PixelLayout::Rgba16,
            (format, false) if self.deep || format == FileFormat::ProRes => PixelLayout::Rgb16,
            (FileFormat::Gif, _) | (_, true) => PixelLayout::Rgba8,
            (_, false) => PixelLayout::Rgb8,
        }
    }
}

/// Returns a new name with the present date and time, in `folder` beside the effect.
pub fn dated(effect: &Path, folder: &str, ending: &str) -> PathBuf {
    let moment = jiff::ZonedDateTime::now().strftime("%Y%m%d-%H%M%S%.3f").to_string().replace('.', "-");
    effect.with_file_name(folder).join(format!("{}-{moment}.{ending}", disk::stem(effect)))
}

/// The parts of a file's name around its `%d` or `%04d`.
#[derive(Clone, Debug, PartialEq)]
struct Numbering {
    before: String,
    after: String,
    /// The number is padded with zeros to this many digits.
    digits: usize,
}

impl Numbering {
    /// Finds the first such pattern in the file's name. Any other `%` stands for itself.
    fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        name.match_indices('%').find_map(|(at, _)| {
            let (width, after) = name[at + 1..].split_once('d')?;
            let digits = match width.as_bytes() {
                [] => 1,
                [_] | [b'0', _] => width.parse().ok()?,
                _ => return None,
            };
            Some(Self { before: name[..at].to_owned(), after: after.to_owned(), digits })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_pattern_in_a_pictures_own_name_is_numbered() {
        let cases = [
            ("a_%04d.png", "a_0007.png"),
            ("%d-%d.EXR", "7-%d.EXR"),
            ("50%_red_%3d.png", "50%_red_007.png"),
            ("100%dark/a.png", "100%dark/a.png"),
            ("a%12d.png", "a%12d.png"),
            ("a_%04d.mp4", "a_%04d.mp4"),
        ];
        for (name, seventh) in cases {
            assert_eq!(Output::new(name).unwrap().path_of(7), Path::new(seventh));
        }
    }

    #[test]
    fn a_gif_takes_every_second_or_third_frame_of_a_rate_that_is_too_high() {
        assert_eq!([24.0, 50.0, 60.0, 144.0].map(|fps| FileFormat::Gif.rate_for(fps)), [24.0, 50.0, 30.0, 48.0]);
        assert_eq!(FileFormat::Mp4.rate_for(144.0), 144.0);
    }
}
