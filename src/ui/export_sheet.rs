//! This module shows the sheet that asks what to export.

use std::path::{Path, PathBuf};

use egui::{Button, Context, DragValue, Label, TextEdit, Ui};

use super::command::{Command, ExportCommand};
use super::theme;
use super::view::View;
use crate::effect::Canvas;
use crate::export::{self, ExportDefaults, ExportSettings, FileFormat, LARGEST_SIDE, Output, SpriteSheet};
use crate::panel::style::{muted, named, row_from_right};
use crate::panel::{controls, number};

/// This says where the frames of an export go.
#[derive(Clone, Copy, PartialEq)]
enum Arrangement {
    OneFile,
    Sequence,
    SpriteSheet,
}

/// This is one entry in the list of formats.
#[derive(Clone, Copy)]
struct FileKind {
    title: &'static str,
    format: FileFormat,
    arrangement: Arrangement,
}

const KINDS: [FileKind; 10] = [
    FileKind { title: "MP4 video", format: FileFormat::Mp4, arrangement: Arrangement::OneFile },
    FileKind { title: "WebM video", format: FileFormat::WebM, arrangement: Arrangement::OneFile },
    FileKind { title: "ProRes video", format: FileFormat::ProRes, arrangement: Arrangement::OneFile },
    FileKind { title: "Animated GIF", format: FileFormat::Gif, arrangement: Arrangement::OneFile },
    FileKind { title: "PNG picture", format: FileFormat::Png, arrangement: Arrangement::OneFile },
    FileKind { title: "EXR picture", format: FileFormat::Exr, arrangement: Arrangement::OneFile },
    FileKind { title: "PNG sequence", format: FileFormat::Png, arrangement: Arrangement::Sequence },
    FileKind { title: "EXR sequence", format: FileFormat::Exr, arrangement: Arrangement::Sequence },
    FileKind { title: "PNG sprite sheet", format: FileFormat::Png, arrangement: Arrangement::SpriteSheet },
    FileKind { title: "EXR sprite sheet", format: FileFormat::Exr, arrangement: Arrangement::SpriteSheet },
];
const SIZES: &[(&str, [u32; 2])] = &[
    ("720p", [1280, 720]),
    ("1080p", [1920, 1080]),
    ("4K", [3840, 2160]),
    ("Square", [1080, 1080]),
    ("Upright", [1080, 1920]),
];
const CELL_SIZES: &[(&str, [u32; 2])] = &[("64", [64; 2]), ("128", [128; 2]), ("256", [256; 2]), ("512", [512; 2])];
const WIDTH: f32 = 340.0;

/// The sheet keeps its settings from one export to the next, as long as the effect's own canvas and length stay.
pub struct ExportSheet {
    pub is_open: bool,
    path: String,
    natural: ExportDefaults,
    canvas: Canvas,
    wanted: ExportDefaults,
    /// A single picture's name stands for a sprite sheet with this grid.
    is_sprite_sheet: bool,
    grid: SpriteSheet,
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
        let canvas = view.parameter_store.canvas();
        let last_output = last.as_ref().and_then(|last| last.output().ok());
        let kind = KINDS[last_output.as_ref().map_or(0, index_of_kind)];
        let path = kind.rename(&export::dated(view.path, export::EXPORTS, "mp4")).to_string_lossy().into_owned();
        let time = view.clock.time();
        let grid = last.as_ref().map_or(SpriteSheet { columns: 8, rows: 4 }, |last| last.grid);
        Some(match last.filter(|last| last.natural == natural && last.canvas == canvas) {
            Some(last) => Self { is_open: true, path, time, ..last },
            None => Self {
                is_open: true,
                path,
                natural,
                canvas,
                wanted: natural,
                is_sprite_sheet: kind.arrangement == Arrangement::SpriteSheet,
                grid,
                start: view.clock.looping().map_or(0.0, |looping| looping.start),
                time,
                supersample: 1,
                alpha: canvas.is_transparent,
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
        let output = self.output().ok();
        let kind_index = output.as_ref().map_or(0, index_of_kind);
        row(ui, "Format", |ui| self.format_fields(ui, kind_index));
        if KINDS[kind_index].arrangement == Arrangement::SpriteSheet {
            row(ui, "Cell size", |ui| self.size_fields(ui, CELL_SIZES));
            row(ui, "Grid", |ui| self.grid_fields(ui));
        } else {
            row(ui, "Size", |ui| self.size_fields(ui, SIZES));
        }
        row(ui, "Time", |ui| {
            if output.as_ref().is_some_and(Output::is_still) {
                named(ui.add(seconds_field(ui.ctx(), &mut self.time, 0.0)), "At");
            } else {
                self.length_fields(ui, KINDS[kind_index]);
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
            self.is_sprite_sheet = KINDS[kind_index].arrangement == Arrangement::SpriteSheet;
        }
        if format.has_alpha() {
            ui.checkbox(&mut self.alpha, "Alpha");
        }
        if format == FileFormat::Png {
            ui.checkbox(&mut self.sixteen_bits, "16 bits");
        }
    }

    fn grid_fields(&mut self, ui: &mut Ui) {
        let counts = 1..=SpriteSheet::MAX_CELLS;
        named(ui.add(number::drag(ui.ctx(), &mut self.grid.columns).speed(0.1).range(counts.clone())), "Columns");
        ui.label(muted("×"));
        named(ui.add(number::drag(ui.ctx(), &mut self.grid.rows).speed(0.1).range(counts)), "Rows");
        if let Ok([width, height]) = self.grid.size_for(self.wanted.size) {
            ui.label(muted(format!("{} frames in {width} × {height}", self.grid.cells())));
        }
    }

    fn size_fields(&mut self, ui: &mut Ui, usual: &[(&str, [u32; 2])]) {
        let own = (self.canvas.shape != Default::default()).then_some(("Canvas", self.natural.size));
        let sizes = own.into_iter().chain(usual.iter().copied());
        let [width, height] = &mut self.wanted.size;
        named(ui.add(number::drag(ui.ctx(), width).range(1..=LARGEST_SIDE)), "Width");
        ui.label(muted("×"));
        named(ui.add(number::drag(ui.ctx(), height).range(1..=LARGEST_SIDE)), "Height");
        let title = sizes.clone().find(|(_, size)| *size == self.wanted.size).map_or("Other", |(name, _)| name);
        let list = controls::drop_down(ui, "size").width(90.0).selected_text(title).show_ui(ui, |ui| {
            for (name, size) in sizes {
                ui.selectable_value(&mut self.wanted.size, size, name);
            }
        });
        named(list.response, "Usual sizes");
    }

    fn length_fields(&mut self, ui: &mut Ui, kind: FileKind) {
        named(ui.add(seconds_field(ui.ctx(), &mut self.wanted.seconds, 0.01)), "Length");
        ui.label(muted("from"));
        named(ui.add(seconds_field(ui.ctx(), &mut self.start, 0.0)), "From");
        if kind.arrangement == Arrangement::SpriteSheet {
            ui.label(muted(format!("plays at {} fps", number::brief(self.grid.cells() as f64 / self.wanted.seconds))));
            return;
        }
        ui.label(muted("at"));
        let mut fps = kind.format.rate_for(self.wanted.fps);
        let field = number::drag(ui.ctx(), &mut fps).range(1.0..=1000.0).max_decimals(3).suffix(" fps");
        if named(ui.add(field), "Frame rate").changed() {
            self.wanted.fps = fps;
        }
    }

    fn output(&self) -> anyhow::Result<Output> {
        let mut output = Output::new(self.path.trim()).map_err(anyhow::Error::msg)?;
        output.sheet = (self.is_sprite_sheet && output.is_still()).then_some(self.grid);
        output.alpha = self.alpha && output.format.has_alpha();
        output.deep = self.sixteen_bits && output.format == FileFormat::Png;
        Ok(output)
    }

    fn settings(&self) -> anyhow::Result<ExportSettings> {
        let output = self.output()?;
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
    let arrangement = match output.sheet {
        Some(_) => Arrangement::SpriteSheet,
        None if output.is_sequence() => Arrangement::Sequence,
        None => Arrangement::OneFile,
    };
    KINDS.iter().position(|kind| kind.format == output.format && kind.arrangement == arrangement).unwrap_or(0)
}

impl FileKind {
    /// Returns `path` with this kind's ending. A sequence gets a folder of its own.
    fn rename(self, path: &Path) -> PathBuf {
        const NUMBER: &str = "%05d";
        let mut stem = path.with_extension("");
        if stem.ends_with(NUMBER) {
            stem.pop();
        }
        if self.arrangement == Arrangement::Sequence {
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
