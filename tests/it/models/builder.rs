//! Builds glTF files, for the tests and the benchmark.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

pub const BYTE: u32 = 5120;
pub const UNSIGNED_BYTE: u32 = 5121;
pub const SHORT: u32 = 5122;
pub const UNSIGNED_SHORT: u32 = 5123;
pub const FLOAT: u32 = 5126;
pub const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

/// A glTF file under construction. It starts as one node with [`TRIANGLE`].
pub struct Gltf {
    pub json: Value,
    buffer: Vec<u8>,
}

impl Gltf {
    pub fn new() -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {}}]}], "accessors": [], "bufferViews": [],
        });
        let mut file = Self { json, buffer: Vec::new() };
        file.attribute("POSITION", FLOAT, false, &TRIANGLE);
        file
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    /// Elements are padded to four bytes, as the specification asks of vertex data.
    pub fn view<T: bytemuck::Pod, const N: usize>(&mut self, elements: &[[T; N]]) -> usize {
        let start = self.buffer.len();
        for element in elements {
            self.buffer.extend(bytemuck::cast_slice(element));
            self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        }
        let length = self.buffer.len() - start;
        let stride = length / elements.len();
        self.push("bufferViews", json!({"buffer": 0, "byteOffset": start, "byteLength": length, "byteStride": stride}))
    }

    pub fn accessor<T: bytemuck::Pod, const N: usize>(
        &mut self,
        kind: u32,
        normalized: bool,
        elements: &[[T; N]],
    ) -> usize {
        let ty = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let view = self.view(elements);
        let accessor = json!({
            "bufferView": view, "componentType": kind, "normalized": normalized, "count": elements.len(), "type": ty,
        });
        self.push("accessors", accessor)
    }

    pub fn attribute<T: bytemuck::Pod, const N: usize>(
        &mut self,
        name: &str,
        kind: u32,
        normalized: bool,
        all: &[[T; N]],
    ) {
        self.primitive()["attributes"][name] = self.accessor(kind, normalized, all).into();
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn floats<const N: usize>(&mut self, elements: &[[f32; N]]) -> usize {
        self.accessor(FLOAT, false, elements)
    }

    /// Makes the first primitive a square from -1 to 1 that faces +z, with the whole of an image on it.
    pub fn square() -> Self {
        let mut file = Self::new();
        let corners = [[-1.0, 1.0], [-1.0, -1.0], [1.0, 1.0], [1.0, -1.0_f32]];
        file.attribute("POSITION", FLOAT, false, &corners.map(|[x, y]| [x, y, 0.0]));
        file.attribute("NORMAL", FLOAT, false, &[[0.0, 0.0, 1_f32]; 4]);
        file.attribute("TEXCOORD_0", FLOAT, false, &corners.map(|[x, y]| [(1.0 + x) / 2.0, (1.0 - y) / 2.0]));
        file.primitive()["mode"] = 5.into();
        file
    }

    /// Adds `node` to the scene, with a copy of the first primitive that has `material`.
    pub fn add_part(&mut self, mut node: Value, material: Value) -> usize {
        let mut primitive = self.primitive().clone();
        primitive["material"] = self.push("materials", material).into();
        node["mesh"] = self.push("meshes", json!({"primitives": [primitive]})).into();
        let index = self.push("nodes", node);
        self.json["scenes"][0]["nodes"].as_array_mut().unwrap().push(index.into());
        index
    }

    /// Adds a channel to the animation called `name`, which is made if it is new.
    pub fn animate<const N: usize>(
        &mut self,
        name: &str,
        (node, path): (usize, &str),
        interpolation: &str,
        times: &[f32],
        values: &[[f32; N]],
    ) {
        let input = self.floats(times.as_chunks::<1>().0);
        let sampler = json!({"input": input, "output": self.floats(values), "interpolation": interpolation});
        let known = self.json["animations"].as_array().and_then(|all| all.iter().position(|it| it["name"] == name));
        let index =
            known.unwrap_or_else(|| self.push("animations", json!({"name": name, "channels": [], "samplers": []})));
        let animation = &mut self.json["animations"][index];
        let channel =
            json!({"sampler": animation["samplers"].as_array().unwrap().len(), "target": {"node": node, "path": path}});
        animation["samplers"].as_array_mut().unwrap().push(sampler);
        animation["channels"].as_array_mut().unwrap().push(channel);
    }

    /// Stores the bytes of an image file in the buffer, and returns the image's index.
    pub fn embed(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        let view = self.push("bufferViews", view);
        self.push("images", json!({"bufferView": view, "mimeType": "image/png"}))
    }

    /// Writes it to `path`, with its buffer beside it.
    pub fn write(&mut self, path: &Path) -> PathBuf {
        let buffer = path.with_extension("bin");
        self.json["buffers"] = json!([{"uri": buffer.file_name().unwrap().to_str(), "byteLength": self.buffer.len()}]);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(buffer, &self.buffer).unwrap();
        std::fs::write(path, self.json.to_string()).unwrap();
        path.to_owned()
    }
}
