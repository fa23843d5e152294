//! This module measures whether memory grows with the length of an export.

use anyhow::Result;
use shaderlive::internals::export::Exporter;

use crate::Subject;

/// Pictures are removed once they are this many frames old, to spare the disk.
const KEPT: u64 = 200;

fn resident_mebibytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes: u64 =
        status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes >> 10)
}

pub fn follow(subject: &Subject, frames: u64, times: u64) -> Result<()> {
    let (job, mut peaks) = (subject.job(frames * times)?, vec![None; times as usize]);
    Exporter::new(subject.gpu.clone()).run(&job, &Default::default(), &mut |progress| {
        let peak = &mut peaks[((progress.done - 1) / frames) as usize];
        *peak = resident_mebibytes().filter(|_| progress.done % 10 == 0).max(*peak);
        if let Some(old) = progress.done.checked_sub(KEPT).filter(|_| !job.output.format.is_movie()) {
            let _ = std::fs::remove_file(job.output.path_of(old));
        }
    })?;
    let peaks: Vec<_> = peaks.iter().map(|peak| peak.map_or("unknown".into(), |peak| peak.to_string())).collect();
    println!("\nPeak resident MiB in each {frames} frames of one export of {}: {}", frames * times, peaks.join(", "));
    Ok(())
}
