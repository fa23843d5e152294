//! A preview is offered only where it is wanted and can leave no trace, and is never taken for a good version.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use shaderlive::internals::compile::{Builder, FinishedBuild, Previewer, Program, Scheduler, Tier};
use shaderlive::internals::gpu::Assets;
use shaderlive::internals::live::{Activity, ReloadKind, Session};
use shaderlive::internals::params::{ParameterStore, UserValues};
use shaderlive::internals::pipeline::Plan;

use crate::support::{Folder, Still, at, effect, eventually, gpu, plain};

const BUFFER: &str = "@group(0) @binding(0) var stored: texture_2d<f32>; // @buffer\n";
const STORED: &str = "textureLoad(stored, vec2u(0), 0).rgb";
/// The one pass that a test edits has this in its code.
const EDITED: &str = "EDITED";

fn pass(annotations: &str, name: &str, color: &str) -> String {
    format!("// {annotations}\n{}\n", plain(color).replace("main", name))
}

fn plan(text: &str) -> Plan {
    let effect = effect(text);
    Plan::new(effect.clone(), UserValues::default().values(&effect), gpu().driver).unwrap()
}

/// A builder and a previewer, whose builds arrive only when a test takes them.
struct Compiler {
    builder: Builder,
    built: Receiver<FinishedBuild>,
    previewer: Previewer,
    interpreters: Receiver<FinishedBuild>,
}

impl Compiler {
    fn new(previews_are_on: bool) -> Self {
        let scheduler = Scheduler::default();
        let (build_done, built) = mpsc::channel();
        let (interpreter_done, interpreters) = mpsc::channel();
        let builder = Builder::new(&gpu(), &scheduler, move |build| _ = build_done.send(build));
        let mut previewer = Previewer::new(&gpu(), &scheduler, move |build| _ = interpreter_done.send(build));
        previewer.switch(previews_are_on);
        Self { builder, built, previewer, interpreters }
    }

    /// Builds all that the window would for `text`, and returns the preview of an edit to it whose build is late.
    fn preview_of_edit(&mut self, text: &str) -> Option<Program> {
        let assets = Assets::new();
        let before = plan(&text.replace(EDITED, "vec3f(uv.x)"));
        while self.builder.improve(&before, &assets, Tier::Exact) {
            self.builder.take(self.built.recv().unwrap());
        }
        while !self.previewer.prepare_for(&before, &assets) {
            self.previewer.take(self.interpreters.recv().unwrap());
        }
        let after = plan(&text.replace(EDITED, "vec3f(0.2 + 0.0 * sin(uv.y))"));
        self.previewer.preview(&mut self.builder, &after, &assets, true)
    }
}

#[test]
fn only_the_edited_pass_is_interpreted_with_an_interpreter_that_was_built_before() {
    let text = BUFFER.to_owned() + &pass("@target(stored)", "fill", EDITED) + &pass("", "show", STORED);
    let preview = Arc::new(Compiler::new(true).preview_of_edit(&text).unwrap());
    assert_eq!(preview.tier(), Tier::Preview);
    assert!(preview.jobs.iter().map(|job| job.variant.interpreted.is_some()).eq([true, false]));
    assert!(preview.expected_wait > Duration::ZERO);
    let picture = Still::new(gpu()).draw(&preview, &preview.plan.values, at([4, 4], 0.0)).unwrap();
    assert_eq!(picture.pixel(1, 1), [51; 3]);
}

#[test]
fn no_interpreted_result_reaches_a_later_frame() {
    let show = pass("", "show", STORED);
    let feedback = pass("@target(stored)", "step", &format!("{STORED} * 0.5 + uv.x"));
    let scratch = "@group(0) @binding(1) var scratch: texture_2d<f32>; // @buffer\n";
    let previous = "@group(0) @binding(1) var previous_frame: texture_2d<f32>;\n";
    let load = |name: &str| format!("textureLoad({name}, vec2u(0), 0).rgb");
    let cases = [
        (feedback.clone() + &pass("", "show", &format!("{STORED} + {EDITED}")), true),
        (pass("@target(stored)", "step", &format!("{STORED} + {EDITED}")) + &show, false),
        (pass("@target(stored) @once", "fill", EDITED) + &show, false),
        (pass("@target(stored) @every(2)", "fill", EDITED) + &show, false),
        (pass("", "show", &format!("{STORED} + uv.y")) + &pass("@target(stored)", "fill", EDITED), false),
        (
            scratch.to_owned()
                + &pass("@target(scratch)", "fill", EDITED)
                + &pass("@target(stored)", "step", &format!("{STORED} + {}", load("scratch")))
                + &show,
            false,
        ),
        (previous.to_owned() + &pass("", "show", &format!("{} + {EDITED}", load("previous_frame"))), false),
    ];
    let mut compiler = Compiler::new(true);
    for (passes, is_offered) in cases {
        let text = BUFFER.to_owned() + &passes;
        assert_eq!(compiler.preview_of_edit(&text).is_some(), is_offered, "{text}");
    }
}

#[test]
fn with_previews_off_no_interpreter_is_built() {
    let mut compiler = Compiler::new(false);
    assert!(compiler.preview_of_edit(&plain(EDITED)).is_none());
    drop(compiler.previewer);
    assert!(compiler.interpreters.try_recv().is_err());
}

#[test]
fn a_session_keeps_its_good_program_until_the_exact_build_ends_the_preview() {
    // A pass of a new name is predicted by its size, which is large enough for a preview on any driver.
    let large = |name: &str| pass("", name, &format!("vec3f({})", ["sin(uv.x)"; 200].join(" * ")));
    let folder = Folder::new();
    let path = folder.write("a.wgsl", plain("uv, 0"));
    // Each update waits until it has been looked at, so none is missed.
    let (wake, woken) = mpsc::sync_channel(0);
    let store = ParameterStore::new(&path, UserValues::default());
    let mut session = Session::open(&gpu(), &path, store, None, move || _ = wake.send(())).unwrap();
    // This is dropped before the session, so that a failure cannot leave the reload thread waiting.
    let woken = woken;
    session.set_previews(true);
    let until = |session: &mut Session, what: &str, holds: &dyn Fn(&Session) -> bool| {
        eventually(what, || {
            session.update();
            let is_met = holds(session);
            let _ = woken.try_recv();
            is_met
        });
    };
    let is_at_rest = |session: &Session| session.is_caught_up() && session.status().activity == Activity::Idle;
    until(&mut session, "the first build", &is_at_rest);
    let good = session.program().unwrap().clone();

    folder.write("a.wgsl", large("second"));
    until(&mut session, "a preview", &|session| session.preview().is_some());
    assert_eq!(session.preview().unwrap().save.unwrap().kind, ReloadKind::Previewed);
    assert!(session.program().unwrap().is_same_version(&good));
    until(&mut session, "the exact build", &|session| is_at_rest(session) && session.preview().is_none());
    assert_eq!(session.frame_finished().unwrap().kind, ReloadKind::Compiled);
    assert!(session.program().unwrap().is_exact() && !session.program().unwrap().is_same_version(&good));
}
