//! OBJ and glTF files as real tools write them, by the vertices and triangles that they give, and what the modules
//! below share.

mod animation;
mod builder;
mod live;
mod materials;

use std::path::PathBuf;

use glam::{Quat, Vec3};
use serde_json::json;
use shaderlive::internals::assets::{Asset, AssetRequest, Mesh, Model};
use shaderlive::internals::effect::{SlotKind, SlotSource, Space};
use shaderlive::internals::export::Image;

use self::builder::{BYTE, FLOAT, Gltf, SHORT, TRIANGLE, UNSIGNED_BYTE, UNSIGNED_SHORT};
use crate::commands::run;
use crate::support::{self, Folder};

fn load(path: PathBuf) -> Result<Model, String> {
    let mut request = AssetRequest::new(SlotSource::File(path), SlotKind::Mesh, false);
    request.shaded_in = Some(Space::Linear);
    match request.load(|| ())? {
        Asset::Mesh(model) => Ok(*model),
        _ => panic!("no mesh"),
    }
}

fn obj(text: &str) -> Result<Mesh, String> {
    load(Folder::new().write("a.obj", text)).map(|model| model.mesh)
}

/// Returns an effect with one pass that has these `annotations`, and whose every pixel is this `vec4f`. Its camera
/// shows x and y from -1 to 1 where z is 0.
fn shaded(annotations: &str, color: &str) -> String {
    format!(
        "//! @camera(position = (0, 0, 1), fov = 90)\n#include <material>\n// {annotations}
        @fragment fn main(surface: Surface) -> @location(0) vec4f {{ return {color}; }}"
    )
}

/// Draws `text` in `folder`, 8 pixels a side. `assignments` are as for `--set`.
fn picture(folder: &Folder, text: &str, assignments: &str, time: f64) -> Image {
    support::draw_with(&support::load(&folder.write("a.wgsl", text)), assignments, support::at([8, 8], time))
}

/// Returns the colours in the middle of the top left, the top right, the bottom left and the bottom right quarter.
fn quarters(image: &Image) -> [[u8; 3]; 4] {
    [(2, 2), (5, 2), (2, 5), (5, 5)].map(|(x, y)| image.pixel(x, y))
}

const BLACK: [u8; 3] = [0; 3];
const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const WHITE: [u8; 3] = [255; 3];
const BASE_COLOR: &str = "material(surface).base_color";

fn colored(color: [f32; 4]) -> serde_json::Value {
    json!({"pbrMetallicRoughness": {"baseColorFactor": color}})
}

/// Each is along its triangle's normal, and as long as the triangle's area.
fn areas(mesh: &Mesh) -> impl Iterator<Item = Vec3> {
    mesh.triangles.iter().map(|triangle| {
        let [a, b, c] = triangle.map(|index| Vec3::from(mesh.vertices[index as usize].position));
        (b - a).cross(c - a) / 2.0
    })
}

#[track_caller]
fn assert_close<const N: usize>(found: impl IntoIterator<Item = [f32; N]>, expected: &[[f32; N]]) {
    let found: Vec<_> = found.into_iter().collect();
    let is_close = found.as_flattened().iter().zip(expected.as_flattened()).all(|(a, b)| (a - b).abs() < 1e-4);
    assert!(found.len() == expected.len() && is_close, "{found:?} is not {expected:?}");
}

#[track_caller]
fn assert_positions(mesh: &Mesh, expected: &[[f32; 3]]) {
    assert_close(mesh.vertices.iter().map(|vertex| vertex.position), expected);
}

#[test]
fn a_concave_face_covers_its_own_area_in_any_plane_and_keeps_its_winding() {
    let arrowhead: &[[i8; 2]] = &[[-1, -1], [0, 0], [1, -1], [0, 1]];
    let letter_u: &[[i8; 2]] = &[[0, 0], [1, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]];
    let frame: &[[i8; 2]] = &[[0, 0], [3, 0], [3, 3], [0, 3], [0, 0], [1, 1], [1, 2], [2, 2], [2, 1], [1, 1]];
    let mut random = fastrand::Rng::with_seed(12);
    for (outline, area) in [(arrowhead, 1.0), (letter_u, 7.0), (frame, 8.0)] {
        for first in 0..4 * outline.len() {
            // Whole quarter turns give the planes of the axes, from both sides.
            let mut angle = || if first % 2 == 0 { f32::from(random.u8(..4)) * 90.0 } else { random.f32() * 360.0 };
            let turn = Quat::from_rotation_x(angle().to_radians()) * Quat::from_rotation_y(angle().to_radians());
            let mut text = String::new();
            for &[x, y] in outline {
                let Vec3 { x, y, z } = turn * Vec3::new(x.into(), y.into(), 5.0);
                text += &format!("v {x} {y} {z}\n");
            }
            text += "f";
            text.extend((0..outline.len()).map(|corner| format!(" {}", (first / 4 + corner) % outline.len() + 1)));
            let mesh = obj(&text).unwrap();
            let facing: Vec<f32> = areas(&mesh).map(|area| area.dot(turn * Vec3::Z)).collect();
            assert!(facing.iter().all(|&area| area > -1e-4), "{facing:?} of\n{text}");
            assert!((facing.iter().sum::<f32>() - area).abs() < 1e-3, "{facing:?} of\n{text}");
        }
    }
}

#[test]
fn every_spelling_of_an_obj_square_gives_the_same_mesh() {
    let corners = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";
    let plain = obj(&format!("{corners}f 1 2 3 4")).unwrap();
    assert_eq!(plain.triangles, [[0, 1, 2], [0, 2, 3]]);
    for text in [
        format!("{corners}f 1 2 \\\n  3\\ \n4"),
        format!("# From C:\\models\\\n{}f 1 2 3 4# a face", corners.replace('\n', " # a corner\n")),
        format!("mtllib\nusemtl\ng\no\ns\n{corners}usemtl a b\nvp 0.5\nl 1 2\nf\t-4 -3 -2 -1"),
        format!("f 1/ 2// 3/0/0 4\n{}", corners.replace('\n', " 1.0\n")),
        format!("{corners}f 1/1/1 2/2/2 3/3/3 4/4/4"),
        "v +0. .0 0e0\nv 1E+000 0 0\nv 1 1 0\n  v 0 1 0\nfo 1 2 3 4\\".into(),
    ] {
        for ending in ["\n", "\r\n", "\r"] {
            let mesh = obj(&text.replace('\n', ending)).unwrap();
            assert_eq!((&mesh.vertices, &mesh.triangles), (&plain.vertices, &plain.triangles), "{text}");
        }
    }
}

#[test]
fn a_face_without_uvs_or_normals_leaves_the_others_theirs() {
    let text = "v 0 0 0 1 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0.25\nvt 0.5 0.75 0\nvn 0 0.6 0.8\nvn nan 0 0\n\
        f 1/1/1 2/2/1 3/2/1\nf 1 3//2 4";
    let mesh = obj(text).unwrap();
    let [given, bare] = [0, 1].map(|face| mesh.triangles[face].map(|index| mesh.vertices[index as usize]));
    assert_close(given.map(|vertex| vertex.uv), &[[0.25, 1.0], [0.5, 0.25], [0.5, 0.25]]);
    assert_close(given.map(|vertex| vertex.normal), &[[0.0, 0.6, 0.8]; 3]);
    assert_close(bare.map(|vertex| vertex.normal), &[[1.0, 0.0, 0.0]; 3]);
    assert_eq!([given[0].color, given[1].color], [[1.0, 0.0, 0.0, 1.0], [1.0; 4]]);
    assert!(bare.iter().all(|vertex| vertex.tangent[0].abs() < 1e-4), "{bare:?}");
}

#[test]
fn generated_normals_follow_the_smoothing_groups() {
    let shared_normal = |first: &str, second: &str| {
        obj(&format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n{first}\nf 1 2 3\n{second}\nf 1 3 4")).unwrap().vertices[0]
            .normal
    };
    let smooth = Vec3::new(1.0, 0.0, 1.0).normalize().into();
    assert_close([shared_normal("", ""), shared_normal("s 1", "g side")], &[smooth; 2]);
    assert_close(
        [shared_normal("s off", ""), shared_normal("s 1", "s 2"), shared_normal("", "g side")],
        &[[0.0, 0.0, 1.0]; 3],
    );
}

#[test]
fn a_mistake_in_an_obj_names_its_line() {
    for (statement, expected) in [
        ("f 1 2 9", "line 5: the face uses `v` number 9, but the file has 3"),
        ("f 1 2 -4", "line 5: `-4` counts back past the start of the file"),
        ("f 0 1 2", "line 5: `0` names no vertex; they count from 1"),
        ("f 1 2 x", "line 5: `x` is not an index"),
        ("vt 0\nf 1/2 2 3", "line 6: the face uses `vt` number 2, but the file has 1"),
        ("v 1 2", "line 5: `v` needs three numbers"),
        ("v 0,5 0 0", "line 5: `0,5` is not a number; write fractions with a decimal point, not a comma"),
        ("surf 0 1 0 1 1 2 3", "line 5: free-form surfaces are not supported; export them as polygons"),
        ("l 1 2 3", "it holds only points or lines, which are not supported"),
    ] {
        assert_eq!(obj(&format!("v 0 0 \\\n0\nv 1 0 0\nv 0 1 0\n{statement}")).unwrap_err(), expected);
    }
}

impl Gltf {
    /// Loads it with its materials.
    fn model(&mut self) -> Result<Model, String> {
        let folder = Folder::new();
        load(self.write(&folder.path("a.gltf")))
    }

    fn load(&mut self) -> Result<Mesh, String> {
        self.model().map(|model| model.mesh)
    }
}

#[test]
fn quantised_attributes_are_read_at_their_true_values() {
    let mut file = Gltf::new();
    file.json["extensionsUsed"] = json!(["KHR_mesh_quantization", "KHR_texture_transform"]);
    file.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    file.attribute("POSITION", BYTE, true, &[[0_i8, 0, 0], [127, 0, 0], [0, -128, 0]]);
    assert_positions(&file.load().unwrap(), &[[0.0; 3], [1.0, 0.0, 0.0], [0.0, -1.0, 0.0]]);

    file.json["nodes"][0] = json!({"mesh": 0, "scale": [0.001, 0.001, 0.001], "translation": [0, 0, -2]});
    file.attribute("POSITION", UNSIGNED_SHORT, false, &[[0_u16, 0, 2000], [1000, 0, 2000], [0, 1000, 2000]]);
    file.attribute("NORMAL", BYTE, true, &[[0_i8, 0, -127]; 3]);
    file.attribute("TANGENT", SHORT, true, &[[0_i16, 32767, 0, -32767]; 3]);
    file.attribute("TEXCOORD_0", SHORT, false, &[[0_i16, 0], [100, 0], [0, -100]]);
    file.attribute("COLOR_0", UNSIGNED_BYTE, true, &[[255_u8, 51, 0]; 3]);
    let texture = |set: u8, scale: f32| {
        let transform =
            json!({"offset": [0.5, 0.25], "scale": [scale, scale], "rotation": std::f32::consts::FRAC_PI_2});
        json!({"index": 0, "texCoord": set, "extensions": {"KHR_texture_transform": transform}})
    };
    file.json["materials"] =
        json!([{"pbrMetallicRoughness": {"baseColorTexture": texture(1, 9.0)}, "normalTexture": texture(0, 0.01)}]);
    file.primitive()["material"] = 0.into();
    let mesh = file.load().unwrap();
    assert_positions(&mesh, &TRIANGLE);
    assert_close(mesh.vertices.iter().map(|vertex| vertex.uv), &[[0.5, 0.25], [0.5, -0.75], [-0.5, 0.25]]);
    assert_close([mesh.vertices[0].normal], &[[0.0, 0.0, -1.0]]);
    assert_close([mesh.vertices[0].tangent, mesh.vertices[0].color], &[[0.0, 1.0, 0.0, -1.0], [1.0, 0.2, 0.0, 1.0]]);
}

#[test]
fn default_morph_weights_apply_through_sparse_accessors() {
    let mut file = Gltf::new();
    let indices = json!({"bufferView": file.view(&[[1_u8]]), "componentType": UNSIGNED_BYTE});
    let sparse = json!({"count": 1, "indices": indices, "values": {"bufferView": file.view(&[[0_i16, 0, 4]])}});
    let lift = file.push("accessors", json!({"componentType": SHORT, "count": 3, "type": "VEC3", "sparse": sparse}));
    let zeros = file.push("accessors", json!({"componentType": FLOAT, "count": 3, "type": "VEC3"}));
    file.primitive()["targets"] = json!([{"POSITION": zeros}, {"POSITION": lift}]);
    file.json["meshes"][0]["weights"] = json!([1, 0.25]);
    let mesh = file.load().unwrap();
    assert_positions(&mesh, &[[0.0; 3], [1.0, 0.0, 1.0], [0.0, 1.0, 0.0]]);
    assert_close([mesh.vertices[0].normal], &[Vec3::new(-1.0, 0.0, 1.0).normalize().into()]);

    file.json["nodes"][0]["weights"] = json!([0, -1]);
    assert_positions(&file.load().unwrap(), &[[0.0; 3], [1.0, 0.0, -4.0], [0.0, 1.0, 0.0]]);
}

#[test]
fn a_skinned_mesh_follows_its_joints_and_not_its_node() {
    let mut file = Gltf::new();
    let inverses = [glam::Mat4::from_translation(Vec3::NEG_Z), glam::Mat4::IDENTITY].map(|it| it.to_cols_array());
    file.json["skins"] = json!([{"joints": [2, 3], "inverseBindMatrices": file.accessor(FLOAT, false, &inverses)}]);
    file.json["scenes"][0]["nodes"] = json!([0, 1]);
    file.json["nodes"] = json!([
        {"mesh": 0, "skin": 0, "scale": [-0.01, 0.01, 0.01]},
        {"translation": [10, 0, 0], "children": [2, 3]},
        {"translation": [0, 0, 1]},
        {"rotation": Quat::from_rotation_x(90_f32.to_radians()).to_array()},
    ]);
    file.attribute("NORMAL", FLOAT, false, &[[0_f32, 0.0, 1.0]; 3]);
    file.attribute("JOINTS_0", UNSIGNED_BYTE, false, &[[1_u8, 99, 0, 0], [0; 4], [0; 4]]);
    file.attribute("WEIGHTS_0", UNSIGNED_BYTE, true, &[[255_u8, 0, 0, 0], [255, 0, 0, 0], [51, 0, 0, 0]]);
    file.attribute("JOINTS_1", UNSIGNED_SHORT, false, &[[1_u16; 4]; 3]);
    file.attribute("WEIGHTS_1", FLOAT, false, &[[0_f32; 4], [0.0; 4], [0.0, 0.8, 0.0, 0.0]]);
    let mesh = file.load().unwrap();
    assert_positions(&mesh, &[[10.0, 0.0, 0.0], [11.0, 0.0, 0.0], [10.0, 0.2, 0.8]]);
    assert_close([mesh.vertices[0].normal, mesh.vertices[1].normal], &[[0.0, -1.0, 0.0], [0.0, 0.0, 1.0]]);
    assert_eq!(mesh.triangles, [[0, 1, 2]]);
}

#[test]
fn instances_are_drawn_and_hidden_nodes_are_not() {
    let mut file = Gltf::new();
    let attributes = json!({
        "TRANSLATION": file.accessor(FLOAT, false, &[[0_f32; 3], [0.0, 0.0, 3.0]]),
        "ROTATION": file.accessor(SHORT, true, &[[0_i16, 0, 0, 32767], [0, 0, 32767, 0]]),
    });
    file.json["scenes"][0]["nodes"] = json!([0, 1]);
    file.json["nodes"] = json!([
        {"mesh": 0, "scale": [1, 1, 2], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}},
        {"children": [2], "extensions": {"KHR_node_visibility": {"visible": false}}},
        {"mesh": 0},
    ]);
    let turned = [[0.0, 0.0, 6.0], [-1.0, 0.0, 6.0], [0.0, -1.0, 6.0]];
    assert_positions(&file.load().unwrap(), &[TRIANGLE, turned].concat());
}

#[test]
fn what_is_not_geometry_cannot_make_a_file_damaged() {
    let mut file = Gltf::new();
    file.attribute("_BATCHID", FLOAT, false, &[[0_f32; 2]; 3]);
    file.attribute("TEXCOORD_0", FLOAT, false, &[[0.5_f32; 2]; 3]);
    let others = [json!({"attributes": {"POSITION": 0}}), json!({"attributes": {"NORMAL": 0}})];
    file.json["meshes"][0]["primitives"].as_array_mut().unwrap().extend(others);
    file.push("scenes", json!({"name": "empty"}));
    file.json["extensionsRequired"] = json!(["KHR_texture_basisu"]);
    file.json["animations"] = json!([{"channels": [{"sampler": 0, "target": {"path": "pointer"}}], "samplers": []}]);
    let mesh = file.load().unwrap();
    assert_positions(&mesh, &[TRIANGLE; 2].concat());
    assert_eq!([mesh.vertices[0].uv, mesh.vertices[3].uv], [[0.5; 2], [0.0; 2]]);
}

#[test]
fn an_unsupported_gltf_is_told_from_a_damaged_one() {
    let refusal = |change: &dyn Fn(&mut Gltf)| {
        let mut file = Gltf::new();
        change(&mut file);
        file.load().unwrap_err()
    };
    for name in ["KHR_draco_mesh_compression", "EXT_meshopt_compression"] {
        assert_eq!(
            refusal(&|file| file.json["extensionsRequired"] = json!([name])),
            format!("it needs {name}, which is not supported; export it without compression")
        );
    }
    assert_eq!(
        refusal(&|file| file.json = json!({"asset": {"version": "1.0"}, "meshes": {"box": {}}})),
        "it is glTF 1.0, which is not supported; export it as glTF 2"
    );
    assert_eq!(
        refusal(&|file| file.primitive()["mode"] = 0.into()),
        "it holds only points or lines, which are not supported"
    );
    assert_eq!(
        refusal(&|file| file.json["accessors"][0]["count"] = 4.into()),
        "the glTF file is damaged: accessor 0 reaches past its data"
    );
    assert_eq!(
        refusal(&|file| {
            file.attribute("NORMAL", FLOAT, false, &TRIANGLE);
            file.json["accessors"][1]["count"] = (1_u64 << 63).into();
        }),
        "the glTF file is damaged: accessor 1 has too many elements"
    );
    assert_eq!(
        refusal(&|file| file.primitive()["attributes"]["POSITION"] = 7.into()),
        "the glTF file is damaged: there is no accessor 7"
    );
    assert_eq!(
        refusal(&|file| file.json["accessors"][0]["count"] = (1 << 30).into()),
        "it has more than the limit of 16777216 vertices or triangles"
    );
}

#[test]
fn points_and_lines_among_faces_are_warned_of() {
    let mut file = Gltf::new();
    assert!(file.model().unwrap().warnings.is_empty());
    file.json["meshes"][0]["primitives"]
        .as_array_mut()
        .unwrap()
        .push(json!({"attributes": {"POSITION": 0}, "mode": 3}));
    assert_eq!(file.model().unwrap().warnings, ["has points or lines, which are not drawn"]);

    let folder = Folder::new();
    folder.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nl 1 2");
    folder.write(
        "a.wgsl",
        "#include <mesh>\n// @draw(\"a.obj\")\n@fragment fn f() -> @location(0) vec4f { return vec4f(1); }",
    );
    let (status, _, said) = run(&folder, "render a.wgsl -o a.png --size 1x1");
    assert!(status == 0 && said.contains("warning: `a.obj` has points or lines, which are not drawn"), "{said}");
}
