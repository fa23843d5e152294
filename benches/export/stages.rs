//! This module times each stage alone, all of them overlapped, and all of them in turn.

use std::collections::VecDeque;
use std::time::Instant;

use anyhow::{Context, Result};
use shaderlive::internals::export::{Encoder, ExportJob, Exporter, Frame, FrameRegion, Packing, ReadbackRing};

use crate::Subject;

/// The encoder alone is fed this many consecutive frames, there and back, since all of them would take gigabytes.
const SAMPLE_FRAMES: u64 = 120;
/// An export keeps this many frames on the GPU.
const QUEUED_FRAMES: usize = 3;

fn timed(subject: &Subject, work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work()?;
    let seconds = start.elapsed().as_secs_f64();
    subject.tidy();
    Ok(seconds)
}

/// Returns the cells of one row of the table.
pub fn compare(subject: &Subject, frames: u64, loop_frames: u64) -> Result<String> {
    let job = subject.job(frames)?;
    let mut exporter = Exporter::new(subject.gpu.clone());
    // Fails at once where there is no ffmpeg, and gets the driver's compiles done.
    timed(subject, || exporter.run(&subject.job(4)?, &Default::default(), &mut |_| ()))?;
    let mut samples = Vec::new();
    let keep = &mut |frame| {
        samples.push(frame);
        Ok(())
    };
    Exporter::new(subject.gpu.clone()).read_frames(&subject.job(SAMPLE_FRAMES.min(frames))?, keep, &mut |_| Ok(()))?;

    let render = timed(subject, || render(subject, &mut exporter, &job))?;
    let readback = readback(subject, &mut exporter, &job)?;
    let encode = timed(subject, || encode(&job, &samples))?;
    drop(samples);
    let export = timed(subject, || exporter.run(&job, &Default::default(), &mut |_| ()))?;
    let mut cells = format!(
        "{render:.2} | {readback:.2} | {encode:.2} | {export:.2} | {:.2}x",
        export / render.max(readback).max(encode)
    );
    if job.output.format.is_movie() {
        cells += " | |";
    } else {
        let in_turn = timed(subject, || in_turn(subject, &mut exporter, &subject.job(loop_frames)?))? * frames as f64
            / loop_frames as f64;
        cells += &format!(" | {in_turn:.2} | {:.1}x", in_turn / export);
    }
    Ok(cells)
}

fn render(subject: &Subject, exporter: &mut Exporter, job: &ExportJob) -> Result<()> {
    let gpu = &subject.gpu;
    let mut queued = VecDeque::new();
    exporter.draw_frames(job, |_, _| {
        queued.push_back(gpu.queue.submit([]));
        let oldest = (queued.len() > QUEUED_FRAMES).then(|| queued.pop_front());
        oldest.map_or(Ok(()), |oldest| gpu.wait_for(oldest)).map_err(anyhow::Error::msg)
    })?;
    gpu.wait().map_err(anyhow::Error::msg)
}

fn development(job: &ExportJob) -> Packing {
    Packing::opaque(job.output.layout(job.stream.size))
}

/// Reads one finished picture back again and again.
fn readback(subject: &Subject, exporter: &mut Exporter, job: &ExportJob) -> Result<f64> {
    let mut ring = ReadbackRing::new(subject.gpu.clone());
    let mut seconds = 0.0;
    exporter.draw_frames(&subject.job(1)?, |picture, part| {
        let mut read = |frames| {
            for number in 0..frames {
                ring.submit(picture, development(job), FrameRegion { number, ..part })?;
                while ring.next(number + 1 == frames)?.is_some() {}
            }
            Ok(())
        };
        read(4)?;
        seconds = timed(subject, || read(job.frames.end))?;
        Ok(())
    })?;
    Ok(seconds)
}

fn encode(job: &ExportJob, samples: &[Frame]) -> Result<()> {
    let mut encoder = Encoder::start(&job.output, job.stream, job.frames.end, &Default::default())?;
    for (number, sample) in job.frames.clone().zip(samples.iter().chain(samples.iter().rev()).cycle()) {
        encoder.push(Frame { number, ..sample.clone() });
    }
    encoder.finish()
}

/// Renders, waits and encodes in turn, with the same code for each.
fn in_turn(subject: &Subject, exporter: &mut Exporter, job: &ExportJob) -> Result<()> {
    let mut ring = ReadbackRing::new(subject.gpu.clone());
    exporter.draw_frames(job, |picture, part| {
        ring.submit(picture, development(job), part)?;
        let mut encoder = Encoder::start(&job.output, job.stream, 1, &Default::default())?;
        encoder.push(ring.next(true)?.context("nothing was drawn")?);
        encoder.finish()
    })
}
