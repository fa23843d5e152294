//! What ships, through the real loader.

use std::collections::HashSet;

use shaderlive::internals::effect::portable_capabilities;
use shaderlive::internals::params::{Edit, ParameterStore};
use shaderlive::internals::pipeline::Plan;
use shaderlive::internals::source::{embedded, folder};

use crate::commands::run;
use crate::support::{Folder, at, draw_values, effect, largest_difference, load, plain, report, shaders};

#[test]
fn every_example_preset_and_library_file_is_clean() {
    assert_eq!(folder::effects_in(shaders(), 1).len(), embedded::examples().count());
    assert!(embedded::examples().all(|(name, _)| embedded::presets_of(name).count() == 3));
    let (status, out, _) =
        run(&Folder::new(), &format!("check {}", shlex::try_quote(shaders().to_str().unwrap()).unwrap()));
    assert_eq!((status, &*out), (0, ""));
    // Those with passes have been checked as effects.
    for name in embedded::library_names()
        .into_iter()
        .filter(|name| !embedded::library_file(name).unwrap().text.contains("@fragment"))
    {
        effect(&format!("#include <{name}>\n{}", plain("uv, 0")));
    }
}

#[test]
fn a_half_typed_example_gives_a_message_and_no_crash() {
    for (name, text) in embedded::examples() {
        for end in (0..text.len()).step_by(97).filter(|&end| text.is_char_boundary(end)) {
            let report = report(&text[..end]);
            assert!(
                report.effect.is_some() || !report.problems[0].to_string().contains("crashed"),
                "{name} up to {end}"
            );
        }
    }
}

#[test]
fn every_example_and_preset_translates_to_spirv_msl_and_hlsl() {
    use naga::back::{hlsl, msl, spv};
    let mut translated = HashSet::new();
    for path in folder::effects_in(shaders(), 1) {
        let mut parameter_store = ParameterStore::new(&path, Default::default());
        parameter_store.adopt(load(&path));
        for edit in parameter_store.presets().to_vec().into_iter().map(Edit::LoadPreset).chain([Edit::ResetAll]) {
            parameter_store.apply(edit).unwrap();
            let plan = Plan::new(
                parameter_store.effect().unwrap().clone(),
                parameter_store.values().clone(),
                crate::support::gpu().driver,
            )
            .unwrap();
            let descs = plan
                .jobs
                .iter()
                .flat_map(|job| [&job.exact.pipeline_desc, &job.lifted.pipeline_desc])
                .filter(|pipeline_desc| translated.insert(pipeline_desc.key));
            for code in descs.flat_map(|pipeline_desc| pipeline_desc.stages.codes()) {
                let module = &code.to_module().unwrap();
                let info = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), portable_capabilities())
                    .validate(module)
                    .unwrap();
                assert!(!spv::write_vec(module, &info, &Default::default(), None).unwrap().is_empty());
                let options = msl::Options { lang_version: (2, 4), fake_missing_bindings: true, ..Default::default() };
                assert!(
                    msl::write_string(module, &info, &options, &Default::default()).unwrap().1.entry_point_names[0]
                        .is_ok(),
                    "{path:?}"
                );
                let (mut text, options, pipeline) =
                    (String::new(), hlsl::Options::default(), hlsl::PipelineOptions::default());
                assert!(
                    hlsl::Writer::new(&mut text, &options, &pipeline)
                        .write(module, &info, None)
                        .unwrap()
                        .entry_point_names[0]
                        .is_ok(),
                    "{path:?}"
                );
            }
        }
    }
    assert!(translated.len() > 60, "{}", translated.len());
}

#[test]
fn every_example_draws_and_its_presets_look_different() {
    for path in folder::effects_in(shaders(), 1) {
        let mut parameter_store = ParameterStore::new(&path, Default::default());
        parameter_store.adopt(load(&path));
        let mut seen: Vec<shaderlive::internals::export::Image> = Vec::new();
        for edit in parameter_store.presets().to_vec().into_iter().map(Edit::LoadPreset).chain([Edit::ResetAll]) {
            parameter_store.apply(edit.clone()).unwrap();
            let image = draw_values(parameter_store.effect().unwrap(), parameter_store.values(), at([64, 36], 0.1));
            assert!(image.pixels.iter().any(|pixel| *pixel != image.pixels[0]), "{path:?} {edit:?} is blank");
            assert!(seen.iter().all(|other| largest_difference(other, &image) > 20), "{path:?} {edit:?}");
            seen.push(image);
        }
    }
}
