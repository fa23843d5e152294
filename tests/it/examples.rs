//! What ships, through the real loader.

use std::path::Path;

use shaderlive::source::{embedded, folder};

use crate::commands::run;
use crate::support::{Folder, at, draw, effect, load, plain, report};

fn shaders() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders"))
}

#[test]
fn every_example_preset_and_library_file_is_clean() {
    assert_eq!(folder::effects_in(shaders(), 1).len(), embedded::examples().count());
    assert!(embedded::examples().all(|(name, _)| embedded::presets_of(name).count() == 3));
    let (status, out, _) =
        run(&Folder::new(), &format!("check {}", shlex::try_quote(shaders().to_str().unwrap()).unwrap()));
    assert_eq!((status, &*out), (0, ""));
    for name in embedded::library_names() {
        effect(&format!("#include <{name}>\n{}", plain("uv, 0")));
    }
}

#[test]
fn a_half_typed_example_gives_a_message_and_no_crash() {
    for (name, text) in embedded::examples() {
        for end in (0..text.len()).step_by(41).filter(|&end| text.is_char_boundary(end)) {
            let report = report(&text[..end]);
            assert!(
                report.effect.is_some() || !report.problems[0].to_string().contains("crashed"),
                "{name} up to {end}"
            );
        }
    }
}

#[test]
fn the_zigzag_edge_is_a_triangle_wave() {
    let text = std::fs::read_to_string(shaders().join("zigzag.wgsl")).unwrap();
    let text = text
        .replace("@default(tear)", "@default(cut)")
        .replace("@default(0.03)", "@default(0.2)")
        .replace("@default(8)", "@default(1)");
    let image = draw(&load(&Folder::new().write("a.wgsl", text.replace("#f3ead8", "#00ff00"))), at([200, 200], 0.0));
    // From the bottom: the middle, the right tip, the middle again, and the left tip.
    for (row, expected) in [(199, 100), (150, 140), (125, 120), (100, 100), (50, 60)] {
        let edge = (0..200).find(|&x| image.pixel(x, row)[0] == 0).unwrap();
        assert!(edge.abs_diff(expected) <= 1, "row {row}: {edge}");
    }
}
