//! The sheet that asks what to export.

use std::path::{Path, PathBuf};

use egui::{Button, Context, TextEdit, Ui};

use super::number;
use super::theme::{self, muted, named};
use super::{Command, DeskCommand, View};
use crate::export::{self, Format, LARGEST_SIDE, Natural, Output, Settings};

/// Each with whether it is a numbered sequence.
const KINDS: [(&str, Format, bool); 8] = [
    ("MP4 video", Format::Mp4, false),
    ("WebM video", Format::WebM, false),
    ("ProRes video", Format::ProRes, false),
    ("Animated GIF", Format::Gif, false),
    ("PNG picture", Format::Png, false),
    ("EXR picture", Format::Exr, false),
    ("PNG sequence", Format::Png, true),
    ("EXR sequence", Format::Exr, true),
];
const SIZES: [(&str, [u32; 2]); 5] = [
    ("720p", [1280, 720]),
    ("1080p", [1920, 1080]),
    ("4K", [3840, 2160]),
    ("Square", [1080, 1080]),
    ("Upright", [1080, 1920]),
];
const WIDTH: f32 = 340.0;

/// It keeps its settings from one export to the next.
pub struct Sheet {
    pub is_open: bool,
    path: String,
    natural: Natural,
    wanted: Natural,
    start: f64,
    time: f64,
    supersample: u32,
    alpha: bool,
    deep: bool,
}

impl Sheet {
    pub fn open(last: Option<Self>, view: &View) -> Option<Self> {
        let natural = view.desk.natural?;
        let kind = last.as_ref().and_then(|last| Output::new(&last.path).ok()).map_or(0, |output| kind_of(&output));
        let path = renamed(&export::dated(view.path, export::EXPORTS, "mp4"), kind).to_string_lossy().into_owned();
        let fresh = Self {
            is_open: true,
            path,
            natural,
            wanted: natural,
            start: 0.0,
            time: view.clock.time(),
            supersample: 1,
            alpha: false,
            deep: false,
        };
        Some(match last.filter(|last| last.natural == natural) {
            Some(last) => Self { is_open: true, path: fresh.path, time: fresh.time, ..last },
            None => fresh,
        })
    }

    pub fn show(&mut self, ctx: &Context, commands: &mut Vec<Command>) {
        let frame = theme::card(theme::LINE).fill(theme::PANEL).inner_margin(20);
        // A field that is being typed into has the focus, and keeps its Enter.
        let entered =
            ctx.memory(|memory| memory.focused().is_none()) && ctx.input(|input| input.key_pressed(egui::Key::Enter));
        let sheet = egui::Modal::new(egui::Id::unique("export")).frame(frame).show(ctx, |ui| {
            ui.set_width(WIDTH + 90.0);
            ui.heading("Export");
            ui.add_space(6.0);
            egui::Grid::new("export").min_col_width(74.0).spacing([16.0, 8.0]).show(ui, |ui| self.fields(ui));
            ui.add_space(10.0);
            let settings = self.settings().and_then(|settings| settings.check().map(|()| settings));
            super::panel::row_from_right(ui, |ui| {
                let taken = settings.as_ref().is_ok_and(|settings| settings.output.path.exists());
                let confirm = Button::new(if taken { "Replace" } else { "Start" }).fill(ui.visuals().selection.bg_fill);
                let confirmed = ui.add_enabled(settings.is_ok(), confirm).clicked() || entered && settings.is_ok();
                self.is_open = !(ui.button("Cancel").clicked() || confirmed);
                match settings {
                    Ok(settings) if confirmed => commands.push(Command::Desk(DeskCommand::Export(Box::new(settings)))),
                    Ok(_) => {}
                    Err(fault) => _ = ui.add(egui::Label::new(muted(fault.to_string()).color(theme::ERROR)).wrap()),
                }
            });
        });
        self.is_open &= !sheet.should_close();
    }

    fn fields(&mut self, ui: &mut Ui) {
        let output = Output::new(self.path.trim()).ok();
        let (mut kind, is_still) = (output.as_ref().map_or(0, kind_of), output.as_ref().is_some_and(Output::is_still));
        let format = KINDS[kind].1;
        row(ui, "Format", |ui| {
            let list =
                super::controls::drop_down(ui, "format")
                    .width(140.0)
                    .show_index(ui, &mut kind, KINDS.len(), |kind| KINDS[kind].0);
            if named(list, "Format").changed() {
                self.path = renamed(Path::new(&self.path), kind).to_string_lossy().into_owned();
            }
            if format != Format::Mp4 {
                ui.checkbox(&mut self.alpha, "Alpha");
            }
            if format == Format::Png {
                ui.checkbox(&mut self.deep, "16 bits");
            }
        });
        row(ui, "Size", |ui| {
            let [width, height] = &mut self.wanted.size;
            named(ui.add(number::drag(ui.ctx(), width).range(1..=LARGEST_SIDE)), "Width");
            ui.label(muted("×"));
            named(ui.add(number::drag(ui.ctx(), height).range(1..=LARGEST_SIDE)), "Height");
            let known = SIZES.iter().find(|(_, size)| *size == self.wanted.size).map_or("Other", |(name, _)| name);
            let list = super::controls::drop_down(ui, "size").width(90.0).selected_text(known).show_ui(ui, |ui| {
                SIZES.iter().for_each(|&(name, size)| _ = ui.selectable_value(&mut self.wanted.size, size, name));
            });
            named(list.response, "Usual sizes");
        });
        let ctx = ui.ctx().clone();
        let seconds =
            |value, least| number::drag(&ctx, value).range(least..=1e9).speed(0.05).max_decimals(3).suffix(" s");
        row(ui, "Time", |ui| {
            if is_still {
                named(ui.add(seconds(&mut self.time, 0.0)), "At");
                return;
            }
            named(ui.add(seconds(&mut self.wanted.seconds, 0.01)), "Length");
            ui.label(muted("from"));
            named(ui.add(seconds(&mut self.start, 0.0)), "From");
            ui.label(muted("at"));
            let mut fps = format.rate_for(self.wanted.fps);
            if named(
                ui.add(number::drag(ui.ctx(), &mut fps).range(1.0..=1000.0).max_decimals(3).suffix(" fps")),
                "Frame rate",
            )
            .changed()
            {
                self.wanted.fps = fps;
            }
        });
        row(ui, "Samples", |ui| {
            for (side, name) in [(1, "1"), (2, "4"), (3, "9"), (4, "16")] {
                ui.selectable_value(&mut self.supersample, side, name);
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

    fn settings(&self) -> anyhow::Result<Settings> {
        let mut output = Output::new(self.path.trim()).map_err(anyhow::Error::msg)?;
        (output.alpha, output.deep) =
            (self.alpha && output.format != Format::Mp4, self.deep && output.format == Format::Png);
        let is_still = output.is_still();
        Ok(Settings {
            size: Some(self.wanted.size),
            time: if is_still { self.time } else { self.start },
            duration: (!is_still).then_some(self.wanted.seconds),
            fps: (self.wanted.fps != self.natural.fps).then(|| output.format.rate_for(self.wanted.fps)),
            supersample: self.supersample,
            ..Settings::new(output)
        })
    }
}

fn row(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    ui.label(title);
    ui.horizontal(contents);
    ui.end_row();
}

fn kind_of(output: &Output) -> usize {
    KINDS
        .iter()
        .position(|&(_, format, numbered)| (format, numbered) == (output.format, output.is_sequence()))
        .unwrap_or(0)
}

/// A sequence gets a folder of its own.
fn renamed(path: &Path, kind: usize) -> PathBuf {
    const NUMBER: &str = "%05d";
    let (_, format, is_sequence) = KINDS[kind];
    let stem = path.with_extension("");
    let stem = stem.parent().filter(|_| stem.ends_with(NUMBER)).unwrap_or(&stem);
    if is_sequence { stem.join(NUMBER) } else { stem.to_owned() }.with_added_extension(format.ending())
}
