//! This module is the processor's end of the loop guard. It gives each pass its budget, and turns what a pass reports
//! into an error.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use wgpu::{BufferUsages, CommandBuffer, CommandEncoder};

use super::frame_budget;
use super::frame_timeout::{ReportLayout, Watchdog};
use crate::compile::Program;
use crate::diagnostic::Diagnostic;
use crate::gpu::{Gpu, SharedWords};
use crate::rewrite::guard::{Cause, REPORT_BYTES, ReportWord, Verdict};

const LABEL: &str = "loop guard";

enum Reports {
    /// The reports can be read and written while a slice runs, so a watchdog can stop it.
    Mapped { words: Arc<SharedWords>, watchdog: Watchdog },
    /// Each frame in flight copies the reports to a buffer of its own. Only its loops' budgets can stop a slice.
    Copied { buffer: wgpu::Buffer, copies: Mutex<Vec<wgpu::Buffer>> },
}

/// This watches the loops of one program.
pub struct LoopMonitor {
    gpu: Gpu,
    /// These jobs report, in the order of their reports.
    jobs: Arc<[usize]>,
    layout: ReportLayout,
    reports: Reports,
    submissions: AtomicU32,
}

impl LoopMonitor {
    /// Returns `None` if the program has no loop to guard.
    pub fn new(gpu: &Gpu, program: &Program) -> Option<Self> {
        let jobs: Arc<[usize]> = (0..program.jobs.len()).filter(|&job| program.jobs[job].pipeline.reports).collect();
        if jobs.is_empty() {
            return None;
        }
        let stride = (gpu.device.limits().min_storage_buffer_offset_alignment as usize).max(16) / 4;
        let layout = ReportLayout { stride, reports: jobs.len() };
        let reports = match SharedWords::new(gpu, LABEL, layout.bytes()).map(Arc::new) {
            Some(words) => {
                // The buffer is read before the GPU has had a turn to zero it.
                words.with(|words| words.iter().for_each(|word| word.store(0, Relaxed)));
                Reports::Mapped { watchdog: Watchdog::start(words.clone(), layout), words }
            }
            None => Reports::Copied {
                buffer: gpu.buffer(LABEL, layout.bytes(), BufferUsages::STORAGE | BufferUsages::COPY_SRC),
                copies: Mutex::default(),
            },
        };
        Some(Self { gpu: gpu.clone(), jobs, layout, reports, submissions: AtomicU32::new(0) })
    }

    fn buffer(&self) -> &wgpu::Buffer {
        match &self.reports {
            Reports::Mapped { words, .. } => &words.buffer,
            Reports::Copied { buffer, .. } => buffer,
        }
    }

    pub fn report_of(&self, job: usize) -> Option<wgpu::BufferBinding<'_>> {
        let offset = 4 * self.layout.word(self.jobs.binary_search(&job).ok()?, ReportWord::Budget) as u64;
        Some(wgpu::BufferBinding { buffer: self.buffer(), offset, size: wgpu::BufferSize::new(REPORT_BYTES as u64) })
    }

    /// Returns the commands to end the next submission with, which may take `seconds`.
    pub fn watch_submission(&self, seconds: f64) -> CommandBuffer {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        if let Reports::Mapped { watchdog, .. } = &self.reports {
            let number = self.submissions.fetch_add(1, Relaxed).wrapping_add(1);
            self.write_words(ReportLayout::SUBMISSION, [number, 1]);
            encoder.clear_buffer(self.buffer(), 4 * ReportLayout::RUNNING as u64, Some(4));
            watchdog.watch(number, seconds);
        }
        self.copy_reports(&mut encoder, 0);
        encoder.finish()
    }

    /// Call this after a frame is recorded into a host's encoder. No other frame in flight may have the same `index`.
    pub fn guard_hosted_frame(&self, encoder: &mut CommandEncoder, index: usize) -> Option<ReportCopy> {
        self.refill_budgets();
        let buffer = self.copy_reports(encoder, index)?;
        // A failure to map shows when the range is asked for.
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., drop);
        Some(ReportCopy { buffer, jobs: self.jobs.clone(), layout: self.layout })
    }

    pub fn refill_budgets(&self) {
        self.set_budgets(self.gpu.loop_budget());
    }

    /// Makes every guarded loop of the next submission end at once.
    pub fn stop_loops(&self) {
        self.set_budgets(0);
    }

    fn set_budgets(&self, budget: u32) {
        // A driver that compiles at the first draw leaves it to the shader to say when it has begun.
        let has_begun = !self.gpu.driver.quirks.compiles_at_first_draw;
        for report in 0..self.jobs.len() {
            self.write_words(self.layout.word(report, ReportWord::Budget), [budget, has_begun.into()]);
        }
    }

    fn write_words(&self, first_word: usize, values: [u32; 2]) {
        self.gpu.queue.write_buffer(self.buffer(), 4 * first_word as u64, bytemuck::cast_slice(&values));
    }

    fn copy_reports(&self, encoder: &mut CommandEncoder, index: usize) -> Option<wgpu::Buffer> {
        let Reports::Copied { buffer, copies } = &self.reports else { return None };
        let mut copies = copies.lock();
        while copies.len() <= index {
            copies.push(self.gpu.buffer(LABEL, self.layout.bytes(), BufferUsages::MAP_READ));
        }
        encoder.copy_buffer_to_buffer(buffer, 0, &copies[index], 0, None);
        Some(copies[index].clone())
    }

    /// Fails if any frame that has finished was cut short. A report stays once it is made.
    pub fn check(&self, program: &Program) -> Result<(), Diagnostic> {
        let found = match &self.reports {
            Reports::Mapped { words, .. } => {
                words.with(|words| JobVerdict::first(&self.jobs, self.layout, |word| words[word].load(Relaxed)))
            }
            Reports::Copied { copies, .. } => copies.lock().first().and_then(|copy| {
                self.gpu.read(copy, |bytes| JobVerdict::in_bytes(&self.jobs, self.layout, bytes)).ok()
            }),
        };
        found.flatten().map_or(Ok(()), |verdict| Err(verdict.explain(&self.gpu, program)))
    }
}

/// This holds the reports as one of a host's frames left them.
pub struct ReportCopy {
    buffer: wgpu::Buffer,
    jobs: Arc<[usize]>,
    layout: ReportLayout,
}

impl ReportCopy {
    /// Call this once the frame has finished.
    pub fn read(self) -> Option<JobVerdict> {
        let verdict = JobVerdict::in_bytes(&self.jobs, self.layout, &self.buffer.get_mapped_range(..).ok()?);
        self.buffer.unmap();
        verdict
    }
}

pub struct JobVerdict {
    job: usize,
    verdict: Verdict,
}

impl JobVerdict {
    fn first(jobs: &[usize], layout: ReportLayout, read_word: impl Fn(usize) -> u32) -> Option<Self> {
        let verdicts = jobs.iter().enumerate().filter_map(|(report, &job)| {
            let verdict = Verdict::decode(read_word(layout.word(report, ReportWord::Verdict)))?;
            Some(Self { job, verdict })
        });
        // One pass that runs out gets the others stopped.
        verdicts.min_by_key(|found| found.verdict.cause == Cause::Stopped)
    }

    fn in_bytes(jobs: &[usize], layout: ReportLayout, bytes: &[u8]) -> Option<Self> {
        Self::first(jobs, layout, |word| u32::from_le_bytes(bytes.as_chunks().0[word]))
    }

    pub fn explain(self, gpu: &Gpu, program: &Program) -> Diagnostic {
        let Self { job, verdict } = self;
        let pass = program.plan.jobs[job].pass_name.clone();
        let culprit = program.loop_at(job, verdict);
        if verdict.cause == Cause::Stopped {
            return frame_budget::stopped(pass, culprit);
        }
        let quirks = gpu.driver.quirks;
        let driver_cap = quirks.max_loop_iterations.filter(|_| verdict.cause == Cause::DriverCap);
        let rounds = driver_cap.unwrap_or(gpu.loop_budget());
        let note = match quirks.largest_loop_budget() {
            None if gpu.is_borrowed() => "if it is only long, do fewer rounds in a pass, and `@repeat` it".into(),
            None => "if it is only long, `--loop-budget N` allows more".into(),
            Some(largest) if rounds < largest => {
                format!("if it is only long, `--loop-budget N` allows more: up to {largest} on this software driver")
            }
            Some(_) => "a software driver runs no more than that, and a GPU does; \
                here, do fewer rounds in a pass, and `@repeat` it"
                .into(),
        };
        let problem = match culprit {
            Some(place) => {
                place.error(format!("this loop did not end within {rounds} rounds")).see(pass, "in this pass")
            }
            None => pass.clone().error(format!("the loops of `{}` did not end within {rounds} rounds", pass.text())),
        };
        problem.note(note)
    }
}
