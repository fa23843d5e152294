//! Predicts how long the driver will take over a pipeline, from its size and from the last builds of its pass.

use std::collections::VecDeque;
use std::time::Duration;

use crate::gpu::Driver;
use crate::ir;
use crate::pipeline::PipelineDesc;

const KEPT_BUILDS: usize = 64;

/// The time of a build that is under way.
pub struct Forecast {
    pub in_all: Duration,
    pub elapsed: Duration,
}

impl Forecast {
    /// A build that has outlasted its prediction is taken to need as long again.
    pub fn remaining(&self) -> Duration {
        self.in_all.checked_sub(self.elapsed).unwrap_or(self.elapsed)
    }
}

/// One build that has ended.
struct Record {
    pass: String,
    /// This is its time over the time that its size suggested.
    ratio: f64,
}

pub struct BuildTimes {
    driver: Driver,
    /// The newest comes first.
    records: VecDeque<Record>,
}

impl BuildTimes {
    pub fn new(driver: Driver) -> Self {
        Self { driver, records: VecDeque::new() }
    }

    pub fn record(&mut self, desc: &PipelineDesc, took: Duration) {
        self.record_sized(&desc.label, operations(desc), took);
    }

    pub fn predict(&self, desc: &PipelineDesc) -> Duration {
        self.predict_sized(&desc.label, operations(desc))
    }

    fn record_sized(&mut self, pass: &str, operations: usize, took: Duration) {
        let ratio = took.div_duration_f64(self.usual_time(operations));
        self.records.truncate(KEPT_BUILDS - 1);
        self.records.push_front(Record { pass: pass.to_owned(), ratio });
    }

    fn predict_sized(&self, pass: &str, operations: usize) -> Duration {
        let ratios = self.records.iter().filter(|record| record.pass == pass).map(|record| record.ratio);
        // The slower of the last two counts, since a build that the driver had cached says nothing of a new edit.
        let ratio = ratios.chain([1.0]).take(2).fold(0.0, f64::max);
        self.usual_time(operations).mul_f64(ratio)
    }

    /// Returns about the time that public shaders of this size took, on lavapipe or on an NVIDIA H100.
    fn usual_time(&self, operations: usize) -> Duration {
        let operations = operations as f64;
        let milliseconds = if self.driver.draws_on_cpu { 30.0 + 0.2 * operations } else { 12.0 + 0.05 * operations };
        Duration::from_secs_f64(milliseconds / 1e3)
    }
}

/// Counts the operations of the user's stages, with every call inlined.
fn operations(desc: &PipelineDesc) -> usize {
    desc.stages.modules().map(ir::cost).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_is_predicted_by_its_own_last_builds_and_else_by_its_size() {
        let mut times = BuildTimes::new(Driver::USUAL);
        let by_size = times.predict_sized("main", 1000);
        assert!(times.predict_sized("main", 100) < by_size);
        for _ in 0..2 {
            times.record_sized("main", 1000, by_size / 4);
        }
        assert!(times.predict_sized("main", 1000).abs_diff(by_size / 4) < Duration::from_micros(1));
        assert_eq!(times.predict_sized("other", 1000), by_size);
    }

    #[test]
    fn one_build_from_the_drivers_cache_does_not_lower_the_prediction() {
        let mut times = BuildTimes::new(Driver::USUAL);
        let by_size = times.predict_sized("main", 1000);
        times.record_sized("main", 1000, by_size / 100);
        assert_eq!(times.predict_sized("main", 1000), by_size);
    }
}
