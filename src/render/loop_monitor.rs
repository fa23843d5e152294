//! The host's end of the loop guard: gives each pass its budget, and turns what a pass reports into an error.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::frame_timeout::{Layout, Watchdog};
use crate::compile::{Cause, Program, REPORT_BYTES, ReportWord, Verdict};
use crate::diagnostic::Diagnostic;
use crate::gpu::{Gpu, SharedWords};

const LABEL: &str = "loop guard";

enum Reports {
    Shared(Arc<SharedWords>, Watchdog),
    /// With a buffer to read them through. Here nothing can stop a frame but its own loops' budgets.
    Copied(wgpu::Buffer, wgpu::Buffer),
}

/// For one program.
pub struct LoopMonitor {
    gpu: Gpu,
    /// The jobs that report, in the order of their reports.
    jobs: Vec<usize>,
    layout: Layout,
    reports: Reports,
    frame: u32,
}

impl LoopMonitor {
    /// `None` if the program has no loop to guard.
    pub fn new(gpu: &Gpu, program: &Program) -> Option<Self> {
        let jobs: Vec<_> = (0..program.jobs.len()).filter(|&job| program.jobs[job].pipeline.reports).collect();
        jobs.first()?;
        let stride = (gpu.device.limits().min_storage_buffer_offset_alignment as usize).max(16) / 4;
        let layout = Layout { stride, reports: jobs.len() };
        let reports = match SharedWords::new(gpu, LABEL, layout.bytes()).map(Arc::new) {
            Some(words) => Reports::Shared(words.clone(), Watchdog::start(words, layout)),
            None => Reports::Copied(
                gpu.buffer(LABEL, layout.bytes(), wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC),
                gpu.buffer(LABEL, layout.bytes(), wgpu::BufferUsages::MAP_READ),
            ),
        };
        if let Reports::Shared(words, _) = &reports {
            // It is read before the GPU has had a turn to zero it.
            words.with(|words| words.iter().for_each(|word| word.store(0, Relaxed)));
        }
        Some(Self { gpu: gpu.clone(), jobs, layout, reports, frame: 0 })
    }

    fn buffer(&self) -> &wgpu::Buffer {
        match &self.reports {
            Reports::Shared(words, _) => &words.buffer,
            Reports::Copied(buffer, _) => buffer,
        }
    }

    pub fn report_of(&self, job: usize) -> Option<wgpu::BufferBinding<'_>> {
        let offset = 4 * self.layout.word(self.jobs.binary_search(&job).ok()?, ReportWord::Budget) as u64;
        Some(wgpu::BufferBinding { buffer: self.buffer(), offset, size: wgpu::BufferSize::new(REPORT_BYTES as u64) })
    }

    /// Call it last before `encoder` is submitted. The frame may take `seconds`.
    pub fn guard_frame(&mut self, encoder: &mut wgpu::CommandEncoder, seconds: f64) {
        self.frame = self.frame.wrapping_add(1);
        let write = |word: usize, values: [u32; 2]| {
            self.gpu.queue.write_buffer(self.buffer(), 4 * word as u64, bytemuck::cast_slice(&values))
        };
        let start = [self.gpu.loop_budget(), u32::from(!self.gpu.driver.quirks.compiles_at_first_draw)];
        (0..self.jobs.len()).for_each(|report| write(self.layout.word(report, ReportWord::Budget), start));
        match &self.reports {
            Reports::Shared(words, watchdog) => {
                write(Layout::FRAME, [self.frame, 1]);
                encoder.clear_buffer(&words.buffer, 4 * Layout::RUNNING as u64, Some(4));
                watchdog.watch(self.frame, seconds);
            }
            Reports::Copied(buffer, readable) => encoder.copy_buffer_to_buffer(buffer, 0, readable, 0, None),
        }
    }

    /// What went wrong in any frame that has finished. A report stays once it is made.
    pub fn check(&self, program: &Program) -> Result<(), Diagnostic> {
        let first = |read: &dyn Fn(usize) -> u32| {
            let verdict = |report| Verdict::decode(read(self.layout.word(report, ReportWord::Verdict)));
            let verdicts = self.jobs.iter().enumerate().filter_map(|(report, &job)| Some((job, verdict(report)?)));
            // One pass that runs out gets the others stopped.
            verdicts.min_by_key(|(_, verdict)| verdict.cause == Cause::Stopped)
        };
        let found = match &self.reports {
            Reports::Shared(words, _) => words.with(|words| first(&|word| words[word].load(Relaxed))),
            Reports::Copied(_, readable) => {
                self.gpu.read(readable, |bytes| first(&|word| u32::from_le_bytes(bytes.as_chunks().0[word]))).ok()
            }
        };
        found.flatten().map_or(Ok(()), |(job, verdict)| Err(self.explain(program, job, verdict)))
    }

    fn explain(&self, program: &Program, job: usize, verdict: Verdict) -> Diagnostic {
        let (pass, culprit) = (program.plan.jobs[job].pass_name.clone(), program.loop_at(job, verdict));
        if verdict.cause == Cause::Stopped {
            let message = format!("`{}` is too heavy, so its frame was stopped", pass.text());
            let problem = match culprit {
                Some(place) => place.error(message).labelled("most rounds were spent here").see(pass, "in this pass"),
                None => pass.error(message),
            };
            return problem.note("`--frame-budget SECONDS` gives a frame more time");
        }
        let quirks = self.gpu.driver.quirks;
        let driver_cap = quirks.max_loop_iterations.filter(|_| verdict.cause == Cause::DriverCap);
        let rounds = driver_cap.unwrap_or(self.gpu.loop_budget());
        let note = match quirks.largest_loop_budget() {
            None => "if it is only long, `--loop-budget N` allows more".into(),
            Some(largest) if rounds < largest => {
                format!("if it is only long, `--loop-budget N` allows more: up to {largest} on this software driver")
            }
            Some(_) => "a software driver runs no more than that, and a GPU does; \
                here, do fewer rounds in a pass, and `@repeat` it"
                .into(),
        };
        match culprit {
            Some(place) => {
                place.error(format!("this loop did not end within {rounds} rounds")).see(pass, "in this pass")
            }
            None => pass.clone().error(format!("the loops of `{}` did not end within {rounds} rounds", pass.text())),
        }
        .note(note)
    }
}
