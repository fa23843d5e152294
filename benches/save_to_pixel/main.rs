//! Times shader viewers from outside: from saving the file to the new pixel on an X screen.

#[path = "../../tests/harness/mod.rs"]
mod harness;
mod scene;

use std::path::PathBuf;
use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use clap::Parser;
use harness::{Running, Save, Screen};
use scene::{Edit, Scene, Size};

const TIMEOUT: Duration = Duration::from_secs(30);

/// Prints a Markdown table of median milliseconds. With peers, each is followed by how many times slower it is.
#[derive(Parser)]
struct Args {
    /// Another viewer's command line, with {} for the file. May be repeated
    #[arg(long)]
    peer: Vec<String>,
    #[arg(long, value_enum, value_delimiter = ',', default_value = "small,medium,large")]
    sizes: Vec<Size>,
    #[arg(long, value_enum, value_delimiter = ',', default_value = "number,numbers,code,undo,burst")]
    edits: Vec<Edit>,
    #[arg(long, value_enum, default_value = "in-place")]
    save: Save,
    /// For each kind of edit
    #[arg(long, default_value_t = 15)]
    saves: usize,
    /// Seconds between saves [default: twice the viewer's start-up, and 1.1 at least]
    #[arg(long)]
    pause: Option<f64>,
    /// `cargo bench` passes it
    #[arg(long, hide = true)]
    bench: bool,
}

/// A viewer that is showing a scene.
struct Trial {
    _viewer: Running,
    screen: Screen,
    scene: Scene,
    path: PathBuf,
    /// A pixel that shows the marker.
    probe: [i16; 2],
    startup: Duration,
    _folder: tempfile::TempDir,
}

impl Trial {
    fn start(command: &[String], size: Size) -> Result<Self> {
        let (folder, screen, scene) = (tempfile::tempdir()?, Screen::start()?, Scene::new(size));
        let path = folder.path().join("scene.wgsl");
        std::fs::write(&path, scene.text())?;
        let mut viewer = screen.command(&command[0], folder.path());
        viewer.args(command[1..].iter().map(|word| word.replace("{}", &path.to_string_lossy())));
        viewer.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let started = Instant::now();
        let viewer = Running(viewer.spawn().with_context(|| format!("cannot start {}", command[0]))?);
        let grid =
            (100..Screen::SIZE[1]).step_by(200).flat_map(|y| (100..Screen::SIZE[0]).step_by(200).map(move |x| [x, y]));
        while started.elapsed() < TIMEOUT {
            for probe in grid.clone() {
                if is_marker(screen.pixel(probe)?, false) {
                    return Ok(Self {
                        _viewer: viewer,
                        screen,
                        scene,
                        path,
                        probe,
                        startup: started.elapsed(),
                        _folder: folder,
                    });
                }
            }
            sleep(Duration::from_millis(5));
        }
        bail!("{} never showed the scene", command[0])
    }

    /// How long the edit took to show, and the longest pause between frames meanwhile. `None` if it was lost.
    fn time(&mut self, edit: Edit, args: &Args) -> Result<Option<[Duration; 2]>> {
        // Of random length, so that a viewer is met at any phase of its frames.
        let pause = args.pause.unwrap_or((2.0 * self.startup.as_secs_f64()).max(1.1));
        sleep(Duration::from_secs_f64(pause + 0.5 * fastrand::f64()));
        for _ in 0..if edit == Edit::Burst { 9 } else { 0 } {
            args.save.write(&self.path, &self.scene.with_new_number())?;
            sleep(Duration::from_millis(40));
        }
        self.scene.edit(edit);
        let mut last = self.screen.pixel(self.probe)?;
        args.save.write(&self.path, self.scene.text())?;
        let saved = Instant::now();
        let (mut changed, mut longest_pause) = (saved, Duration::ZERO);
        while saved.elapsed() < TIMEOUT {
            let (pixel, now) = (self.screen.pixel(self.probe)?, Instant::now());
            if pixel != std::mem::replace(&mut last, pixel) {
                longest_pause = longest_pause.max(now - std::mem::replace(&mut changed, now));
            }
            if is_marker(pixel, self.scene.bright) {
                return Ok(Some([now - saved, longest_pause]));
            }
            sleep(Duration::from_micros(500));
        }
        Ok(None)
    }
}

/// With or without sRGB encoding.
fn is_marker([red, _, blue]: [u8; 3], bright: bool) -> bool {
    blue > 245 && if bright { red > 200 } else { (6..100).contains(&red) }
}

fn median(mut times: Vec<Duration>) -> Option<f64> {
    times.sort();
    times.get(times.len() / 2).map(|time| time.as_secs_f64() * 1e3)
}

/// Each row's title and median. After a lost save the screen and the file differ, so the rest have none.
fn measure(command: &[String], size: Size, args: &Args) -> Result<Vec<(String, Option<f64>)>> {
    let startups = (0..5).map(|_| Ok(Trial::start(command, size)?.startup)).collect::<Result<_>>()?;
    let mut rows = vec![("start".to_owned(), median(startups))];
    let mut trial = Some(Trial::start(command, size)?);
    for &edit in &args.edits {
        let mut times = Vec::new();
        while let Some(running) = trial.as_mut().filter(|_| times.len() < args.saves) {
            match running.time(edit, args)? {
                Some(time) => times.push(time),
                None => (trial, times) = (None, Vec::new()),
            }
        }
        let column = |index: usize| median(times.iter().map(|time| time[index]).collect());
        rows.push((format!("{edit:?}").to_lowercase(), column(0)));
        rows.extend((edit == Edit::Code).then(|| ("code: longest pause".to_owned(), column(1))));
    }
    Ok(rows)
}

fn main() -> Result<()> {
    let args = Args::parse();
    let mut viewers =
        vec![[env!("CARGO_BIN_EXE_shaderlive"), "{}", "--size", "640x360", "--no-panel"].map(String::from).to_vec()];
    for peer in &args.peer {
        viewers.push(shlex::split(peer).filter(|words| !words.is_empty()).context("--peer needs a command line")?);
    }
    let names: Vec<_> = viewers.iter().map(|command| shaderlive::source::disk::stem(command[0].as_ref())).collect();
    println!("| scene | edit | {} |\n|---|---|{}", names.join(" | "), "---:|".repeat(names.len()));
    for &size in &args.sizes {
        let columns = viewers.iter().map(|command| measure(command, size, &args)).collect::<Result<Vec<_>>>()?;
        for (row, (title, ours)) in columns[0].iter().enumerate() {
            let cell = |(index, column): (usize, &Vec<(String, Option<f64>)>)| match (column[row].1, ours) {
                (Some(time), Some(ours)) if index > 0 => format!("{time:.1} ({:.2}x)", time / ours),
                (Some(time), _) => format!("{time:.1}"),
                (None, _) => "save lost".to_owned(),
            };
            let cells: Vec<_> = columns.iter().enumerate().map(cell).collect();
            println!("| {} | {title} | {} |", format!("{size:?}").to_lowercase(), cells.join(" | "));
        }
    }
    Ok(())
}
