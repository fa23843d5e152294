//! This module prints the timings of each shader as they come, and then their means beside the project's targets.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use shaderlive::internals::files::disk;
use shaderlive::internals::gpu::Gpu;

use crate::common::median;
use crate::saves::{self, Measured, Settings, Timing};

enum Target {
    AtLeast(f64),
    AtMost(f64),
    None,
}

/// Stops once `count` shaders have been measured. One that cannot be measured is named, with the reason.
pub fn saves(gpu: &Gpu, files: &[PathBuf], count: usize, settings: &Settings) -> Result<()> {
    println!("\n| shader | lines | event | baseline | first picture | its width | full | exact |");
    println!("|---|---:|---|---:|---:|---|---:|---:|");
    let mut all = Vec::new();
    let mut left_out = Vec::new();
    for path in files {
        let name = disk::stem(path);
        match saves::measure(gpu, path, settings) {
            Ok(measured) => {
                print_shader(&name, &measured);
                all.push((name.to_string(), measured));
            }
            Err(error) => {
                println!("| {name} | | left out: {} |", format!("{error:#}").replace('\n', " "));
                left_out.push(name.to_string());
            }
        }
        if all.len() == count {
            break;
        }
    }
    ensure!(!all.is_empty(), "no shader could be measured");
    print_summary(&all);
    if !left_out.is_empty() {
        println!("\nLeft out: {}", left_out.join(", "));
    }
    Ok(())
}

fn print_shader(name: &str, measured: &Measured) {
    let cells = |Timing { baseline, first, full, exact }: Timing| {
        let preview = if first.is_preview { ", preview" } else { "" };
        format!("{baseline:.1} | {:.1} | {:.2}{preview} | {full:.1} | {exact:.1}", first.took, first.width)
    };
    println!("| {name} | {} | open | {} |", measured.lines, cells(measured.open));
    println!("| | | code | {} |", cells(measured.code));
    println!("| | | number | {} |", cells(measured.number));
    println!("| | | frame | {:.2} | | | | {:.2} |", measured.baseline_frame, measured.frame);
}

fn print_summary(all: &[(String, Measured)]) {
    let mean = |ratio: &dyn Fn(&Measured) -> f64| {
        (all.iter().map(|(_, measured)| ratio(measured).ln()).sum::<f64>() / all.len() as f64).exp()
    };
    let sooner = |timing: Timing| timing.baseline / timing.first.took;
    let edits = || all.iter().flat_map(|(name, it)| [(name, "code", it.code), (name, "number", it.number)]);
    let lateness = |timing: &Timing| timing.first.took - timing.baseline;

    println!("\n| over {} shaders; ratios are geometric means | figure | target |\n|---|---:|---|", all.len());
    print_row("code edit: first picture, times sooner", mean(&|it| sooner(it.code)), Target::AtLeast(4.0));
    print_row("number edit: first picture, times sooner", mean(&|it| sooner(it.number)), Target::AtLeast(10.0));
    print_row("opening: first picture, times sooner", mean(&|it| sooner(it.open)), Target::None);
    if let Some((name, kind, timing)) = edits().max_by(|a, b| lateness(&a.2).total_cmp(&lateness(&b.2))) {
        let title = format!("latest first picture, ms after the baseline's ({name}, {kind})");
        print_row(&title, lateness(&timing), Target::AtMost(5.0));
    }
    let width = |timing: fn(&Measured) -> Timing| median(all.iter().map(|(_, it)| timing(it).first.width));
    print_row("code edit: median share of the width", width(|it| it.code), Target::AtLeast(0.25));
    print_row("number edit: median share of the width", width(|it| it.number), Target::AtLeast(0.25));
    print_row(
        "both edits: median share of the width",
        median(edits().map(|(.., it)| it.first.width)),
        Target::AtLeast(0.25),
    );
    let previews = all.iter().filter(|(_, it)| it.code.first.is_preview).count();
    print_row("code edit: share of shaders with a preview", previews as f64 / all.len() as f64, Target::None);
    let exact = mean(&|it| it.code.exact / it.code.baseline);
    print_row("code edit: exact picture, over the baseline's time", exact, Target::AtMost(1.15));
    print_row("number edit: full picture, times sooner", mean(&|it| it.number.baseline / it.number.full), Target::None);
    print_row("steady frame, over the baseline's", mean(&|it| it.frame / it.baseline_frame), Target::AtMost(1.1));
}

fn print_row(title: &str, figure: f64, target: Target) {
    let verdict = |is_met: bool| if is_met { "met" } else { "missed" };
    let target = match target {
        Target::AtLeast(least) => format!("{least} or more: {}", verdict(figure >= least)),
        Target::AtMost(most) => format!("{most} or less: {}", verdict(figure <= most)),
        Target::None => String::new(),
    };
    println!("| {title} | {figure:.2} | {target} |");
}
