//! Materials by the pixels that `<material>` gives.

use serde_json::{Value, json};

use super::builder::{FLOAT, Gltf, UNSIGNED_BYTE};
use super::{BASE_COLOR, BLACK, BLUE, GREEN, RED, WHITE, colored, load, picture, quarters, shaded};
use crate::support::{Folder, assert_near, image_file};

const DRAW: &str = "@draw(\"a.gltf\")";
const NEAREST: u32 = 9728;

fn four_colors(folder: &Folder, name: &str) -> std::path::PathBuf {
    image_file(folder, name, [2, 2], |x, y| [RED, GREEN, BLUE, WHITE][(2 * y + x) as usize])
}

/// Returns a square with `material`, whose texture 0 is the file `four colors.png`.
fn square(folder: &Folder, material: Value) -> Gltf {
    four_colors(folder, "four colors.png");
    let mut file = Gltf::square();
    file.json["images"] = json!([{"uri": "four%20colors.png"}]);
    file.json["samplers"] = json!([{"magFilter": NEAREST, "minFilter": NEAREST}]);
    file.json["textures"] = json!([{"source": 0, "sampler": 0}]);
    file.primitive()["material"] = file.push("materials", material).into();
    file
}

fn textured(reference: Value) -> Value {
    json!({"pbrMetallicRoughness": {"baseColorTexture": reference}})
}

fn drawn(folder: &Folder, file: &mut Gltf, annotations: &str, color: &str) -> [[u8; 3]; 4] {
    file.write(&folder.path("a.gltf"));
    quarters(&picture(folder, &shaded(annotations, color), "", 0.0))
}

#[test]
fn a_texture_is_read_from_beside_the_model_or_from_inside_it() {
    let folder = Folder::new();
    let mut file = square(&folder, textured(json!({"index": 0})));
    assert_eq!(drawn(&folder, &mut file, DRAW, BASE_COLOR), [RED, GREEN, BLUE, WHITE]);
    file.json["textures"][0]["source"] = file.embed(&std::fs::read(folder.path("four colors.png")).unwrap()).into();
    std::fs::remove_file(folder.path("four colors.png")).unwrap();
    assert_eq!(drawn(&folder, &mut file, DRAW, BASE_COLOR), [RED, GREEN, BLUE, WHITE]);
}

#[test]
fn a_texture_is_as_sharp_on_the_edge_of_a_triangle_as_inside_it() {
    let folder = Folder::new();
    let mut file = square(&folder, textured(json!({"index": 0})));
    file.json["samplers"][0] = json!({"magFilter": NEAREST});
    file.write(&folder.path("a.gltf"));
    let image = picture(&folder, &shaded(DRAW, BASE_COLOR), "", 0.0);
    assert!((0..8).all(|at| image.pixel(at, 7 - at) == if at < 4 { BLUE } else { GREEN }));
}

#[test]
fn a_mask_has_no_holes_where_its_alpha_equals_the_cutoff() {
    let folder = Folder::new();
    square(&folder, json!({"alphaMode": "MASK", "alphaCutoff": 1})).write(&folder.path("a.gltf"));
    let image = picture(&folder, &shaded("@draw(\"a.gltf\", rotation = (7, 13, 0), scale = 3)", BASE_COLOR), "", 0.0);
    assert_eq!(image.pixels, [WHITE; 64]);
}

#[test]
fn a_map_follows_its_transform_its_wrapping_and_its_set_of_uvs() {
    let folder = Folder::new();
    let moved = |transform: Value| textured(json!({"index": 0, "extensions": {"KHR_texture_transform": transform}}));
    let mut file = square(&folder, moved(json!({"offset": [0.5, 0.5]})));
    assert_eq!(drawn(&folder, &mut file, DRAW, BASE_COLOR), [WHITE, BLUE, GREEN, RED]);
    file.json["samplers"][0]["wrapS"] = 33071.into();
    assert_eq!(drawn(&folder, &mut file, DRAW, BASE_COLOR), [WHITE, WHITE, GREEN, GREEN]);

    let mut file = square(&folder, moved(json!({"rotation": std::f32::consts::FRAC_PI_2})));
    assert_eq!(drawn(&folder, &mut file, DRAW, BASE_COLOR), [BLUE, RED, WHITE, GREEN]);

    // Quantised uvs have the transform in them already, and it must not count twice.
    let mut file = square(&folder, moved(json!({"scale": [0.01, 0.01]})));
    file.json["extensionsUsed"] = json!(["KHR_mesh_quantization"]);
    file.attribute("TEXCOORD_0", UNSIGNED_BYTE, false, &[[0_u8, 0], [0, 100], [100, 0], [100, 100]]);
    assert_eq!(drawn(&folder, &mut file, DRAW, BASE_COLOR), [RED, GREEN, BLUE, WHITE]);

    let mut material = textured(json!({"index": 0}));
    material["emissiveFactor"] = json!([1, 1, 1]);
    material["emissiveTexture"] = json!({"index": 0, "texCoord": 1});
    let mut file = square(&folder, material);
    file.attribute("TEXCOORD_1", FLOAT, false, &[[1_f32, 1.0], [1.0, 0.0], [0.0, 1.0], [0.0, 0.0]]);
    assert_eq!(drawn(&folder, &mut file, DRAW, BASE_COLOR), [RED, GREEN, BLUE, WHITE]);
    assert_eq!(drawn(&folder, &mut file, DRAW, "vec4f(material(surface).emissive, 1)"), [WHITE, BLUE, GREEN, RED]);
}

#[test]
fn colours_are_multiplied_in_light_and_given_in_the_effects_space() {
    let folder = Folder::new();
    let mut material = textured(json!({"index": 0}));
    material["pbrMetallicRoughness"]["baseColorFactor"] = json!([0.5, 1, 1, 1]);
    let mut file = square(&folder, material);
    file.attribute("COLOR_0", FLOAT, false, &[[1_f32, 0.25, 1.0]; 4]);
    image_file(&folder, "four colors.png", [1, 1], |_, _| [255, 255, 128]);
    file.write(&folder.path("a.gltf"));
    for header in ["", "//! @linear\n"] {
        let image = picture(&folder, &format!("{header}{}", shaded(DRAW, BASE_COLOR)), "", 0.0);
        assert_near(image.pixel(4, 4), [187.5, 137.0, 128.0], 1.0);
    }
}

#[test]
fn the_other_maps_give_their_own_channels() {
    let folder = Folder::new();
    let material = json!({
        "pbrMetallicRoughness": {"metallicRoughnessTexture": {"index": 0}, "metallicFactor": 0.5},
        "occlusionTexture": {"index": 0, "strength": 0.5},
        "normalTexture": {"index": 0},
    });
    let mut file = square(&folder, material);
    image_file(&folder, "four colors.png", [1, 1], |_, _| [51, 204, 204]);
    let mut show = |values: &str| {
        let color = format!("vec4f({}, 1)", values.replace("m.", "material(surface)."));
        drawn(&folder, &mut file, DRAW, &color)[0]
    };
    assert_near(show("m.metallic, m.smoothness, m.occlusion"), [102.0, 51.0, 153.0], 1.0);
    // The texel leans left and up by as much as it points out.
    assert_near(show("m.normal * 0.5 + 0.5"), [53.9, 201.1, 201.1], 1.0);
}

#[test]
fn alpha_is_ignored_cut_or_blended_as_the_material_says_unless_the_pass_decides() {
    let folder = Folder::new();
    let show = |mode: &str, alpha: f32, annotation: &str| {
        let mut file = square(&folder, colored([0.0, 0.0, 1.0, 1.0]));
        file.json["nodes"][0]["translation"] = json!([0, 0, -0.1]);
        let mut material = colored([1.0, 0.0, 0.0, alpha]);
        material["alphaMode"] = mode.into();
        file.add_part(json!({}), material);
        drawn(&folder, &mut file, &format!("{DRAW} {annotation}"), BASE_COLOR)[0]
    };
    assert_eq!([show("OPAQUE", 0.2, ""), show("MASK", 0.4, ""), show("MASK", 0.6, "")], [RED, BLUE, RED]);
    assert_eq!([show("BLEND", 0.2, ""), show("BLEND", 0.2, "@blend(none)")], [[51, 0, 204], RED]);
}

#[test]
fn blended_parts_are_drawn_from_the_farthest_whatever_their_order_or_their_draw() {
    let folder = Folder::new();
    let mut file = Gltf::square();
    file.json["scenes"][0]["nodes"] = json!([]);
    for (name, z, color) in [("near", 0.0, [1.0, 0.0, 0.0, 0.5]), ("far", -0.2, [0.0, 1.0, 0.0, 0.5])] {
        let mut material = colored(color);
        material["alphaMode"] = "BLEND".into();
        material["doubleSided"] = (name == "far").into();
        file.add_part(json!({"name": name, "translation": [0, 0, z]}), material);
    }
    file.animate("swap", (2, "translation"), "STEP", &[0.0, 1.0], &[[0.0, 0.0, 0.2]; 2]);
    let apart = "@draw(\"a.gltf\", parts = near) @draw(\"a.gltf\", parts = far)";
    for annotations in [DRAW, apart] {
        assert_near(drawn(&folder, &mut file, annotations, BASE_COLOR)[0], [127.5, 63.75, 0.0], 1.0);
    }
    assert_near(
        drawn(&folder, &mut file, "@draw(\"a.gltf\", animation = swap)", BASE_COLOR)[0],
        [63.75, 127.5, 0.0],
        1.0,
    );
}

#[test]
fn the_back_of_a_two_sided_part_shows_only_in_a_pass_that_reads_the_material() {
    let folder = Folder::new();
    let show = |is_double_sided: bool, annotation: &str, color: &str| {
        let mut file = square(&folder, json!({"doubleSided": is_double_sided}));
        drawn(&folder, &mut file, &format!("@draw(\"a.gltf\", rotation = 180) {annotation}"), color)[0]
    };
    let normal = "vec4f(material(surface).normal, 1)";
    assert_eq!([show(true, "", normal), show(false, "", normal)], [BLUE, BLACK]);
    assert_eq!([show(true, "@cull(back)", normal), show(true, "", "vec4f(1)")], [BLACK, BLACK]);
}

#[test]
fn a_preview_shows_each_part_with_its_own_material() {
    let folder = Folder::new();
    let mut file = square(&folder, textured(json!({"index": 0, "texCoord": 1})));
    file.attribute("TEXCOORD_1", FLOAT, false, &[[1_f32, 1.0], [1.0, 0.0], [0.0, 1.0], [0.0, 0.0]]);
    let corner = json!({"translation": [-0.5, 0.5, 0.01], "scale": [0.5, 0.5, 0.5]});
    file.add_part(corner, colored([1.0, 1.0, 0.0, 1.0]));
    file.write(&folder.path("a.gltf"));
    let effect = crate::support::load(&folder.write("a.wgsl", shaded(DRAW, BASE_COLOR)));
    let (exact, preview) = crate::interpreter::pictures(&effect, [8, 8]);
    assert_eq!([quarters(&exact), quarters(&preview)], [[[255, 255, 0], BLUE, GREEN, RED]; 2]);
}

#[test]
fn a_material_keeps_its_numbers_in_a_pass_whose_uniforms_are_gathered() {
    let folder = Folder::new();
    square(&folder, colored([0.0, 1.0, 0.0, 1.0])).write(&folder.path("a.gltf"));
    let uniforms: String = (0..12).map(|at| format!("\n@group(1) @binding({at}) var<uniform> one{at}: f32;")).collect();
    let product: String = (0..12).map(|at| format!(" * one{at}")).collect();
    let text = shaded(DRAW, &format!("{BASE_COLOR}{product}")) + &uniforms;
    assert_eq!(picture(&folder, &text, "", 0.0).pixel(4, 4), GREEN);
}

#[test]
fn a_built_in_shape_and_bare_vertices_are_white_plastic() {
    let folder = Folder::new();
    let color = "material(surface).base_color * vec4f(1, material(surface).smoothness, material(surface).metallic, 1)";
    assert_near(picture(&folder, &shaded("@draw(quad)", color), "", 0.0).pixel(4, 4), [255.0, 127.5, 0.0], 0.5);
    let stage = "@vertex fn corner(@builtin(vertex_index) index: u32) -> Surface {
        let place = vec3f(vec2f(vec2u(index << 1, index) & vec2u(2)) * 2 - 1, 0);
        return to_world(MeshVertex(place, vec3f(0, 0, 1), vec2f(), vec4f(1, 0, 0, 1), vec4f(0.2, 1, 1, 1)));
    }";
    let text = format!("{}\n{stage}", shaded("@draw(vertices(3))", BASE_COLOR));
    assert_eq!(picture(&folder, &text, "", 0.0).pixel(4, 4), [51, 255, 255]);
}

#[test]
fn a_shadow_has_the_holes_of_a_mask_and_the_pose_of_its_model() {
    let folder = Folder::new();
    let mut material = textured(json!({"index": 0}));
    material["alphaMode"] = "MASK".into();
    let mut file = square(&folder, material);
    let texels = image::RgbaImage::from_fn(2, 1, |x, _| image::Rgba([255, 255, 255, if x == 0 { 0 } else { 255 }]));
    texels.save(folder.path("four colors.png")).unwrap();
    file.animate("rise", (0, "translation"), "LINEAR", &[0.0, 2.0], &[[0.0; 3], [0.0, 2.0, 0.0]]);
    file.write(&folder.path("a.gltf"));
    // The caster is behind the camera, so only its shadow shows.
    let draws = "@draw(quad) @draw(\"a.gltf\", position = (0, 0, 1.2), animation = rise)";
    let color = "material(surface).base_color * shadow(light, surface.position, surface.normal)";
    let text = format!("//! @light(sun, directional, direction = (0, 0, -1), shadows)\n{}", shaded(draws, color));
    assert_eq!(quarters(&picture(&folder, &text, "", 0.0)), [WHITE, BLACK, WHITE, BLACK]);
    assert_eq!(quarters(&picture(&folder, &text, "", 1.0)), [WHITE, BLACK, WHITE, WHITE]);
}

#[test]
fn an_obj_takes_the_colours_and_textures_of_its_library() {
    let folder = Folder::new();
    four_colors(&folder, "maps/four colors.png");
    let model = "mtllib my look.mtl\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n\
        o Board\nusemtl Material #1\nf 1/1 2/2 3/3 4/4";
    folder.write("a.obj", model);
    let show = |statements: &str| {
        folder.write("my look.mtl", format!("\u{feff}newmtl other\r\nKd 0 0 0\r\nnewmtl Material #1\r\n{statements}"));
        let image = picture(&folder, &shaded("@draw(\"a.obj\", parts = board)", BASE_COLOR), "", 0.0);
        [(0, 0), (7, 0), (0, 7), (7, 7)].map(|(x, y)| image.pixel(x, y))
    };
    assert_eq!(show("Kd 0.2 0.4 0.6"), [[51, 102, 153]; 4]);
    assert_eq!(show("Kd 1 0 0\nd 0.2"), [[51, 0, 0]; 4]);
    assert_eq!(show("Kd 0 0 0\nmap_Kd -clamp on maps\\four colors.png"), [RED, GREEN, BLUE, WHITE]);
    assert_eq!(show("map_Kd -s 1 0.2 1 -clamp on maps/four colors.png"), [BLUE, WHITE, BLUE, WHITE]);
    four_colors(&folder, "skin.png");
    assert_eq!(show("map_Kd -clamp on C:\\Users\\me\\skin.png"), [RED, GREEN, BLUE, WHITE]);
}

#[test]
fn whatever_is_left_out_is_named() {
    let folder = Folder::new();
    let mut file = square(&folder, json!({"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}}));
    folder.write("four colors.png", "no picture");
    file.json["extensionsUsed"] = json!(["KHR_lights_punctual", "KHR_materials_sheen", "KHR_texture_transform"]);
    file.json["cameras"] = json!([{}]);
    file.animate("Walk", (0, "scale"), "LINEAR", &[1.0, 0.0], &[[1.0; 3]; 2]);
    let model = load(file.write(&folder.path("a.gltf"))).unwrap();
    let of_scene = "is drawn without the animation `Walk` (its keys are out of order); its lights; its cameras";
    assert_eq!(model.warnings[0], of_scene);
    let of_materials = "is drawn without KHR_materials_sheen; the texture `four colors.png` (it is no PNG";
    assert!(model.warnings[1].starts_with(of_materials), "{:?}", model.warnings);
    assert_eq!(model.materials[0].emissive, [0.0; 3]);

    folder.write("a.mtl", "newmtl a\nmap_Ks shine.png\nmap_Kd gone.png");
    let text = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3\nusemtl b\nf 1 2 3";
    let warning = load(folder.write("a.obj", text)).unwrap().warnings.concat();
    let start =
        "is drawn without its `map_Ks` textures; the material `b` (no .mtl file defines it); the texture `gone.png`";
    assert!(warning.starts_with(start), "{warning}");
}
