//! `.mat` files as presets.

use std::path::PathBuf;

use shaderlive::internals::params::{ParameterStore, UserValues};

use crate::commands::run;
use crate::support::{Folder, image_file, load, read_png, value};

const MATERIAL: &str = include_str!("../../harness/seeds/material.mat");

/// Makes a project with a shader, a material of it and that material's texture. Returns the shader's path.
fn project(folder: &Folder) -> PathBuf {
    image_file(folder, "Assets/Textures/rust.png", [2, 2], |_, _| [200, 100, 0]);
    folder.write("Assets/Textures/rust.png.meta", "fileFormatVersion: 2\nguid: 1a9e0000000000000000000000000002\n");
    folder.write("Assets/Materials/Rusty.mat", MATERIAL);
    folder.write("Assets/Materials/Other.mat", MATERIAL.replace("5adde5", "000000"));
    folder.write("Assets/Shaders/a.shader.meta", "guid: 5adde500000000000000000000000001\n");
    folder.write("Assets/Shaders/a.shader", include_str!("../../harness/seeds/material.shader"))
}

#[test]
fn a_material_gives_its_numbers_keywords_and_textures() {
    let folder = Folder::new();
    project(&folder);
    for preset in ["Assets/Materials/Rusty.mat", "rusty"] {
        let (code, _, errors) =
            run(&folder, &format!("render Assets/Shaders/a.shader --preset {preset} --size 5x5 -o a.png"));
        assert!(code == 0 && !errors.contains("warning"), "{errors}");
        assert_eq!(read_png(&folder.path("a.png")).pixel(2, 2), [200, 50, 153]);
    }
}

#[test]
fn a_shaders_materials_are_among_its_presets_and_are_never_written() {
    let folder = Folder::new();
    let path = project(&folder);
    let mut store = ParameterStore::new(&path, UserValues::default());
    store.start_with(Some("Rusty".as_ref()), &[], false).unwrap();
    store.adopt(load(&path));
    assert_eq!(store.presets(), [folder.path("Assets/Materials/Rusty.mat")]);
    assert_eq!(value(&store, "_MainTex_ST"), [2.0, 3.0, 0.5, 0.0]);
    store.apply(shaderlive::internals::params::Edit::SavePreset("Rusty".into())).unwrap();
    assert!(folder.read("Assets/presets/a/Rusty.json").contains("\"../Textures/rust.png\""));
    assert_eq!(folder.read("Assets/Materials/Rusty.mat"), MATERIAL);
}

#[test]
fn old_binary_and_incomplete_materials_say_what_is_wrong() {
    let folder = Folder::new();
    project(&folder);
    let render = |text: &str| {
        folder.write("Assets/m.mat", text);
        run(&folder, "render Assets/Shaders/a.shader --preset Assets/m.mat --size 5x5 -o a.png")
    };
    let old =
        "%YAML 1.1\nMaterial:\n  m_SavedProperties:\n    m_Colors:\n      data:\n        first:\n          name: _Color
        second: {r: 0, g: 1, b: 0, a: 1}\n";
    assert_eq!(render(old).0, 0);
    assert_eq!(read_png(&folder.path("a.png")).pixel(2, 2), [0, 255, 0]);
    assert!(render("\0\0\x01").2.contains("Force Text"));
    assert!(render(&MATERIAL.replace("1a9e", "ffff")).2.contains("no image in the project has this GUID"));
}
