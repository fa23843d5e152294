//! This module times the language server's answers, from sending a keystroke to reading the answer.

use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;

use crate::editor::{Editor, place, range};
use crate::trial::median;

const KEYS: usize = 31;
const LINES_OF_A_SHAPE: usize = 8;
/// Each keystroke changes this line, counted from 0.
const TYPED_LINE: usize = 4;

/// Returns an effect of about this many lines. The last few shapes have one mistake each.
fn effect(lines: usize, mistakes: usize) -> String {
    let count = lines / LINES_OF_A_SHAPE;
    let shape = |index: usize| {
        let radius = if index + mistakes >= count { format!("radius{index}") } else { "0.25".into() };
        format!(
            "// The distance to a ring.\nfn shape{index}(p: vec3f) -> f32 {{
    let c = p - vec3f(0.{index}, 0.5, 1.5);
    let a = params.time * params.speed;
    let q = vec3f(c.x * cos(a) - c.y * sin(a), c.x * sin(a) + c.y * cos(a), c.z);
    return length(vec2f(length(q.xz) - {radius}, q.y)) - 0.05;\n}}\n"
        )
    };
    let shapes: String = (0..count).map(shape).collect();
    let joins: String = (0..count).map(|index| format!("    d = min(d, shape{index}(p));\n")).collect();
    format!(
        "#include <noise>\nstruct Params {{ time: f32, speed: f32 }}\n@group(0) @binding(0) var<uniform> params: Params;
fn field(p: vec3f) -> f32 {{\n    var d = shape0(p) + 1.0;\n{joins}    return d;\n}}\n{shapes}\
@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {{ return vec4f(field(uv.xyy)); }}\n"
    )
}

struct OpenEffect {
    editor: Editor,
    path: PathBuf,
    _folder: tempfile::TempDir,
}

impl OpenEffect {
    fn start(program: &str, text: &str) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("rings.wgsl");
        std::fs::write(&path, text)?;
        let mut editor = Editor::start(program, folder.path(), json!({}))?;
        editor.open(&path, text)?;
        editor.problems(&path)?;
        Ok(Self { editor, path, _folder: folder })
    }

    /// Returns a table's cell with the median and the slowest time from a keystroke to the end of `wait`.
    fn time(&mut self, wait: impl Fn(&mut Self) -> Result<()>) -> Result<String> {
        let mut times = Vec::new();
        for key in 0..KEYS {
            let digit =
                json!([{ "range": range([[TYPED_LINE, 26], [TYPED_LINE, 27]]), "text": (key % 10).to_string() }]);
            let started = Instant::now();
            self.editor.change(&self.path, digit)?;
            wait(self)?;
            times.push(started.elapsed());
            sleep(Duration::from_millis(100));
        }
        self.editor.problems(&self.path)?;
        let slowest = times.iter().max().copied().unwrap_or_default().as_secs_f64() * 1e3;
        Ok(format!("{:.1} ({slowest:.1})", median(times).unwrap_or_default()))
    }

    fn time_request(&mut self, method: &str, column: usize) -> Result<String> {
        self.time(|open| {
            let answer = open.editor.ask(method, place(&open.path, [TYPED_LINE, column]))?;
            ensure!(answer.is_object() && answer["items"] != json!([]), "`{method}` has no answer");
            Ok(())
        })
    }

    fn time_problems(&mut self, count: usize) -> Result<String> {
        self.time(|open| {
            let problems = open.editor.problems(&open.path)?;
            ensure!(problems.len() == count, "the problems are {problems:?}");
            Ok(())
        })
    }
}

pub fn report(program: &str) -> Result<()> {
    println!(
        "| lines | completion | hover | no problems | 1 error | 3 errors | 5 errors |\n|---:|{}",
        "---:|".repeat(6)
    );
    for lines in [1000, 10_000] {
        let mut clean = OpenEffect::start(program, &effect(lines, 0))?;
        // The completion is of `s`, which most names match.
        let mut cells =
            vec![clean.time_request("textDocument/completion", 13)?, clean.time_request("textDocument/hover", 14)?];
        for mistakes in [0, 1, 3, 5] {
            cells.push(OpenEffect::start(program, &effect(lines, mistakes))?.time_problems(mistakes)?);
        }
        println!("| {lines} | {} |", cells.join(" | "));
    }
    Ok(())
}
