//! This module times the editor in a long file: what a keystroke costs the frame thread, and how soon a dragged number shows.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use egui::{Event, Key, Modifiers, pos2, vec2};
use shaderlive::internals::gpu::Gpu;

use crate::common::{Window, median, median_of};

const LINES: usize = 5000;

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
    let mut window = Window::open(gpu, path, size)?;
    window.app.interface.editor.is_open = true;
    window.settle()?;
    median_of(3, |_| window.frame(Vec::new()))?;

    // The long number fills the start of the second line, and the comment is on the third.
    let number = pos2(860.0, 64.0);
    let comment = pos2(1300.0, 82.0);
    window.button(number, true)?;
    let mut waits = Vec::new();
    for step in 1..=30_u8 {
        let mut events = vec![Event::PointerMoved(number + vec2(9.0 * f32::from(step), 0.0))];
        let reloads = window.reloads;
        let shown = (1..100).find(|_| window.frame(std::mem::take(&mut events)).is_ok() && window.reloads > reloads);
        waits.push(f64::from(shown.context("a dragged number never showed")?));
    }
    window.button(number, false)?;
    window.click(comment)?;
    let costs = (0..120).map(|_| window.frame(vec![Event::Text("x".into())])).collect::<Result<Vec<_>>>()?;
    ensure!(window.app.interface.editor.documents[0].text().contains(&"x".repeat(120)), "the keys went astray");

    // In code, each key also asks for completions and a signature, and with Alt+Z the whole file is wrapped again.
    let press = |modifiers, key| Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
    window.frame(vec![press(Modifiers::NONE, Key::Enter), press(Modifiers::ALT, Key::Z)])?;
    let code: String = format!("const c = {}", "smoothstep(0.0, 1.0, ".repeat(6)).chars().take(120).collect();
    let code_costs = code.chars().map(|key| window.frame(vec![Event::Text(key.into())])).collect::<Result<Vec<_>>>()?;
    ensure!(window.app.interface.editor.documents[0].text().contains(&code), "the keys went astray");
    window.close();

    println!("\n| in {LINES} lines | median | worst |\n|---|---:|---:|");
    for (name, figures) in [
        ("frames until a dragged number shows", waits),
        ("a keystroke, on the frame thread", costs),
        ("a keystroke with completion and wrapping", code_costs),
    ] {
        println!(
            "| {name} | {:.2} | {:.2} |",
            median(figures.iter().copied()),
            figures.iter().copied().fold(0.0, f64::max)
        );
    }
    Ok(())
}
