//! This module shows the sheet that asks what to export.

use std::path::{Path, PathBuf};

use egui::{Button, Context, DragValue, Label, TextEdit, Ui};

use super::command::{Command, ExportCommand};
use super::theme;
use super::view::View;
use crate::export::{self, ExportDefaults, ExportSettings, FileFormat, LARGEST_SIDE, Output};
use crate::panel::style::{muted, named, row_from_right};
use crate::panel::{controls, number};

/// This is one entry in the list of formats.
#[derive(Clone, Copy)]
struct FileKind {
    title: &'static str,
    format: FileFormat,
    is_sequence: bool,
}

const KINDS: [FileKind; 8] = [
    FileKind { title: "MP4 video", format: FileFormat::Mp4, is_sequence: false },
    FileKind { title: "WebM video", format: FileFormat::WebM, is_sequence: false },
    FileKind { title: "ProRes video", format: FileFormat::ProRes, is_sequence: false },
    FileKind { title: "Animated GIF", format: FileFormat::Gif, is_sequence: false },
    FileKind { title: "PNG picture", format: FileFormat::Png, is_sequence: false },
    FileKind { title: "EXR picture", format: FileFormat::Exr, is_sequence: false },
    FileKind { title: "PNG sequence", format: FileFormat::Png, is_sequence: true },
    FileKind { title: "EXR sequence", format: FileFormat::Exr, is_sequence: true },
];
const SIZES: [(&str, [u32; 2]); 5] = [
    ("720p", [1280, 720]),
    ("1080p", [1920, 1080]),
    ("4K", [3840, 2160]),
    ("Square", [1080, 1080]),
    ("Upright", [1080, 1920]),
];
const WIDTH: f32 = 340.0;

/// The sheet keeps its settings from one export to the next, as long as the effect's own size and length stay.
pub struct ExportSheet {
    pub is_open: bool,
    path: String,
    natural: ExportDefaults,
    wanted: ExportDefaults,
    /// A video or a sequence starts at this time.
    start: f64,
    /// A single picture shows this time.
    time: f64,
    supersample: u32,
    alpha: bool,
    sixteen_bits: bool,
}

impl ExportSheet {
    /// `last` is the sheet as it was left. There is no sheet until the effect has a picture.
    pub fn open(last: Option<Self>, view: &View) -> Option<Self> {
        let natural = view.exports.natural?;
        let last_output = last.as_ref().and_then(|last| Output::new(&last.path).ok());
        let kind = KINDS[last_output.as_ref().map_or(0, index_of_kind)];
        let path = kind.rename(&export::dated(view.path, export::EXPORTS, "mp4")).to_string_lossy().into_owned();
        let time = view.clock.time();
        Some(match last.filter(|last| last.natural == natural) {
            Some(last) => Self { is_open: true, path, time, ..last },
            None => Self {
                is_open: true,
                path,
                natural,
                wanted: natural,
                start: 0.0,
                time,
                supersample: 1,
                alpha: false,
                sixteen_bits: false,
            },
        })
    }

    pub fn show(&mut self, ctx: &Context, commands: &mut Vec<Command>) {
        let frame = theme::card(theme::LINE).fill(theme::PANEL).inner_margin(20);
        // A field that is being typed into has the focus, and keeps its Enter.
        let is_entered =
            ctx.memory(|memory| memory.focused().is_none()) && ctx.input(|input| input.key_pressed(egui::Key::Enter));
        let sheet = egui::Modal::new(egui::Id::unique("export")).frame(frame).show(ctx, |ui| {
            ui.set_width(WIDTH + 90.0);
            ui.heading("Export");
            ui.add_space(6.0);
            egui::Grid::new("export").min_col_width(74.0).spacing([16.0, 8.0]).show(ui, |ui| self.fields(ui));
            ui.add_space(10.0);
            let settings = self.settings();
            row_from_right(ui, |ui| {
                let exists = settings.as_ref().is_ok_and(|settings| settings.output.path.exists());
                let confirm =
                    Button::new(if exists { "Replace" } else { "Start" }).fill(ui.visuals().selection.bg_fill);
                let is_confirmed =
                    ui.add_enabled(settings.is_ok(), confirm).clicked() || is_entered && settings.is_ok();
                if ui.button("Cancel").clicked() || is_confirmed {
                    self.is_open = false;
                }
                match settings {
                    Ok(settings) if is_confirmed => {
                        commands.push(Command::Export(ExportCommand::Start(Box::new(settings))))
                    }
                    Ok(_) => {}
                    Err(fault) => {
                        ui.add(Label::new(muted(fault.to_string()).color(theme::ERROR)).wrap());
                    }
                }
            });
        });
        if sheet.should_close() {
            self.is_open = false;
        }
    }

    fn fields(&mut self, ui: &mut Ui) {
        let output = Output::new(self.path.trim()).ok();
        let kind_index = output.as_ref().map_or(0, index_of_kind);
        row(ui, "Format", |ui| self.format_fields(ui, kind_index));
        row(ui, "Size", |ui| self.size_fields(ui));
        row(ui, "Time", |ui| {
            if output.as_ref().is_some_and(Output::is_still) {
                named(ui.add(seconds_field(ui.ctx(), &mut self.time, 0.0)), "At");
            } else {
                self.length_fields(ui, KINDS[kind_index].format);
            }
        });
        row(ui, "Samples", |ui| {
            for side in 1..=4_u32 {
                ui.selectable_value(&mut self.supersample, side, (side * side).to_string());
            }
            ui.label(muted("for each pixel: more is smoother and slower"));
        });
        row(ui, "File", |ui| {
            let field = TextEdit::multiline(&mut self.path)
                .desired_rows(1)
                .return_key(None)
                .margin(egui::Margin::symmetric(8, 3));
            named(ui.add(field.desired_width(WIDTH)), "File");
        });
    }

    fn format_fields(&mut self, ui: &mut Ui, mut kind_index: usize) {
        let format = KINDS[kind_index].format;
        let list = controls::drop_down(ui, "format").width(140.0);
        if named(list.show_index(ui, &mut kind_index, KINDS.len(), |index| KINDS[index].title), "Format").changed() {
            self.path = KINDS[kind_index].rename(Path::new(&self.path)).to_string_lossy().into_owned();
        }
        if format != FileFormat::Mp4 {
            ui.checkbox(&mut self.alpha, "Alpha");
        }
        if format == FileFormat::Png {
            ui.checkbox(&mut self.sixteen_bits, "16 bits");
        }
    }

    fn size_fields(&mut self, ui: &mut Ui) {
        let [width, height] = &mut self.wanted.size;
        named(ui.add(number::drag(ui.ctx(), width).range(1..=LARGEST_SIDE)), "Width");
        ui.label(muted("×"));
        named(ui.add(number::drag(ui.ctx(), height).range(1..=LARGEST_SIDE)), "Height");
        let title = SIZES.iter().find(|(_, size)| *size == self.wanted.size).map_or("Other", |(name, _)| name);
        let list = controls::drop_down(ui, "size").width(90.0).selected_text(title).show_ui(ui, |ui| {
            for (name, size) in SIZES {
                ui.selectable_value(&mut self.wanted.size, size, name);
            }
        });
        named(list.response, "Usual sizes");
    }

    fn length_fields(&mut self, ui: &mut Ui, format: FileFormat) {
        named(ui.add(seconds_field(ui.ctx(), &mut self.wanted.seconds, 0.01)), "Length");
        ui.label(muted("from"));
        named(ui.add(seconds_field(ui.ctx(), &mut self.start, 0.0)), "From");
        ui.label(muted("at"));
        let mut fps = format.rate_for(self.wanted.fps);
        let field = number::drag(ui.ctx(), &mut fps).range(1.0..=1000.0).max_decimals(3).suffix(" fps");
        if named(ui.add(field), "Frame rate").changed() {
            self.wanted.fps = fps;
        }
    }

    fn settings(&self) -> anyhow::Result<ExportSettings> {
        let mut output = Output::new(self.path.trim()).map_err(anyhow::Error::msg)?;
        output.alpha = self.alpha && output.format != FileFormat::Mp4;
        output.deep = self.sixteen_bits && output.format == FileFormat::Png;
        let is_still = output.is_still();
        let settings = ExportSettings {
            size: Some(self.wanted.size),
            time: if is_still { self.time } else { self.start },
            duration: (!is_still).then_some(self.wanted.seconds),
            fps: (self.wanted.fps != self.natural.fps).then(|| output.format.rate_for(self.wanted.fps)),
            supersample: self.supersample,
            ..ExportSettings::new(output)
        };
        settings.check()?;
        Ok(settings)
    }
}

fn seconds_field<'a>(ctx: &Context, seconds: &'a mut f64, least: f64) -> DragValue<'a> {
    number::drag(ctx, seconds).range(least..=1e9).speed(0.05).max_decimals(3).suffix(" s")
}

fn row(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    ui.label(title);
    ui.horizontal(contents);
    ui.end_row();
}

fn index_of_kind(output: &Output) -> usize {
    KINDS.iter().position(|kind| kind.format == output.format && kind.is_sequence == output.is_sequence()).unwrap_or(0)
}

impl FileKind {
    /// Returns `path` with this kind's ending. A sequence gets a folder of its own.
    fn rename(self, path: &Path) -> PathBuf {
        const NUMBER: &str = "%05d";
        let mut stem = path.with_extension("");
        if stem.ends_with(NUMBER) {
            stem.pop();
        }
        if self.is_sequence {
            stem.push(NUMBER);
        }
        stem.with_added_extension(self.format.ending())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sequence_moves_into_a_folder_and_out_of_it_again() {
        let sequence = KINDS[6].rename(Path::new("exports/a.b.mp4"));
        assert_eq!(sequence, Path::new("exports/a.b/%05d.png"));
        assert_eq!(KINDS[3].rename(&sequence), Path::new("exports/a.b.gif"));
    }
}
