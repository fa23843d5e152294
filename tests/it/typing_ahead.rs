//! An outside editor's unsaved text is built ahead of its save, or shown, and never outlives its link.

use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use shaderlive::internals::compile::{Builder, FinishedBuild, Scheduler, Tier};
use shaderlive::internals::gpu::Assets;
use shaderlive::internals::live::{LinkMode, ReloadKind};
use shaderlive::internals::params::UserValues;
use shaderlive::internals::pipeline::Plan;

use crate::support::{Folder, Live, at, effect, eventually, gpu, plain};

/// Returns a grey of 0.2, in code that differs for each `version`.
fn grey(version: usize) -> String {
    format!("vec3f(0.2{})", " + 0.0 * uv.x".repeat(version))
}

fn plan(version: usize) -> Plan {
    let effect = effect(&plain(&grey(version)));
    Plan::new(effect.clone(), UserValues::default().values(&effect), gpu().driver).unwrap()
}

fn builder() -> (Builder, Receiver<FinishedBuild>) {
    let (done, finished) = mpsc::channel();
    (Builder::new(&gpu(), &Scheduler::default(), move |build| _ = done.send(build)), finished)
}

fn best_tier(builder: &mut Builder, plan: &Plan) -> Option<Tier> {
    builder.best_program(plan, &Assets::new(), None).unwrap().map(|program| program.tier())
}

#[test]
fn a_save_finds_a_typed_include_built_and_nothing_shows_before() {
    let folder = Folder::new();
    let part = |color: &str| format!("fn color(uv: vec2f) -> vec3f {{ return {color}; }}");
    let include = folder.write("part.wgsl", part("vec3f(1.0)"));
    let mut live = Live::open(&folder.write("a.wgsl", "#include \"part.wgsl\"\n".to_owned() + &plain("color(uv)")));
    live.settle();
    let mut version = 0;
    // Nothing tells when a build ahead has ended, so each try waits longer than the last.
    eventually("a save that has nothing to build", || {
        version += 1;
        let shown = live.session.program().unwrap().clone();
        for text in ["fn color(".to_owned(), part(&grey(version))] {
            live.session.set_linked(vec![(include.clone(), text.into())], LinkMode::BuildAhead);
            std::thread::sleep(Duration::from_millis(150 * version as u64));
            live.until("an answer", |live| live.session.is_caught_up());
        }
        assert!(live.session.program().unwrap().is_same_version(&shown) && !live.saw_error);
        folder.write("part.wgsl", part(&grey(version)));
        let kind = live.reloaded();
        live.settle();
        kind == ReloadKind::Cached
    });
    live.shows([51; 3]);
}

#[test]
fn a_save_waits_for_the_build_ahead_of_it_and_starts_no_second() {
    let (mut builder, finished) = builder();
    let plan = plan(1);
    assert!(builder.build_ahead(&plan, &Assets::new()));
    builder.cancel_waiting();
    builder.build_first_picture(&plan, &Assets::new());
    builder.take(finished.recv().unwrap());
    assert_eq!(best_tier(&mut builder, &plan), Some(Tier::Exact));
    assert!(!builder.build_ahead(&plan, &Assets::new()));
    // Dropping it waits for every build that has started.
    drop(builder);
    assert!(finished.try_recv().is_err());
}

#[test]
fn typing_keeps_only_its_last_few_pipelines_and_evicts_none_of_a_save() {
    let (mut builder, finished) = builder();
    let saved = plan(0);
    builder.build_first_picture(&saved, &Assets::new());
    builder.take(finished.recv().unwrap());
    for version in 1..=40 {
        assert!(builder.build_ahead(&plan(version), &Assets::new()));
        builder.take(finished.recv().unwrap());
    }
    assert_eq!(best_tier(&mut builder, &saved), Some(Tier::Exact));
    assert_eq!(best_tier(&mut builder, &plan(39)), Some(Tier::Exact));
    assert_eq!(best_tier(&mut builder, &plan(30)), None);
}

#[test]
fn a_shown_text_gives_way_to_the_windows_own_and_to_the_disk_when_the_link_drops() {
    let folder = Folder::new();
    let on_disk = plain("vec3f(0.0)");
    let path = folder.write("a.wgsl", &on_disk);
    let mut live = Live::open(&path);
    live.shows([0; 3]);
    live.session.set_linked(vec![(path.clone(), plain(&grey(1)).into())], LinkMode::Show);
    live.shows([51; 3]);
    assert!(live.session.shows_linked_text() && live.session.parameter_store().options.unsaved.is_empty());

    live.session.set_unsaved(vec![(path.clone(), plain("vec3f(1.0)").into())]);
    live.shows([255; 3]);
    live.session.set_unsaved(Vec::new());
    live.session.set_linked(vec![(path.clone(), "fn (".into())], LinkMode::Show);
    live.until("the typed text's error", |live| !live.problems().is_empty());

    live.session.set_linked(Vec::new(), LinkMode::Show);
    live.until("the file on disk", |live| live.session.is_caught_up());
    assert_eq!(live.picture(at([2, 2], 0.0)).unwrap().pixel(0, 0), [0; 3]);
    assert_eq!(live.problems(), [""; 0]);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), on_disk);
}
