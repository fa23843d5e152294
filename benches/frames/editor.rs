//! The editor in a long file: what a keystroke costs the frame thread, and how soon a dragged number shows.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use egui::{Event, Modifiers, PointerButton, Pos2, Rect, pos2, vec2};
use shaderlive::gpu::Gpu;
use shaderlive::live::Journal;
use shaderlive::source::Document;
use shaderlive::ui::{self, Interface, View};

use crate::viewer::{Viewer, median, milliseconds_since};

const BEAT: Duration = Duration::from_micros(16_667);
const LINES: usize = 5000;

/// What the window does in a frame, without the window.
struct Desk<'a> {
    path: &'a Path,
    viewer: Viewer,
    egui: egui::Context,
    interface: Interface,
    journal: Journal,
}

impl Desk<'_> {
    /// Returns the milliseconds of all but the picture, and whether the frame was the first to show an edit.
    fn frame(&mut self, events: Vec<Event>) -> Result<(f64, bool)> {
        let (started, revision) = (Instant::now(), self.interface.editor.documents[0].revision());
        let session = &mut self.viewer.session;
        session.update();
        let (thumbnails, desk, clock) = Default::default();
        let view = View {
            path: self.path,
            folder: self.path,
            effects: &[],
            tuning: session.tuning(),
            clock: &clock,
            problems: &[],
            thumbnails: &thumbnails,
            desk: &desk,
            status: session.status(),
            frame_time: None,
            fullscreen: false,
        };
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(1920.0, 1080.0)));
        let mut output = self.egui.run_ui(egui::RawInput { events, screen_rect, ..Default::default() }, |ui| {
            _ = self.interface.show(ui, &view)
        });
        output.textures_delta.clear();
        std::hint::black_box(self.egui.tessellate(output.shapes, 1.0));
        let document = &self.interface.editor.documents[0];
        if document.revision() != revision {
            self.journal.note(document);
            session.set_unsaved(vec![(self.path.into(), document.text().into())]);
        }
        let spent = milliseconds_since(started);
        let has_shown = self.viewer.frame()?.reload.is_some();
        std::thread::sleep(BEAT.saturating_sub(started.elapsed()));
        Ok((spent, has_shown))
    }

    fn button(&mut self, pos: Pos2, pressed: bool) -> Result<()> {
        self.frame(vec![Event::PointerMoved(pos)])?;
        self.frame(vec![Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        }])
        .map(drop)
    }
}

pub fn table(gpu: &Gpu, folder: &Path, size: [u32; 2]) -> Result<()> {
    let head = format!(
        "@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {{ return vec4f(shape0(uv) *\n0.5{}); }}\n// A comment.\n",
        "0".repeat(25)
    );
    let function = |index| {
        format!(
            "/* Shape {index}. */\nfn shape{index}(p: vec2f) -> f32 {{\n    let q = p * {index}.5 - vec2f(0.25, sin(p.x));\n    return length(q) - 0.{index};\n}}\n"
        )
    };
    let path = &folder.join("long.wgsl");
    std::fs::write(path, head + &(0..LINES / 5).map(function).collect::<String>())?;
    let (mut document, mut interface, egui) = (Document::open(path), Interface::default(), egui::Context::default());
    let journal = Journal::open(folder, &mut document, || ());
    ui::install(&egui);
    interface.editor.is_open = true;
    interface.editor.documents.push(document);
    let mut desk = Desk { path, viewer: Viewer::open(gpu, path, size)?, egui, interface, journal };
    desk.frame(Vec::new())?;

    // The long number fills the start of the second line, and the comment is on the third.
    let (number, comment) = (pos2(860.0, 64.0), pos2(1300.0, 82.0));
    desk.button(number, true)?;
    let mut waits = Vec::new();
    for step in 1..=30_u8 {
        let mut events = vec![Event::PointerMoved(number + vec2(9.0 * f32::from(step), 0.0))];
        let shown = (1..100).find(|_| desk.frame(std::mem::take(&mut events)).is_ok_and(|(_, has_shown)| has_shown));
        waits.push(f64::from(shown.context("a dragged number never showed")?));
    }
    desk.button(number, false)?;
    [true, false].into_iter().try_for_each(|pressed| desk.button(comment, pressed))?;
    let costs = (0..120).map(|_| Ok(desk.frame(vec![Event::Text("x".into())])?.0)).collect::<Result<Vec<_>>>()?;
    ensure!(desk.interface.editor.documents[0].text().contains(&"x".repeat(120)), "the keys went astray");

    println!("\n| in {LINES} lines | median | worst |\n|---|---:|---:|");
    for (name, figures) in [("frames until a dragged number shows", waits), ("a keystroke, on the frame thread", costs)]
    {
        println!(
            "| {name} | {:.2} | {:.2} |",
            median(figures.iter().copied()),
            figures.iter().copied().fold(0.0, f64::max)
        );
    }
    Ok(())
}
