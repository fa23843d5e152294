//! This module opens a glTF file: it checks the parts that describe geometry, and reads the buffers.
//!
//! The `gltf` crate refuses some valid files for their other parts, so those stay plain JSON.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gltf::json::validation::{Checked, Error, Validate};
use gltf::json::{self, Index};
use serde::Deserialize;
use serde_json::Value;

use super::error::damaged;
use crate::assets::bytes;
use crate::assets::mesh::side_file::{SideFile, SideFileKind};
use crate::files::{access, disk};

/// These change how geometry is stored, so a file that needs one cannot be drawn at all.
pub const COMPRESSIONS: [&str; 3] =
    ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"];

pub struct GltfFile {
    pub document: gltf::Document,
    pub buffers: Vec<Arc<Vec<u8>>>,
    pub lists: Lists,
    pub node_names: Vec<Value>,
    pub mesh_names: Vec<Value>,
    /// This holds the `extensions` of each node.
    pub node_extensions: Vec<Value>,
    pub extensions: Vec<String>,
}

/// Holds the file's lists that do not describe geometry. A fault in one only leaves something out.
pub struct Lists {
    pub materials: Vec<Value>,
    pub textures: Value,
    pub images: Value,
    pub samplers: Value,
    pub animations: Value,
    pub cameras: Value,
}

/// Holds what every version of glTF spells in the same way.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    asset: Value,
    #[serde(default)]
    extensions_used: Vec<String>,
    #[serde(default)]
    extensions_required: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Contents {
    animations: Value,
    cameras: Value,
    images: Value,
    samplers: Value,
    textures: Value,
    accessors: Vec<json::Accessor>,
    buffers: Vec<json::Buffer>,
    buffer_views: Vec<json::buffer::View>,
    materials: Vec<Value>,
    meshes: Vec<Named<json::Mesh>>,
    nodes: Vec<Named<json::Node>>,
    scene: Option<Index<json::Scene>>,
    scenes: Vec<Scene>,
    skins: Vec<json::Skin>,
}

#[derive(Deserialize)]
struct Named<T> {
    #[serde(default)]
    name: Value,
    #[serde(default)]
    extensions: Value,
    #[serde(flatten)]
    core: T,
}

#[derive(Deserialize)]
struct Scene {
    #[serde(default)]
    nodes: Vec<Index<json::Node>>,
}

impl GltfFile {
    pub fn open(bytes: &[u8], path: &Path) -> Result<Self, String> {
        let (text, blob) = split(bytes)?;
        let header: Header = serde_json::from_str(&text).map_err(damaged)?;
        if let Some(version) = header.asset["version"].as_str().filter(|version| !version.starts_with('2')) {
            return Err(other_version(version));
        }
        refuse_compression(&header.extensions_required)?;
        let contents: Contents = serde_json::from_str(&text).map_err(damaged)?;
        // Compression is optional only where the file has the plain data too.
        if contents.accessors.iter().any(|accessor| accessor.buffer_view.is_none() && accessor.sparse.is_none()) {
            refuse_compression(&header.extensions_used)?;
        }
        let node_names = contents.nodes.iter().map(|node| node.name.clone()).collect();
        let (nodes, node_extensions) =
            contents.nodes.into_iter().map(|node| (json::Node { camera: None, ..node.core }, node.extensions)).unzip();
        let (meshes, mesh_names) = contents.meshes.into_iter().map(|mesh| (mesh.core, mesh.name)).unzip();
        let scene = |Scene { nodes }| json::Scene { nodes, extensions: None, extras: Default::default() };
        let document = validate(json::Root {
            accessors: contents.accessors,
            buffers: contents.buffers,
            buffer_views: contents.buffer_views,
            materials: vec![json::Material::default(); contents.materials.len()],
            meshes,
            nodes,
            scene: contents.scene,
            scenes: contents.scenes.into_iter().map(scene).collect(),
            skins: contents.skins,
            ..Default::default()
        })?;
        let Contents { materials, textures, images, samplers, animations, cameras, .. } = contents;
        Ok(Self {
            buffers: read_buffers(&document, blob.map(Vec::from), path)?.into_iter().map(Arc::new).collect(),
            document,
            lists: Lists { materials, textures, images, samplers, animations, cameras },
            node_names,
            mesh_names,
            node_extensions,
            extensions: [header.extensions_used, header.extensions_required].concat(),
        })
    }

    /// Returns the accessor with this index, if there is one.
    pub fn accessor(&self, index: &Value) -> Option<gltf::Accessor<'_>> {
        self.document.accessors().nth(as_index(index)?)
    }
}

pub fn as_index(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

/// Returns the item of `list` that `index` points at, or else null.
pub fn item<'a>(list: &'a Value, index: &Value) -> &'a Value {
    &list[as_index(index).unwrap_or(usize::MAX)]
}

/// Anything but a list has no items.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

type BinaryChunk<'a> = Option<Cow<'a, [u8]>>;

/// Returns the JSON, and the binary chunk if it is a .glb file.
fn split(bytes: &[u8]) -> Result<(String, BinaryChunk<'_>), String> {
    match bytes {
        [b'g', b'l', b'T', b'F', 1, 0, 0, 0, ..] => Err(other_version("1")),
        [b'g', b'l', b'T', b'F', ..] => {
            let glb = gltf::Glb::from_slice(bytes).map_err(damaged)?;
            Ok((disk::decode(&glb.json), glb.bin))
        }
        _ => Ok((disk::decode(bytes), None)),
    }
}

/// Returns the files that hold a model's buffers and images, or `None` if the model cannot be read.
pub fn side_files(bytes: &[u8]) -> Option<Vec<SideFile>> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Sources {
        buffers: Value,
        images: Value,
    }
    let Sources { buffers, images } = serde_json::from_str(&split(bytes).ok()?.0).ok()?;
    let files_in = |list: &Value, kind| {
        let names = items(list).iter().filter_map(|item| file_named_by(item["uri"].as_str()?));
        names.map(|name| SideFile { name, kind }).collect::<Vec<_>>()
    };
    Some([files_in(&buffers, SideFileKind::Buffer), files_in(&images, SideFileKind::Image)].concat())
}

/// Returns `None` for a URI that holds the data itself.
pub fn file_named_by(uri: &str) -> Option<PathBuf> {
    (!uri.starts_with("data:")).then(|| PathBuf::from(&*percent_encoding::percent_decode_str(uri).decode_utf8_lossy()))
}

fn other_version(version: &str) -> String {
    format!("it is glTF {version}, which is not supported; export it as glTF 2")
}

fn refuse_compression(extensions: &[String]) -> Result<(), String> {
    match extensions.iter().find(|name| COMPRESSIONS.contains(&name.as_str())) {
        Some(name) => Err(format!("it needs {name}, which is not supported; export it without compression")),
        None => Ok(()),
    }
}

fn validate(mut root: json::Root) -> Result<gltf::Document, String> {
    for primitive in root.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        // A file may have attributes of its own, such as `_BATCHID`.
        primitive.attributes.remove(&Checked::Invalid);
        // The crate would panic at this, rather than report it.
        if let Some(index) = primitive.attributes.values().find(|index| index.value() >= root.accessors.len()) {
            return Err(damaged(format!("there is no accessor {index}")));
        }
    }
    let mut fault = None;
    root.validate(&root, json::Path::new, &mut |path, error| {
        // All that the crate can find missing is optional or is not needed here: positions, their bounds, a view.
        if error != Error::Missing && fault.is_none() {
            fault = Some(format!("{}: {}", path(), error.to_string().to_lowercase()));
        }
    });
    match fault {
        Some(fault) => Err(damaged(fault)),
        None => Ok(gltf::Document::from_json_without_validation(root)),
    }
}

fn read_buffers(document: &gltf::Document, mut blob: Option<Vec<u8>>, path: &Path) -> Result<Vec<Vec<u8>>, String> {
    let read = |buffer: gltf::Buffer| match buffer.source() {
        gltf::buffer::Source::Uri(uri) if let Some(name) = file_named_by(uri) => {
            let file = path.with_file_name(&name);
            let problem = |reason: String| format!("its buffer `{}`: {reason}", name.display());
            let bytes = bytes::read(&file).map_err(problem)?;
            access::check_buffer(path, &file).map_err(|error| problem(disk::reason(&error)))?;
            Ok(bytes)
        }
        source => gltf::buffer::Data::from_source_and_blob(source, Some(Path::new("")), &mut blob)
            .map(|data| data.0)
            .map_err(damaged),
    };
    document.buffers().map(read).collect()
}
