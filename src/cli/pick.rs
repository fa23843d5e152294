//! This module holds `render --pick`, which prints one pixel's colour, and every value on the way to it, as JSON.

use std::io::Write;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};

use crate::compile::{Prober, Program};
use crate::diagnostic::printable_json;
use crate::effect::Scalar;
use crate::export::{ExportJob, ExportSettings, ExportSource, Exporter};
use crate::gpu::Gpu;
use crate::probe::{ProbeGoal, Site, SiteRole, Trace, TraceEvent};
use crate::render::{CaptureRequest, PassCapture, Readings};

/// Without `pass`, it looks into the last of the effect's own passes that draws something visible there.
pub fn run(
    gpu: &Gpu,
    script: &ExportSource,
    settings: &ExportSettings,
    pixel: [u32; 2],
    pass: Option<&str>,
) -> Result<()> {
    let program = script.program_at(settings.time);
    let effect = &program.effect;
    let drawing: Vec<_> = effect.all_passes().enumerate().filter(|(_, (_, pass))| pass.raster().is_some()).collect();
    let is_wanted = |layer, found: &crate::effect::Pass| {
        pass.map_or(std::ptr::eq(layer, &**effect) && found.writes_screen, |name| found.name.text() == name)
    };
    let mut candidates = drawing.iter().rev().filter(|(_, (layer, pass))| is_wanted(*layer, pass)).peekable();
    let names: Vec<_> = drawing.iter().map(|(_, (_, pass))| pass.name.text()).collect();
    ensure!(
        pass.is_none() || candidates.peek().is_some(),
        "there is no fragment pass of that name; there are: {}",
        names.join(", ")
    );

    let draw =
        |program: Program| draw(gpu, ExportSource::new(Arc::new(program), script.values.clone()), settings, pixel);
    let mut prober = Prober::new(gpu.clone(), false);
    let mut probed_readings = None;
    let mut hit_pass = None;
    for &(index, (_, pass)) in candidates {
        let probe = prober
            .build(program, index, ProbeGoal::Log)
            .map_err(|reason| anyhow!("cannot look into `{}`: {reason}", pass.name.text()))?;
        let readings = draw(program.with_probes([Arc::new(probe)]))?;
        let is_hit = readings.trace.as_ref().is_some_and(|trace| !trace.events.is_empty());
        probed_readings = Some(readings);
        if is_hit {
            hit_pass = Some(pass.name.text());
            break;
        }
    }
    let readings = match probed_readings {
        Some(readings) => readings,
        None => draw(Program::clone(program))?,
    };
    let color = readings.survey.color().context("that pixel was not drawn")?;
    let trace = readings.trace.as_ref();
    let report = json!({
        "color": color.map(|channel| number(channel.to_string().parse().unwrap_or(f64::NAN), Scalar::F32)),
        "pass": hit_pass,
        "discarded": trace.is_some_and(Trace::was_discarded),
        "first_nan": trace.and_then(Trace::first_nan).map(place),
        "loops": trace.map(loops).unwrap_or_default(),
        "values": trace.map(values).unwrap_or_default(),
    });
    Ok(writeln!(std::io::stdout(), "{}", printable_json(&report))?)
}

fn draw(gpu: &Gpu, script: ExportSource, settings: &ExportSettings, pixel: [u32; 2]) -> Result<Readings> {
    let job = ExportJob::new(gpu, script, settings)?;
    let size @ [width, height] =
        job.size_of_only_frame().context("`--pick` needs one frame, with no tiles and no supersampling")?;
    ensure!(pixel[0] < width && pixel[1] < height, "that pixel is outside the picture of {width} x {height}");
    let mut capture = PassCapture::new(gpu);
    let mut exporter = Exporter::new(gpu.clone());
    capture.ask(&CaptureRequest {
        pick: Some([0, 1].map(|axis| (pixel[axis] as f32 + 0.5) / size[axis] as f32)),
        ..CaptureRequest::default()
    });
    exporter.executor().capture = Some(capture);
    exporter.draw_frames(&job, |_, _| Ok(()))?;
    exporter.executor().verify()?;
    exporter.executor().capture.as_ref().context("nothing was drawn")?.read().map_err(anyhow::Error::msg)
}

/// JSON has no NaN or infinity, so those are strings.
fn number(number: f64, scalar: Scalar) -> Value {
    match scalar {
        Scalar::Bool => json!(number != 0.0),
        Scalar::I32 | Scalar::U32 => json!(number as i64),
        _ if number.is_finite() => json!(number),
        _ => json!(number.to_string()),
    }
}

fn place(site: &Site) -> Value {
    json!({ "file": site.place.file.path.to_string_lossy(), "line": site.place.line() })
}

/// Returns the first event of each site and part, in the order in which they ran.
fn first_events(trace: &Trace) -> impl Iterator<Item = &TraceEvent> {
    let mut seen = std::collections::HashSet::new();
    trace.events.iter().filter(move |event| seen.insert((event.site, event.part)))
}

fn loops(trace: &Trace) -> Vec<Value> {
    let describe = |event: &TraceEvent| {
        let mut entry = place(&trace.sites[event.site]);
        entry["rounds"] = trace.times(event.site).into();
        entry
    };
    first_events(trace).filter(|event| trace.sites[event.site].role == SiteRole::Round).map(describe).collect()
}

fn values(trace: &Trace) -> Vec<Value> {
    let describe = |first: &TraceEvent| {
        let site = &trace.sites[first.site];
        let scalar = site.parts.get(first.part)?.shape.scalar;
        let value = |(_, event)| match &trace.numbers(event)[..] {
            &[only] => number(only, scalar),
            several => several.iter().map(|&each| number(each, scalar)).collect(),
        };
        let history: Vec<Value> = trace.history(first.site, first.part).map(value).collect();
        let variable = site.variable(first.part);
        let mut entry = json!({ "name": variable.name, "file": variable.file.to_string_lossy(), "line": variable.line, "value": history.last() });
        if history.len() > 1 {
            entry["history"] = history.into();
        }
        Some(entry)
    };
    first_events(trace).filter_map(describe).collect()
}
