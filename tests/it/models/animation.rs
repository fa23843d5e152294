//! Poses by value: on the host, and as the GPU gives them to a vertex stage.

use std::f32::consts::FRAC_PI_2;

use glam::{Mat4, Quat, Vec3};
use serde_json::json;

use super::builder::{FLOAT, Gltf, UNSIGNED_BYTE};
use super::{assert_close, picture};
use crate::support::{Folder, assert_near};

/// Returns where the file's first animation puts the point (1, 0, 0) of its one rigid mesh at each of `times`.
fn path_of(file: &mut Gltf, times: &[f64]) -> Vec<[f32; 3]> {
    let rig = file.model().unwrap().rig.unwrap();
    times.iter().map(|&time| rig.pose(0, time).joints.last().unwrap().transform_point3(Vec3::X).into()).collect()
}

#[test]
fn keys_step_run_straight_or_follow_their_tangents_and_then_repeat() {
    let heights = |interpolation: &str, values: &[f32]| {
        let mut file = Gltf::new();
        let values: Vec<_> = values.iter().map(|&y| [-1.0, y, 0.0]).collect();
        file.animate("a", (0, "translation"), interpolation, &[1.0, 3.0], &values);
        file.animate("a", (0, "scale"), "STEP", &[4.0], &[[1.0; 3]]);
        path_of(&mut file, &[0.5, 1.5, 2.0, 3.5, 6.0, -2.0]).into_iter().map(|[_, y, _]| [y])
    };
    assert_close(heights("STEP", &[2.0, 6.0]), &[[2.0], [2.0], [2.0], [6.0], [2.0], [2.0]]);
    assert_close(heights("LINEAR", &[2.0, 6.0]), &[[2.0], [3.0], [4.0], [6.0], [4.0], [4.0]]);
    // It leaves 2 with a slope of 4 a second, and reaches 6 with one of -1.
    let cubic = [99.0, 2.0, 4.0, -1.0, 6.0, 99.0];
    assert_close(heights("CUBICSPLINE", &cubic), &[[2.0], [3.84375], [5.25], [6.0], [5.25], [5.25]]);
}

#[test]
fn a_rotation_turns_evenly_and_the_short_way_and_carries_its_children() {
    let mut file = Gltf::new();
    file.json["nodes"] = json!([{"children": [1], "translation": [0, 0, 5]}, {"mesh": 0, "scale": [2, 2, 2]}]);
    let quarter_turn = -Quat::from_rotation_z(FRAC_PI_2);
    file.animate("a", (0, "rotation"), "LINEAR", &[0.0, 3.0], &[[0.0, 0.0, 0.0, 1.0], quarter_turn.to_array()]);
    let root = 3_f32.sqrt();
    assert_close(path_of(&mut file, &[0.0, 1.0, 2.0]), &[[2.0, 0.0, 5.0], [root, 1.0, 5.0], [1.0, root, 5.0]]);
}

/// Paints the whole picture with one `value` of the triangle's second vertex, from -2 to 2.
fn second_vertex(file: &mut Gltf, arguments: &str, value: &str, time: f64) -> [f64; 3] {
    let folder = Folder::new();
    file.write(&folder.path("a.gltf"));
    let text = format!(
        "struct Out {{ @builtin(position) place: vec4f, @location(0) value: vec3f }}
        @vertex fn cover(@builtin(vertex_index) index: u32, @location(0) position: vec3f, @location(1) normal: vec3f) -> Out {{
            let corner = vec2f(vec2u(index << 1, index) & vec2u(2)) * 2 - 1;
            // The weight of this vertex grows with x, which the fragment stage divides by.
            return Out(vec4f(corner, 0, 1), {value} * f32(index == 1));
        }}
        // @draw(\"a.gltf\", {arguments})
        @fragment fn main(given: Out) -> @location(0) vec4f {{
            return vec4f(given.value * 16 / given.place.x / 4 + 0.5, 1);
        }}"
    );
    picture(&folder, &text, "", time).pixel(4, 4).map(|byte| f64::from(byte) / 255.0 * 4.0 - 2.0)
}

#[track_caller]
fn assert_vector(found: [f64; 3], expected: Vec3) {
    let as_byte = |number: f64| (number + 2.0) / 4.0 * 255.0;
    assert_near(found.map(|number| as_byte(number).round() as u8), expected.as_dvec3().to_array().map(as_byte), 1.0);
}

#[test]
fn the_gpu_morphs_a_vertex_and_then_skins_it() {
    let mut file = Gltf::new();
    let inverses = [Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_X)].map(|it| it.to_cols_array());
    file.json["skins"] = json!([{"joints": [1, 2], "inverseBindMatrices": file.floats(&inverses)}]);
    file.json["scenes"][0]["nodes"] = json!([0, 1]);
    file.json["nodes"] =
        json!([{"mesh": 0, "skin": 0, "translation": [9, 9, 9]}, {"children": [2]}, {"translation": [1, 0, 0]}]);
    file.attribute("NORMAL", FLOAT, false, &[[0_f32, 0.0, 1.0]; 3]);
    file.attribute("JOINTS_0", UNSIGNED_BYTE, false, &[[0_u8; 4]; 3]);
    file.attribute("WEIGHTS_0", FLOAT, false, &[[1_f32, 0.0, 0.0, 0.0], [0.25, 0.0, 0.0, 0.0], [0.0; 4]]);
    file.attribute("JOINTS_1", UNSIGNED_BYTE, false, &[[1_u8; 4]; 3]);
    file.attribute("WEIGHTS_1", FLOAT, false, &[[0_f32; 4], [0.0, 0.75, 0.0, 0.0], [0.0; 4]]);
    let [still, lift] = [0.0, 2.0].map(|y| file.floats(&[[0.0; 3], [0.0, y, 0.0], [0.0; 3]]));
    file.primitive()["targets"] = json!([{"POSITION": still}, {"POSITION": lift}]);
    file.animate("Bend", (0, "weights"), "LINEAR", &[0.0, 2.0], &[[1.0], [0.0], [0.0], [1.0]]);
    let half_turn = Quat::from_rotation_x(2.0 * FRAC_PI_2 - 1e-3).to_array();
    file.animate("Bend", (2, "rotation"), "LINEAR", &[0.0, 2.0], &[[0.0, 0.0, 0.0, 1.0], half_turn]);

    assert_vector(second_vertex(&mut file, "instances = 1", "position", 1.0), Vec3::X);
    assert_vector(second_vertex(&mut file, "animation = bend", "position", 0.0), Vec3::X);
    assert_vector(second_vertex(&mut file, "animation = bend", "position", 1.0), Vec3::new(1.0, 0.25, 0.75));
    assert_vector(second_vertex(&mut file, "animation = 0", "normal", 1.0), Vec3::new(0.0, -3.0, 1.0).normalize());
    // At rest the triangle reaches from 0 to 1, so `fit` doubles it about (0.5, 0.5, 0).
    assert_vector(second_vertex(&mut file, "animation = bend, fit", "position", 1.0), Vec3::new(1.0, -0.5, 1.5));
}

#[test]
fn flat_normals_follow_a_morph() {
    let mut file = Gltf::new();
    let lift = file.floats(&[[0.0; 3], [0.0, 0.0, 1.0], [0.0; 3]]);
    file.primitive()["targets"] = json!([{"POSITION": lift}]);
    file.animate("a", (0, "weights"), "STEP", &[0.0], &[[1.0]]);
    assert_vector(second_vertex(&mut file, "animation = a", "normal", 0.0), Vec3::new(-1.0, 0.0, 1.0).normalize());
}

#[test]
fn animations_without_names_or_with_the_same_one_are_told_apart() {
    let mut file = Gltf::new();
    for name in ["a", "b", "c"] {
        file.animate(name, (0, "scale"), "STEP", &[0.0], &[[1.0; 3]]);
    }
    file.json["animations"][1]["name"] = "a".into();
    file.json["animations"][2]["name"] = json!(null);
    assert_eq!(file.model().unwrap().outline.animations, ["a", "a 1", "animation 2"]);
}
