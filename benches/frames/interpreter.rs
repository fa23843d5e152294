//! This module compares the interpreter with the exact build at full size, and times the making of bytecode.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Error, Result};
use regex_lite::Regex;
use shaderlive::internals::bytecode::Unsupported;
use shaderlive::internals::compile::{BuiltJob, Program};
use shaderlive::internals::diagnostic::File;
use shaderlive::internals::effect::Effect;
use shaderlive::internals::export::{Image, PictureReader};
use shaderlive::internals::gpu::Gpu;
use shaderlive::internals::params::{Inputs, Moment, UserValues};
use shaderlive::internals::pipeline::{Pipeline, PipelineKey, Plan, Variant};
use shaderlive::internals::render::{Executor, Pace};
use shaderlive::internals::source::Source;

use crate::common::{median, median_of, milliseconds_since};

/// A pixel matches if no channel is further than this from the exact one, out of 255.
const TOLERANCE: u8 = 2;
/// A picture matches if this share of its pixels does.
const MATCHING_SHARE: f64 = 0.99;

struct Comparison {
    bytecode_milliseconds: f64,
    bytecode_bytes: usize,
    matching_share: f64,
    has_sine_hash: bool,
    exact_milliseconds: f64,
    slowdown: f64,
}

struct Comparer<'a> {
    gpu: &'a Gpu,
    size: [u32; 2],
    interpreters: HashMap<PipelineKey, Arc<Pipeline>>,
    compile_milliseconds: Vec<f64>,
}

pub fn table(gpu: &Gpu, files: &[PathBuf], size: [u32; 2]) -> Result<()> {
    println!("\n| shader | making bytecode | its KiB | pixels that match | exact frame | interpreted over exact |");
    println!("|---|---|---|---|---|---|");
    let mut comparer = Comparer { gpu, size, interpreters: HashMap::new(), compile_milliseconds: Vec::new() };
    let mut compared = Vec::new();
    for path in files {
        let name = path.file_stem().unwrap_or_default().display();
        match comparer.compare(path) {
            Ok(it) => {
                println!(
                    "| {name} | {:.2} | {} | {:.1}%{} | {:.2} | {:.1}x |",
                    it.bytecode_milliseconds,
                    it.bytecode_bytes >> 10,
                    100.0 * it.matching_share,
                    if it.has_sine_hash { ", sine hash" } else { "" },
                    it.exact_milliseconds,
                    it.slowdown,
                );
                compared.push(it);
            }
            Err(reason) => println!("| {name} | {reason:#} | | | | |"),
        }
    }
    println!("\n{} of {} ran.", compared.len(), files.len());
    for (has_sine_hash, title) in [(false, "without"), (true, "with")] {
        let group = || compared.iter().filter(|it| it.has_sine_hash == has_sine_hash);
        let matching = group().filter(|it| it.matching_share >= MATCHING_SHARE).count();
        println!("{matching} of the {} {title} a sine hash match.", group().count());
    }
    if !compared.is_empty() {
        let slowdown = (compared.iter().map(|it| it.slowdown.ln()).sum::<f64>() / compared.len() as f64).exp();
        println!("An interpreted frame takes {slowdown:.1}x the exact one, as a geometric mean.");
        println!(
            "Making bytecode takes a median of {:.2} ms.",
            median(compared.iter().map(|it| it.bytecode_milliseconds))
        );
        println!("Building each interpreter took {:.0?} ms.", comparer.compile_milliseconds);
    }
    Ok(())
}

/// Looks for a function that takes a fraction, and has a statement with a sine, cosine or tangent in it that is either
/// inside `fract` or beside a number of 1,000 or more.
fn has_sine_hash(text: &str) -> Result<bool> {
    let comment = Regex::new("//.*")?;
    let sine = Regex::new(r"\b(sin|cos|tan)\(")?;
    let magnifies = Regex::new(r"(?s)fract\(.*\b(sin|cos|tan)\(|[^\w.](\d{4}|[\d.]+e[3-9])")?;
    let code = comment.replace_all(text, "");
    let mut functions = code.split("fn ").filter(|function| function.contains("fract(") || function.contains("mod_"));
    Ok(functions.any(|function| function.split(';').any(|it| sine.is_match(it) && magnifies.is_match(it))))
}

/// Times the making of bytecode for ray marchers of growing length.
pub fn growth(gpu: &Gpu) -> Result<()> {
    println!("\n| lines | making bytecode |\n|---|---|");
    for lines in [100, 1000, 3000, 10_000] {
        let text = marcher(lines);
        let plan = plan(gpu, Source::join(File::new("marcher.wgsl", &text)))?;
        println!("| {} | {:.2} |", text.lines().count(), time_bytecode(gpu, &plan)?);
    }
    Ok(())
}

/// Its distance function, which is nearly all of it, is inlined three times.
fn marcher(lines: usize) -> String {
    let shapes = lines / 10;
    let shape = |n: usize| {
        format!(
            "fn shape{n}(at: vec3f) -> f32 {{
    var p = at - vec3f({n}.1, sin(time + {n}.2), {n}.3);
    p = vec3f(mat2x2f(0.8, 0.6, -0.6, 0.8) * p.xy, p.z);
    if p.y > {n}.4 {{
        return length(p) - 0.5;
    }}
    let q = abs(p) - vec3f(0.3, 0.4, 0.{n});
    return length(max(q, vec3f(0))) + min(max(q.x, max(q.y, q.z)), 0);
}}\n"
        )
    };
    let functions: String = (0..shapes).map(shape).collect();
    let calls: String = (0..shapes).map(|n| format!("    d = min(d, shape{n}(p));\n")).collect();
    format!(
        "@group(0) @binding(0) var<uniform> time: f32;
{functions}fn scene(p: vec3f) -> f32 {{ var d = 1e3;\n{calls}return d; }}
@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {{
    var p = vec3f(0, 0, -5);
    for (var i = 0; i < 64; i++) {{ p += normalize(vec3f(uv, 1)) * scene(p); }}
    return vec4f(scene(p + vec3f(0, 0.1, 0)) - scene(p));
}}"
    )
}

fn plan(gpu: &Gpu, source: Source) -> Result<Plan> {
    let effect = Effect::analyse(source, None, gpu.capabilities()).effect.context("it has errors")?;
    Ok(Plan::new(effect.clone(), UserValues::default().values(&effect), gpu.driver)?)
}

/// Returns the interpreted variant of each job that has a fragment stage.
fn variants(gpu: &Gpu, plan: &Plan) -> Result<Vec<Option<Variant>>> {
    let variants = plan.jobs.iter().map(|job| match job.interpreted(gpu.driver) {
        Err(Unsupported::NoFragmentStage) => Ok(None),
        other => Ok(Some(other?)),
    });
    variants.collect()
}

fn time_bytecode(gpu: &Gpu, plan: &Plan) -> Result<f64> {
    median_of(5, |_| {
        let started = Instant::now();
        variants(gpu, plan)?;
        Ok(milliseconds_since(started))
    })
}

impl Comparer<'_> {
    fn compare(&mut self, path: &Path) -> Result<Comparison> {
        let plan = plan(self.gpu, Source::load(path))?;
        let bytecode_milliseconds = time_bytecode(self.gpu, &plan)?;
        let exact = Program::build(self.gpu, &plan)?;
        let mut preview = exact.clone();
        let mut bytecode_bytes = 0;
        for (job, variant) in preview.jobs.iter_mut().zip(variants(self.gpu, &plan)?) {
            let Some(variant) = variant else { continue };
            bytecode_bytes += variant.interpreted.as_ref().map_or(0, |it| it.bytecode.size_in_bytes());
            *job = BuiltJob { pipeline: self.interpreter(&variant)?, variant: Arc::new(variant), ..job.clone() };
        }
        let (exact_picture, exact_milliseconds) = self.draw(exact).context("the exact frame failed")?;
        let (picture, milliseconds) = self.draw(preview).ok().context("it takes too many steps, or too long")?;
        let matches =
            |(a, b): &(&[u8; 3], &[u8; 3])| (0..3).all(|channel| a[channel].abs_diff(b[channel]) <= TOLERANCE);
        let matching = picture.pixels.iter().zip(&exact_picture.pixels).filter(matches).count();
        Ok(Comparison {
            bytecode_milliseconds,
            bytecode_bytes,
            matching_share: matching as f64 / picture.pixels.len() as f64,
            has_sine_hash: has_sine_hash(&plan.effect.source.text)?,
            exact_milliseconds,
            slowdown: milliseconds / exact_milliseconds,
        })
    }

    fn interpreter(&mut self, variant: &Variant) -> Result<Arc<Pipeline>> {
        let desc = &variant.pipeline_desc;
        if !self.interpreters.contains_key(&desc.key) {
            let started = Instant::now();
            self.interpreters.insert(desc.key, Arc::new(Pipeline::build(self.gpu, desc).map_err(Error::msg)?));
            self.compile_milliseconds.push(milliseconds_since(started));
        }
        Ok(self.interpreters[&desc.key].clone())
    }

    /// Returns the picture of a program's second frame, and that frame's milliseconds.
    fn draw(&self, program: Program) -> Result<(Image, f64)> {
        let program = Arc::new(program);
        let mut executor = Executor::new(self.gpu.clone(), true);
        let (integrals, keyboard) = Default::default();
        let milliseconds = median_of(1, |frame| {
            let moment = Moment {
                time: 2.0 + frame as f64 / 60.0,
                delta_time: 1.0 / 60.0,
                frame: frame as u64,
                ..Default::default()
            };
            let inputs = Inputs {
                values: &program.plan.values,
                integrals: &integrals,
                keyboard: &keyboard,
                moment,
                size: self.size,
            };
            let started = Instant::now();
            executor.draw(&program, &inputs, Pace::Advance)?;
            self.gpu.wait().map_err(Error::msg)?;
            executor.check()?;
            Ok(milliseconds_since(started))
        })?;
        Ok((PictureReader::new(self.gpu.clone()).read(executor.picture().context("nothing was drawn")?)?, milliseconds))
    }
}
