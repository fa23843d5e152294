//! Effects from text, folders to save into, and a live session without a window.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use shaderlive::internals::compile::Program;
use shaderlive::internals::diagnostic::File;
use shaderlive::internals::effect::{self, Effect, Report};
use shaderlive::internals::export::{ExportJob, ExportSettings, ExportSource, Exporter, Image, Output};
use shaderlive::internals::gpu::Gpu;
use shaderlive::internals::live::{Activity, ReloadKind, Session};
use shaderlive::internals::params::{Mouse, ParameterStore, UserValues, Values};
use shaderlive::internals::pipeline::Plan;
use shaderlive::internals::source::Source;

/// Only reached when a test fails.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub fn gpu() -> Gpu {
    static GPU: OnceLock<Gpu> = OnceLock::new();
    GPU.get_or_init(|| Gpu::headless().unwrap()).clone()
}

/// An effect whose `params` has these members, and whose every pixel is this `vec3f`.
pub fn shader(members: &str, color: &str) -> String {
    format!("struct Params {{\n{members}\n}}\n@group(0) @binding(0) var<uniform> params: Params;\n{}", plain(color))
}

pub fn plain(color: &str) -> String {
    format!("@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {{\n    return vec4f({color}, 1.0);\n}}\n")
}

pub fn report_of(source: Source) -> Report {
    shaderlive::internals::stack::spawn("test", || Effect::analyse(source, None, effect::portable_capabilities()))
        .unwrap()
        .join()
        .unwrap()
}

pub fn report(text: &str) -> Report {
    report_of(Source::join(File::new("a.wgsl", text)))
}

/// The problems in the short format.
pub fn problems(text: &str) -> Vec<String> {
    report(text).problems.iter().map(ToString::to_string).collect()
}

#[track_caller]
fn clean(report: Report) -> Arc<Effect> {
    assert!(report.problems.is_empty(), "{:#?}", report.problems.iter().map(ToString::to_string).collect::<Vec<_>>());
    report.effect.unwrap()
}

#[track_caller]
pub fn effect(text: &str) -> Arc<Effect> {
    clean(report(text))
}

#[track_caller]
pub fn load(path: &Path) -> Arc<Effect> {
    clean(report_of(Source::load(path)))
}

pub fn at(size: [u32; 2], time: f64) -> Shot {
    Shot { size, time, fps: None, mouse: Default::default() }
}

/// As `render` draws it.
pub fn draw(effect: &Arc<Effect>, shot: Shot) -> Image {
    draw_with(effect, "", shot)
}

/// `assignments` are as for `--set`, with spaces between them.
#[track_caller]
pub fn draw_with(effect: &Arc<Effect>, assignments: &str, shot: Shot) -> Image {
    draw_values(effect, &values_with(effect, assignments), shot)
}

#[track_caller]
pub fn values_with(effect: &Arc<Effect>, assignments: &str) -> Values {
    let mut parameter_store = ParameterStore::new(&effect.source.root.path, UserValues::default());
    let assignments: Vec<_> = shlex::split(assignments).unwrap().iter().map(|text| text.parse().unwrap()).collect();
    parameter_store.start_with(None, &assignments, true).unwrap();
    parameter_store.adopt(effect.clone());
    assert_eq!(parameter_store.problems().map(ToString::to_string).collect::<Vec<_>>(), [""; 0]);
    parameter_store.values().clone()
}

pub fn draw_values(effect: &Arc<Effect>, values: &Values, shot: Shot) -> Image {
    let program = Program::build(&gpu(), &Plan::new(effect.clone(), values.clone(), gpu().driver).unwrap()).unwrap();
    Still::new(gpu()).draw(&Arc::new(program), values, shot).unwrap()
}

#[track_caller]
pub fn assert_near(found: [u8; 3], expected: [f64; 3], tolerance: f64) {
    assert!(
        found.iter().zip(expected).all(|(&found, expected)| (f64::from(found) - expected).abs() <= tolerance),
        "{found:?} is not {expected:?}"
    );
}

pub fn image_file(
    folder: &Folder,
    name: &str,
    [width, height]: [u32; 2],
    color: impl Fn(u32, u32) -> [u8; 3],
) -> PathBuf {
    let path = folder.write(name, "");
    image::RgbImage::from_fn(width, height, |x, y| image::Rgb(color(x, y))).save(&path).unwrap();
    path
}

pub fn shaders() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders"))
}

#[track_caller]
pub fn color_of(text: &str) -> [u8; 3] {
    draw(&effect(text), at([4, 4], 0.0)).pixel(1, 1)
}

pub fn largest_difference(a: &Image, b: &Image) -> u8 {
    assert_eq!(a.size, b.size);
    a.pixels.as_flattened().iter().zip(b.pixels.as_flattened()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

pub fn read_png(path: &Path) -> Image {
    let mut reader =
        png::Decoder::new(std::io::BufReader::new(std::fs::File::open(path).unwrap())).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut bytes).unwrap();
    Image { size: [info.width, info.height], pixels: bytes.as_chunks().0.to_vec() }
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "never saw {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::Builder::new().prefix("雨 test").tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Writes `text` to `a.wgsl`, and returns its store.
    pub fn parameter_store(&self, text: &str) -> ParameterStore {
        let path = self.write("a.wgsl", text);
        let mut parameter_store = ParameterStore::new(&path, UserValues::default());
        parameter_store.adopt(load(&path));
        parameter_store
    }
}

pub fn value(parameter_store: &ParameterStore, name: &str) -> Vec<f64> {
    parameter_store.values().of(&parameter_store.effect().unwrap().parameters[name]).to_vec()
}

pub struct Live {
    pub session: Session,
    pub woken: mpsc::Receiver<()>,
    /// Whether any update so far came with an error.
    pub saw_error: bool,
    still: Still,
}

impl Live {
    pub fn open(path: &Path) -> Self {
        Self::start(path, false)
    }

    /// It gets no file events.
    pub fn polling(path: &Path) -> Self {
        Self::start(path, true)
    }

    fn start(path: &Path, poll: bool) -> Self {
        let mut parameter_store = ParameterStore::new(path, UserValues::default());
        parameter_store.options.poll = poll;
        Self::with_parameter_store(path, parameter_store)
    }

    pub fn with_parameter_store(path: &Path, parameter_store: ParameterStore) -> Self {
        let (wake, woken) = mpsc::channel();
        let session = Session::open(&gpu(), path, parameter_store, None, move || _ = wake.send(())).unwrap();
        Self { session, woken, saw_error: false, still: Still::new(gpu()) }
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) {
        loop {
            self.session.update();
            self.saw_error |= self.session.problems().any(|problem| problem.is_error());
            if holds(self) {
                return;
            }
            assert!(self.woken.recv_timeout(PATIENCE).is_ok(), "never saw {what}; problems: {:?}", self.problems());
        }
    }

    pub fn problems(&self) -> Vec<String> {
        self.session.problems().map(ToString::to_string).collect()
    }

    pub fn picture(&mut self, shot: Shot) -> Option<Image> {
        Some(self.still.draw(self.session.program()?, self.session.parameter_store().values(), shot).unwrap())
    }

    #[track_caller]
    pub fn shows(&mut self, color: [u8; 3]) {
        self.until(&format!("{color:?}"), |live| {
            live.picture(at([2, 2], 0.0)).is_some_and(|image| image.pixel(0, 0) == color)
        });
    }

    /// Waits for the next reload, and returns what it had to do.
    #[track_caller]
    pub fn reloaded(&mut self) -> ReloadKind {
        self.until("a reload", |live| live.session.has_undrawn_reload());
        self.session.frame_finished().unwrap().kind
    }

    /// Waits until nothing is left to build.
    #[track_caller]
    pub fn settle(&mut self) {
        self.until("the builds end", |live| {
            live.session.status().activity == Activity::Idle
                && live.session.program().is_some_and(|program| program.is_exact())
        });
        self.session.frame_finished();
    }
}

/// Which frame to draw.
#[derive(Clone, Copy, Debug)]
pub struct Shot {
    pub size: [u32; 2],
    pub time: f64,
    /// `None` takes the effect's `@fps`, or 60.
    pub fps: Option<f64>,
    pub mouse: Mouse,
}

pub struct Still {
    gpu: Gpu,
    exporter: Exporter,
}

impl Still {
    pub fn new(gpu: Gpu) -> Self {
        Self { exporter: Exporter::new(gpu.clone()), gpu }
    }

    /// An effect that has state is stepped there from frame 0.
    pub fn draw(
        &mut self,
        program: &Arc<Program>,
        values: &Values,
        Shot { size, time, fps, mouse }: Shot,
    ) -> anyhow::Result<Image> {
        let settings = ExportSettings { size: Some(size), time, fps, mouse, ..ExportSettings::new(Output::plain("")) };
        let job = ExportJob::new(&self.gpu, ExportSource::new(program.clone(), values.clone()), &settings)?;
        self.exporter.image(&job, &mut |_| Ok(()))
    }
}
