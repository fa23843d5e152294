//! The formulas of the shipped effects, by value.

use std::sync::Arc;

use shaderlive::internals::effect::{Effect, decode_srgb, encode_srgb};
use shaderlive::internals::params::Mouse;

use crate::support::{Folder, Shot, assert_near, at, draw_with, effect, image_file, largest_difference, load, shaders};

/// A shipped effect with some of its text replaced, in `folder`.
fn example(folder: &Folder, name: &str, edits: &[(&str, &str)]) -> Arc<Effect> {
    let mut text = std::fs::read_to_string(shaders().join(format!("{name}.wgsl"))).unwrap();
    for (old, new) in edits {
        assert!(text.contains(old), "{name} has no {old}");
        text = text.replace(old, new);
    }
    load(&folder.write("a.wgsl", text))
}

#[test]
fn a_drop_holds_its_offset_and_dries_from_the_middle_every_tenth_frame() {
    let only_one = ("< params.drop_rate", "< params.drop_rate && params.frame == 1u");
    let rain = example(&Folder::new(), "rain", &[("@over(<street>)", ""), only_one]);
    let map = |frame: f64| draw_with(&rain, "runners=0 show_map=true", at([400, 400], frame / 60.0));
    let (fresh, dried) = (map(9.0), map(10.0));
    assert!(map(0.0).pixels.iter().all(|texel| *texel == [128, 128, 0]) && map(1.0).pixels == fresh.pixels);

    let wet: Vec<_> =
        (0..400).flat_map(|y| (0..400).map(move |x| (x, y))).filter(|&(x, y)| fresh.pixel(x, y)[2] > 3).collect();
    let mean = |axis: fn(&(u32, u32)) -> u32| wet.iter().map(|at| f64::from(axis(at))).sum::<f64>() / wet.len() as f64;
    let (center, radius) = ([mean(|at| at.0), mean(|at| at.1)], (wet.len() as f64 / std::f64::consts::PI).sqrt());
    assert!((4.4..7.6).contains(&radius), "{radius}");
    for &(x, y) in &wet {
        let offset = [f64::from(x) - center[0], center[1] - f64::from(y)].map(|part| part / radius);
        assert_near(
            fresh.pixel(x, y),
            [127.5 + 127.5 * offset[0], 127.5 + 127.5 * offset[1], 255.0 * offset[0].hypot(offset[1])],
            14.0,
        );
        let before = fresh.pixel(x, y).map(f64::from);
        let share = 0.1 * (1.05 - before[2] / 255.0);
        assert_near(
            dried.pixel(x, y),
            [0, 1, 2].map(|channel| before[channel] + ([127.5, 127.5, 0.0][channel] - before[channel]) * share),
            1.1,
        );
    }
}

/// Flat water seen from above, over a striped bed that is `depth` below it, and under a red block.
fn water(folder: &Folder, depth: f64, edits: &[(&str, &str)]) -> Arc<Effect> {
    let bed = format!(
        "//! @linear @camera(position = (0, 6, 0))\n#include <mesh>
        // @draw(plane, position = (0, -{depth}, 0), scale = 9)
        @fragment fn bed(surface: Surface) -> @location(0) vec4f {{ return vec4f(0, fract(surface.position.x), 0, 1); }}
        // @draw(cube, position = (0, 1, 0), scale = (0.8, 0.1, 0.8))
        @fragment fn block() -> @location(0) vec4f {{ return vec4f(1, 0, 0, 1); }}"
    );
    folder.write("bed.wgsl", bed);
    example(folder, "water", &[&[("<pool>", "\"bed.wgsl\"")], edits].concat())
}

#[test]
fn no_trough_bares_the_pools_floor() {
    let water = example(&Folder::new(), "water", &[]);
    // This looks down on the shallow end, beside the pillars.
    let view = "camera.position=-4,30,0.01 camera.target=-4,0,0 camera.fov=16";
    let blue = "shine=0 water_color=0,0,1,1 foam_color=0,0,1,1 edge_color=0,0,1,1 wave_speed=10";
    // The waves repeat after 4π seconds.
    for time in [0.0, 2.0, 4.0, 6.0, 8.0, 10.0] {
        let picture = draw_with(&water, &format!("{view} {blue}"), at([6, 32], time));
        assert!(picture.pixels.iter().all(|pixel| *pixel == [0, 0, 255]), "at {time}");
    }
}

#[test]
fn what_stands_in_front_of_the_water_never_smears() {
    let clear = "amplitude=0 water_color=0,0,0,0 foam_color=0,0,0,0 edge_color=0,0,0,0 distortion=";
    let picture = |edits: &[(&str, &str)], distortion| {
        draw_with(&water(&Folder::new(), 2.0, edits), &format!("{clear}{distortion}"), at([160, 160], 0.3))
    };
    let reddish =
        |image: &shaderlive::internals::export::Image| image.pixels.iter().filter(|pixel| pixel[0] > 128).count();
    let (still, wobbling) = (picture(&[], 0), picture(&[], 2));
    assert!(largest_difference(&still, &wobbling) > 100);
    // Filtering blurs the block's outline by a fraction of a pixel.
    assert!(reddish(&wobbling) <= reddish(&still) + 30, "{} against {}", reddish(&wobbling), reddish(&still));
    assert!(reddish(&picture(&[("offset * behind", "offset")], 2)) > reddish(&still) + 100);
}

#[test]
fn the_shore_takes_its_colour_from_the_depth_gap() {
    let colors = "amplitude=0 shine=0 water_color=0,0,1,1 foam_color=0,0,1,1 edge_color=1,1,0,1";
    let shallow = water(&Folder::new(), 0.25, &[]);
    for (factor, shore) in [(1.0, 0.75), (2.0, 0.5), (10.0, 0.0)] {
        let pixel = draw_with(&shallow, &format!("{colors} depth_factor={factor}"), at([64, 64], 0.0)).pixel(6, 32);
        assert_near(pixel, [shore, shore, 1.0 - shore].map(|light| 255.0 * encode_srgb(light)), 1.5);
    }
}

/// An assignment that gives `slot` an image whose brightness is its u.
fn ramp(folder: &Folder, slot: &str) -> String {
    format!("'{slot}={}'", image_file(folder, "ramp.png", [256, 256], |x, _| [x as u8; 3]).display())
}

#[test]
fn the_wind_blows_at_its_angle() {
    let folder = Folder::new();
    let wind = example(&folder, "wind", &[("@over(\"water.wgsl\")", "")]);
    for degrees in [0.0_f64, 30.0, 200.0] {
        let image = draw_with(&wind, &format!("{} rotation={degrees}", ramp(&folder, "streaks")), at([400, 200], 0.1));
        let ((sin, cos), [x, y]) = (degrees.to_radians().sin_cos(), [240.5 / 400.0, (1.0 - 50.5 / 200.0) * 0.5]);
        assert_near(image.pixel(240, 50), [255.0 * 0.4 * (x * cos - y * sin + 2.0 * 0.1).rem_euclid(1.0); 3], 1.5);
    }
}

#[test]
fn a_ripple_shifts_and_brightens_within_its_radius_and_the_sprite_obeys_its_masks() {
    let folder = Folder::new();
    let ripples = example(&folder, "ripples", &[("@over(<hills>)", "")]);
    let shot = Shot { mouse: Mouse { position: Some([150.5, 250.5]), ..Default::default() }, ..at([500, 500], 0.2) };
    let picture = |more: &str| draw_with(&ripples, &format!("{} {more}", ramp(&folder, "image")), shot);
    let image = picture("");
    for d in [0.0_f64, 22.0, 37.0, 100.0, 149.0, 200.0] {
        let shift = (150.0 * 150.0 - d * d).max(0.0).sqrt() * 0.5 * 0.0002 * (0.2 * (d - 3.0 * 0.2 * 10.0)).cos();
        let u = (100.5 + d) / 400.0;
        assert_near(image.pixel(150 + d as u32, 250), [256.0 * (u - shift) - 0.5 + 255.0 * 10.5 * 0.5 * shift; 3], 1.5);
    }
    let drawn = |more| {
        let image = picture(more);
        [image.pixel(250, 250), image.pixel(420, 250)].map(|pixel| pixel.map(|channel| channel > 0))
    };
    assert_eq!(drawn("porthole=0.1"), [[true; 3], [false; 3]]);
    assert_eq!(drawn("porthole=0.1 reference=0 channels=gb"), [[false; 3], [false, true, true]]);
    assert_eq!(drawn("reference=3 read_mask=1 clip_rect=0,0,0.6,1"), [[true; 3], [false; 3]]);
}

#[test]
fn the_zigzag_edge_is_an_antialiased_triangle_wave() {
    let zigzag = example(&Folder::new(), "zigzag", &[]);
    let image = draw_with(&zigzag, "far_side=cut width=0.2 frequency=1 paper=0,1,0", at([200, 200], 0.0));
    // From the bottom: the middle, the right tip, the middle again, and the left tip.
    for (row, expected) in [(199, 100), (150, 140), (125, 120), (100, 100), (50, 60)] {
        let edge = (0..200).find(|&x| image.pixel(x, row)[0] == 0).unwrap();
        assert!(edge.abs_diff(expected) <= 1, "row {row}: {edge}");
    }
    assert!(
        (105..145)
            .any(|row| (0..200).any(|x| (1..60).contains(&image.pixel(x, row)[0]) && image.pixel(x, row)[1] > 100))
    );
}

#[test]
fn two_lights_add_up_and_minor_lights_can_move_to_the_vertices() {
    let lighting = load(&shaders().join("lighting.wgsl"));
    let dark: String = ["sun", "lamp", "spot", "red", "green", "blue", "pink"]
        .map(|name| format!("light.{name}.intensity=0 "))
        .concat();
    let light = |more: &str| {
        let image = draw_with(&lighting, &format!("{dark} sky.intensity=0 specular=0 {more}"), at([48, 27], 0.0));
        image.pixels.as_flattened().iter().map(|&level| decode_srgb(f64::from(level) / 255.0)).collect::<Vec<_>>()
    };
    let total = |light: Vec<f64>| light.iter().sum::<f64>();
    let (sun, lamp, both) = (
        light("light.sun.intensity=0.5"),
        light("light.lamp.intensity=3"),
        light("light.sun.intensity=0.5 light.lamp.intensity=3"),
    );
    assert!(both.iter().zip(sun.iter().zip(&lamp)).all(|(both, (sun, lamp))| (both - sun - lamp).abs() < 0.01));
    assert!(total(light("")) == 0.0 && total(sun) > 50.0 && total(lamp) > 50.0);
    let (per_pixel, per_vertex) =
        (total(light("light.red.intensity=2")), total(light("light.red.intensity=2 vertex_lights=true")));
    assert!(per_pixel != per_vertex && (0.8..1.25).contains(&(per_vertex / per_pixel)), "{per_pixel} {per_vertex}");
}

#[test]
fn each_kind_of_light_casts_a_shadow_through_the_casters_own_discard() {
    // A blocker lies along `way`, with a hole in it. The pixels look behind the hole, the blocker, and nothing.
    let shadows = |light: &str, way: &str| {
        let text = format!(
            "//! @light(only, {light}, shadows)\n#include <lighting>\n#include <mesh>\nconst WAY = vec3f({way}); const ASIDE = WAY.yzx;
            // @draw(cube, position = WAY, scale = 0.3)
            @fragment fn blocker(surface: Surface) -> @location(0) vec4f {{ if length(cross(surface.position, WAY)) < 0.1 {{ discard; }} return vec4f(); }}
            @fragment fn look(@builtin(position) pixel: vec4f) -> @location(0) vec4f {{
                let aside = array(0.0, select(0.5, 0.2, light.kind == DIRECTIONAL), 1.2)[u32(pixel.x)];
                return vec4f(vec3f(shadow(light, 2 * WAY + aside * ASIDE, -WAY)), 1);
            }}"
        );
        draw_with(&effect(&text), "", at([3, 1], 0.0)).pixels.iter().map(|pixel| pixel[0]).collect::<Vec<_>>()
    };
    assert_eq!(shadows("directional, direction = WAY", "0, -1, 0"), [255, 0, 255]);
    assert_eq!(shadows("spot, position = 0, direction = WAY, cone = 90", "1, 0, 0"), [255, 0, 255]);
    for way in ["1, 0, 0", "-1, 0, 0", "0, 1, 0", "0, -1, 0", "0, 0, 1", "0, 0, -1"] {
        assert_eq!(shadows("point, position = 0", way), [255, 0, 255], "{way}");
    }
}

#[test]
fn no_light_changes_the_unlit_part() {
    let partial = load(&shaders().join("partial_lighting.wgsl"));
    let picture =
        |more: &str| draw_with(&partial, &format!("flat_color=0,0.4,0 emission=0,0,0.6 {more}"), at([96, 96], 0.0));
    let usual = picture("");
    let unlit: Vec<_> = (0..usual.pixels.len()).filter(|&index| usual.pixels[index] == [0, 102, 153]).collect();
    assert!(unlit.len() > 500, "{}", unlit.len());
    for name in ["light.key", "light.rim", "light.fill", "sky"] {
        let other = picture(&format!("{name}.intensity=40"));
        assert!(largest_difference(&usual, &other) > 30, "{name}");
        // A pixel on the mask's edge may hold a trace of the lit part.
        assert!(
            unlit.iter().filter(|&&index| other.pixels[index] != usual.pixels[index]).count() * 100 < unlit.len(),
            "{name}"
        );
    }
}

#[test]
fn life_is_painted_with_the_mouse_and_follows_its_rules() {
    // Painted in frame 0 alone: a brush this small makes a plus sign, which then becomes a ring.
    let life = example(
        &Folder::new(),
        "life",
        &[
            ("    cell: f32,", "    frame: u32,\n    cell: f32,"),
            ("if params.mouse.z > 0.0", "if params.frame == 0u && params.mouse.z > 0.0"),
        ],
    );
    let mouse = Mouse::at([45.0; 2], true);
    let alive = |time| {
        let image = draw_with(&life, "seeded=0 cell=0.1 brush=1.2", Shot { mouse, ..at([90, 90], time) });
        [35, 45, 55].map(|y| [35, 45, 55].map(|x| u8::from(image.pixel(x, y)[0] > 200)))
    };
    assert_eq!([alive(0.0), alive(0.05)], [[[0, 1, 0], [1, 1, 1], [0, 1, 0]], [[1, 1, 1], [1, 0, 1], [1, 1, 1]]]);
}
