//! This module measures what a model costs the frame thread, as its vertices and its parts grow.

use std::path::Path;

use anyhow::Result;
use shaderlive::internals::gpu::Gpu;

use crate::common::median_of;
use crate::samples::gltf_builder::Gltf;
use crate::samples::models::{EFFECT, in_parts, skinned};
use crate::viewer::Viewer;

/// Returns this thread's processor time. The clock on the wall would count a software driver's threads, which take its core.
fn thread_milliseconds() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: The call only writes `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 * 1e3 + time.tv_nsec as f64 / 1e6
}

pub fn table(gpu: &Gpu, folder: &Path) -> Result<()> {
    println!("\n| animated model | the frame thread's processor time | at ten times the size |\n|---|---:|---:|");
    type Make = fn(usize) -> Gltf;
    let cases: [(&str, Make); 5] = [
        ("one part", |_| in_parts(1, 1, "OPAQUE")),
        ("100,000 vertices on 100 joints", |times| skinned(100_000 * times)),
        ("500 parts with 20 materials", |times| in_parts(500 * times, 20 * times, "OPAQUE")),
        ("500 parts with a material each", |times| in_parts(500 * times, 500 * times, "OPAQUE")),
        ("the same, all blended", |times| in_parts(500 * times, 500 * times, "BLEND")),
    ];
    for (title, make) in cases {
        let host_time = |times| {
            make(times).write(&folder.join("model.gltf"));
            std::fs::write(folder.join("model.wgsl"), EFFECT)?;
            let mut viewer = Viewer::open(gpu, &folder.join("model.wgsl"), [320, 180])?;
            median_of(31, |_| {
                let before = thread_milliseconds();
                viewer.host_time()?;
                Ok(thread_milliseconds() - before)
            })
        };
        println!("| {title} | {:.2} | {:.2} |", host_time(1)?, host_time(10)?);
    }
    Ok(())
}
