//! This module makes animated models of any size, and an effect that draws them.

use serde_json::json;

use super::gltf_builder::{FLOAT, Gltf, UNSIGNED_BYTE};

const JOINTS: usize = 100;
const KEYS: usize = 60;

pub const EFFECT: &str = "#include <material>
// @draw(\"model.gltf\", fit, animation = \"Move\")
@fragment fn main(surface: Surface) -> @location(0) vec4f {
    let look = material(surface);
    return look.base_color * vec4f(ambient(look.normal) + incoming(light, surface.position, look.normal) + 0.25, 1);
}";

fn add_sway(file: &mut Gltf, node: usize) {
    let times: Vec<f32> = (0..KEYS).map(|key| key as f32 / 30.0).collect();
    let turns: Vec<_> = times.iter().map(|time| glam::Quat::from_rotation_z(0.01 * time.sin()).to_array()).collect();
    file.animate("Move", (node, "rotation"), "LINEAR", &times, &turns);
}

/// Returns a ribbon in which four of a chain of joints move each vertex.
pub fn skinned(vertices: usize) -> Gltf {
    let mut file = Gltf::new();
    let positions: Vec<_> = (0..vertices).map(|at| [(at % 2) as f32, (at / 2) as f32 / vertices as f32, 0.0]).collect();
    let joints: Vec<_> =
        (0..vertices).map(|at| [0, 1, 2, 3].map(|next| (at * (JOINTS - 3) / vertices + next) as u8)).collect();
    file.attribute("POSITION", FLOAT, false, &positions);
    file.attribute("NORMAL", FLOAT, false, &vec![[0_f32, 0.0, 1.0]; vertices]);
    file.attribute("JOINTS_0", UNSIGNED_BYTE, false, &joints);
    file.attribute("WEIGHTS_0", FLOAT, false, &vec![[0.25_f32; 4]; vertices]);
    file.primitive()["mode"] = 5.into();
    for joint in 1..=JOINTS {
        file.push("nodes", if joint < JOINTS { json!({"children": [joint + 1]}) } else { json!({}) });
        add_sway(&mut file, joint);
    }
    file.json["nodes"][0]["skin"] = file.push("skins", json!({"joints": Vec::from_iter(1..=JOINTS)})).into();
    file
}

/// Returns squares that each have an animated node, and that take turns at this many materials.
pub fn in_parts(parts: usize, materials: usize, alpha_mode: &str) -> Gltf {
    let mut file = Gltf::square();
    file.json["scenes"][0]["nodes"] = json!([]);
    for part in 0..parts {
        let color = json!({"baseColorFactor": [part as f32 / parts as f32, 0.5, 0.5, 0.5]});
        let place = json!({"translation": [3 * (part % 70), 3 * (part / 70), part % 7]});
        let node = file.add_part(place, json!({"pbrMetallicRoughness": color, "alphaMode": alpha_mode}));
        file.json["meshes"][node]["primitives"][0]["material"] = (part % materials).into();
        add_sway(&mut file, node);
    }
    file
}
