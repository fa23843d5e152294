//! This module keeps the last seconds that a microphone has heard, converted to our sample rate.

use std::collections::VecDeque;

use parking_lot::Mutex;

use super::sample::{SAMPLE_RATE, Sample, mix, quantise};

const KEPT_SAMPLES: usize = 4 * SAMPLE_RATE as usize;

#[derive(Default)]
pub struct Microphone(Mutex<Recording>);

#[derive(Default)]
struct Recording {
    newest: VecDeque<Sample>,
    /// This counts all samples so far, with those that are no longer kept.
    count: i64,
    last_input: [f32; 2],
    /// This says where our next sample lies between the device's last one and its next.
    phase: f32,
}

impl Microphone {
    /// Takes what a device has heard, at its own `rate`.
    pub fn hear(&self, samples: impl Iterator<Item = [f32; 2]>, rate: u32) {
        let recording = &mut *self.0.lock();
        let step = rate.max(1) as f32 / SAMPLE_RATE as f32;
        for sample in samples {
            while recording.phase < 1.0 {
                recording.newest.push_back(quantise(mix(recording.last_input, sample, recording.phase)));
                recording.count += 1;
                recording.phase += step;
            }
            recording.last_input = sample;
            recording.phase -= 1.0;
        }
        recording.newest.drain(..recording.newest.len().saturating_sub(KEPT_SAMPLES));
    }

    pub(super) fn sample_count(&self) -> i64 {
        self.0.lock().count
    }

    /// Fills `out` from sample `start` on. Samples that are too old, or still to come, are silent.
    pub(super) fn read(&self, start: i64, out: &mut [Sample]) {
        let recording = self.0.lock();
        let oldest = recording.count - recording.newest.len() as i64;
        for (sample, index) in out.iter_mut().zip(start - oldest..) {
            let kept = usize::try_from(index).ok().and_then(|index| recording.newest.get(index));
            *sample = kept.copied().unwrap_or_default();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slower_device_is_interpolated() {
        let microphone = Microphone::default();
        microphone.hear([[0.5; 2], [0.0; 2]].into_iter(), SAMPLE_RATE / 2);
        let mut samples = [[1; 2]; 6];
        microphone.read(-1, &mut samples);
        assert_eq!(samples.map(|[left, _]| left), [0, 0, 8192, 16_384, 8192, 0]);
    }
}
