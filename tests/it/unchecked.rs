//! The memory that we share with shaders stays ours, whatever safe code does to its buffer or its device.

use std::sync::atomic::Ordering::Relaxed;

use shaderlive::internals::gpu::{Gpu, SharedWords};
use shaderlive::internals::rewrite::guard::MAX_LOOP_BUDGET;

use crate::support::gpu;

/// A buffer of this size gets a block of memory to itself, which is unmapped when it is freed.
const BYTES: usize = 80 << 20;

#[test]
fn shared_words_outlive_their_buffer_and_their_device() {
    let destroy_buffer = |_: &Gpu, words: &SharedWords| words.buffer.destroy();
    let destroy_device = |gpu: &Gpu, _: &SharedWords| {
        gpu.device.set_device_lost_callback(|_, _| ());
        gpu.device.destroy();
    };
    for destroy in [destroy_buffer, destroy_device] {
        let gpu = gpu().sibling().unwrap();
        let words = SharedWords::new(&gpu, "test", BYTES);
        assert_eq!(words.is_some(), gpu.device.features().contains(wgpu::Features::MAPPABLE_PRIMARY_BUFFERS));
        let Some(words) = words else { continue };
        gpu.queue.write_buffer(&words.buffer, 4, &7_u32.to_le_bytes());
        gpu.queue.submit([]);
        gpu.wait().unwrap();

        destroy(&gpu, &words);
        gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        assert_eq!(words.with(|words| [words[0].load(Relaxed), words[1].load(Relaxed)]), Some([0, 7]));
    }
}

#[test]
fn a_loop_budget_that_a_count_could_not_pass_is_lowered() {
    let mut gpu = gpu();
    gpu.limits.loop_rounds = Some(u32::MAX);
    assert_eq!(gpu.loop_budget(), MAX_LOOP_BUDGET);
}
