//! This module finds a steady rate at which a clip shows every one of its pictures, however unevenly they come.

/// These are tried after the file's own rates, the lowest first.
const USUAL_RATES: [f64; 13] = [1.0, 5.0, 10.0, 12.0, 15.0, 20.0, 24.0, 25.0, 30.0, 50.0, 60.0, 100.0, 120.0];
const MAX_RATE: f64 = 240.0;
/// Recorders sometimes stamp two pictures with almost the same time. One that lasts less than this many seconds, and
/// less than half of what is usual in its clip, need not be shown.
const NEGLIGIBLE_SECONDS: f64 = 0.008;

/// Returns the frame that a picture from `time` falls on.
pub fn frame_of(time: f64, fps: f64) -> u64 {
    (time * fps).round() as u64
}

/// Returns the median of the seconds between sorted times.
pub fn usual_gap(times: &[f64]) -> Option<f64> {
    let mut gaps: Vec<f64> = times.array_windows().map(|[from, to]| to - from).filter(|&gap| gap > 0.0).collect();
    gaps.sort_by(f64::total_cmp);
    gaps.get(gaps.len() / 2).copied()
}

/// Returns the first rate that gives each picture a frame of its own, within `tolerance` seconds of its time. `times`
/// are sorted, and count from the first picture.
pub fn steady(times: &[f64], stated: impl IntoIterator<Item = f64>, tolerance: f64) -> f64 {
    let gap = usual_gap(times).unwrap_or(0.0);
    let negligible = NEGLIGIBLE_SECONDS.min(gap / 2.0);
    let fits = |&fps: &f64| {
        let is_on_time = |&time: &f64| (frame_of(time, fps) as f64 / fps - time).abs() <= tolerance;
        let is_kept = |&[from, to]: &[f64; 2]| to - from <= negligible || frame_of(from, fps) < frame_of(to, fps);
        times.iter().all(is_on_time) && times.array_windows().all(is_kept)
    };
    // For uneven pictures a file may state the rate of its clock, such as 1,000, where far less would do.
    let is_sensible = |&fps: &f64| fps <= 60.0 || fps * gap < 1.5;
    stated.into_iter().filter(is_sensible).chain(USUAL_RATES).find(fits).unwrap_or(MAX_RATE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stated_rate_is_kept_if_it_loses_no_picture() {
        assert_eq!(steady(&[0.0, 0.125, 0.5, 0.625], [8.0], 0.001), 8.0);
    }

    #[test]
    fn otherwise_the_lowest_usual_rate_is_taken() {
        assert_eq!(steady(&[0.0, 0.1, 0.15, 0.4], [10.0], 0.001), 20.0);
        assert_eq!(steady(&[0.0, 0.1, 0.3, 0.4], [1000.0], 0.001), 10.0);
    }
}
