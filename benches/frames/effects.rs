//! This module measures what the shipped effects, many passes and large files cost.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use shaderlive::internals::gpu::Gpu;
use shaderlive::internals::source::embedded;

use crate::common::{median, median_of, milliseconds_since};
use crate::scene::{Scene, Size};
use crate::viewer::Viewer;

const REFERENCE: [&str; 7] = ["rain", "water", "wind", "ripples", "zigzag", "lighting", "partial_lighting"];
const COVERING: [&str; 3] = ["starter", "pulse", "sculpture"];

fn write_examples(folder: &Path, names: &[&str]) -> Result<Vec<PathBuf>> {
    embedded::examples().try_for_each(|(name, text)| std::fs::write(folder.join(format!("{name}.wgsl")), text))?;
    Ok(names.iter().map(|name| folder.join(format!("{name}.wgsl"))).collect())
}

/// Writes our own shaders of one pass that covers the window: examples, and ray-marched scenes.
pub fn write_covering(folder: &Path, size: [u32; 2]) -> Result<Vec<PathBuf>> {
    let mut paths = write_examples(folder, &COVERING)?;
    for (name, shapes) in [("small", Size::Small), ("medium", Size::Medium)] {
        let path = folder.join(format!("{name}.wgsl"));
        std::fs::write(&path, Scene::new(shapes, size).text())?;
        paths.push(path);
    }
    Ok(paths)
}

pub fn reference(gpu: &Gpu, folder: &Path, size: [u32; 2]) -> Result<()> {
    println!("\n| effect | frame | host time | resources made in 40 frames |\n|---|---:|---:|---:|");
    for (name, path) in REFERENCE.into_iter().zip(write_examples(folder, &REFERENCE)?) {
        let mut viewer = Viewer::open(gpu, &path, size)?;
        let created = gpu.resources_created();
        let frame = median(viewer.frames(30)?);
        let host = median_of(9, |_| viewer.host_time())?;
        println!("| {name} | {frame:.1} | {host:.2} | {} |", gpu.resources_created() - created);
    }
    Ok(())
}

/// The file is loaded but not drawn, so that only the loading shows in the frames.
pub fn large_files(gpu: &Gpu, folder: &Path) -> Result<()> {
    const SIDE: u32 = 708;
    image::RgbImage::from_fn(7680, 4320, |x, y| image::Rgb([x as u8, y as u8, (x ^ y) as u8]))
        .save(folder.join("large.png"))?;
    let mut obj = String::new();
    for (x, y) in (0..=SIDE).flat_map(|y| (0..=SIDE).map(move |x| (x, y))) {
        writeln!(
            obj,
            "v {x} {y} {}\nvt {} {}",
            (x ^ y) % 3,
            f64::from(x) / f64::from(SIDE),
            f64::from(y) / f64::from(SIDE)
        )?;
        let [a, b, c, d] = [0, 1, SIDE + 2, SIDE + 1].map(|step| y * (SIDE + 1) + x + step + 1);
        if x < SIDE && y < SIDE {
            writeln!(obj, "f {a}/{a} {b}/{b} {c}/{c} {d}/{d}")?;
        }
    }
    // Faces may only name vertices that came before them.
    let (faces, vertices): (Vec<_>, Vec<_>) = obj.lines().partition(|line| line.starts_with('f'));
    std::fs::write(folder.join("large.obj"), [vertices, faces].concat().join("\n"))?;

    let text = |image: &str, mesh: &str| {
        format!(
            "#include <mesh>\n@group(0) @binding(0) var picture: texture_2d<f32>; // @image({image})
            // @draw({mesh}, instances = 0)\n@fragment fn main() -> @location(0) vec4f {{ return vec4f(1); }}"
        )
    };
    println!("\n| loading | takes | adds to the worst frame |\n|---|---:|---:|");
    for (title, image, mesh) in
        [("a 7680 x 4320 PNG", "\"large.png\"", "cube"), ("an OBJ of a million triangles", "white", "\"large.obj\"")]
    {
        let path = folder.join("loading.wgsl");
        std::fs::write(&path, text("white", "cube"))?;
        let mut viewer = Viewer::open(gpu, &path, [320, 180])?;
        let usual = median(viewer.frames(30)?);
        std::fs::write(&path, text(image, mesh))?;
        let saved = Instant::now();
        let worst = viewer.until_reloaded()?.into_iter().fold(0.0, f64::max);
        println!("| {title} | {:.0} | {:.1} |", milliseconds_since(saved), worst - usual);
    }
    Ok(())
}
