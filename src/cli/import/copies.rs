//! This module copies the files that go with an imported effect. All are checked before any is written.

use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};
use indexmap::IndexMap;

use crate::assets::{self, AssetRequest, SideFile, SideFileKind};
use crate::diagnostic::{self, Diagnostic, Place};
use crate::dialect::Wgs;
use crate::effect::{Slot, SlotKind, SlotSource, Space};
use crate::files::{access, disk, staged};

enum CopySource {
    File(PathBuf),
    /// This is one of the textures in a .wgs file, which becomes a PNG.
    Texture(PathBuf),
    Shader(String),
}

impl CopySource {
    fn write(&self, file: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::File(path) => io::copy(&mut std::fs::File::open(path)?, file).map(drop),
            Self::Texture(path) => {
                let image = assets::wgs_texture(path).map_err(io::Error::other)?;
                image.write_with_encoder(image::codecs::png::PngEncoder::new(file)).map_err(io::Error::other)
            }
            Self::Shader(code) => file.write_all(code.as_bytes()),
        }
    }

    fn is_in(&self, path: &Path) -> bool {
        let mut wanted = Vec::new();
        path.is_file() && self.write(&mut wanted).is_ok() && std::fs::read(path).is_ok_and(|found| found == wanted)
    }

    fn original(&self) -> Option<&Path> {
        match self {
            Self::File(path) | Self::Texture(path) => Some(path),
            Self::Shader(_) => None,
        }
    }
}

/// Each copy is listed by its path from the import's own folder.
#[derive(Default)]
pub struct Copies(IndexMap<String, CopySource>);

/// Returns `name` without the characters that would end a quoted argument, or the comment around it, and without a
/// leading dot, which would hide it or lead out of its folder.
pub fn plain_name(name: &str) -> String {
    let plain = diagnostic::printable(name).replace(['"', '*', '\\', '\u{2028}', '\u{2029}'], "_");
    plain.strip_prefix('.').map_or_else(|| plain.clone(), |rest| format!("_{rest}"))
}

fn file_name(path: &Path) -> String {
    plain_name(&path.file_name().unwrap_or_default().to_string_lossy())
}

/// Only what is of the kind that its model takes it for is copied.
fn check_side_file(model: &Path, file: &SideFile) -> Result<(), String> {
    let path = model.with_file_name(&file.name);
    let reason = |error: io::Error| disk::reason(&error);
    match file.kind {
        SideFileKind::Buffer => access::check_buffer_copy(&path).map_err(reason)?,
        SideFileKind::MaterialLibrary => {
            disk::check_size(&path, u64::MAX).and_then(|()| access::check_link(&path)).map_err(reason)?
        }
        SideFileKind::Image => {
            access::check_link(&path).map_err(reason)?;
            let kind = SlotKind::Texture { space: Space::Data, cube: false };
            AssetRequest::new(SlotSource::File(path), kind, false).load(|| ())?;
        }
    }
    // Textures often lie in a folder beside the model's own.
    let may_climb = file.kind != SideFileKind::Buffer;
    let is_followed =
        |part| matches!(part, Component::Normal(_) | Component::CurDir) || may_climb && part == Component::ParentDir;
    if file.name.components().all(is_followed) { Ok(()) } else { Err("it is not in its model's folder".into()) }
}

impl Copies {
    /// Returns the name that the copy gets. Names that differ only in case are one, as on most disks.
    fn add(&mut self, wanted: String, content: CopySource) -> String {
        let mut name = wanted;
        while self.0.keys().any(|other| other.to_lowercase() == name.to_lowercase()) {
            name = format!("{}-{name}", self.0.len());
        }
        self.0.insert(name.clone(), content);
        name
    }

    pub fn add_shader(&mut self, original: &Path, code: String) -> String {
        self.add(file_name(&original.with_extension("wgsl")), CopySource::Shader(code))
    }

    /// Adds the slot's file, which must load as what the slot takes. A missing file is only a warning.
    pub fn add_media(&mut self, slot: &Slot) -> Result<Option<String>, Diagnostic> {
        let Some((origin, path)) = slot.default.as_ref().and_then(|origin| Some((origin, origin.path()?))) else {
            return Ok(None);
        };
        if let Some((name, _)) = self.0.iter().find(|(_, content)| content.original() == Some(path)) {
            return Ok(Some(name.clone()));
        }
        if let Some((_, index)) = Wgs::texture_named(path) {
            return Ok(Some(self.add(format!("texture{index}.png"), CopySource::Texture(path.into()))));
        }
        let refusal =
            |file: &Path, reason: &str| slot.place.clone().error(format!("cannot copy `{}`: {reason}", file.display()));
        if !path.exists() {
            diagnostic::say_all(&[refusal(path, "there is no such file").into_warning()]);
            return Ok(None);
        }
        access::check_link(path).map_err(|error| refusal(path, &disk::reason(&error)))?;
        AssetRequest::new(origin.clone(), slot.kind, false).load(|| ()).map_err(|reason| refusal(path, &reason))?;

        let side_files = assets::side_files_of(path);
        if side_files.is_empty() {
            return Ok(Some(self.add(file_name(path), CopySource::File(path.into()))));
        }
        let mut copied = Vec::new();
        for file in side_files {
            match (check_side_file(path, &file), file.kind) {
                (Ok(()), _) => copied.push(file.name),
                (Err(reason), SideFileKind::Buffer) => {
                    return Err(refusal(&path.with_file_name(&file.name), &reason).note("export the model as .glb"));
                }
                (Err(reason), _) => {
                    diagnostic::say_all(&[refusal(&path.with_file_name(&file.name), &reason).into_warning()])
                }
            }
        }
        Ok(Some(self.add_model(path, &copied)))
    }

    /// A model names its side files itself, so they keep their paths from it, in a folder that no other file shares.
    /// The model lies as deep in that as any of those paths climbs.
    fn add_model(&mut self, model: &Path, side_files: &[PathBuf]) -> String {
        let climb = |name: &PathBuf| name.components().filter(|part| *part == Component::ParentDir).count();
        let mut folder = PathBuf::from(format!("model{}", self.0.len()));
        folder.extend(std::iter::repeat_n("mesh", side_files.iter().map(climb).max().unwrap_or(0)));
        let spelled = |name: &Path| {
            let mut path = folder.clone();
            for part in name.components() {
                match part {
                    Component::ParentDir => drop(path.pop()),
                    Component::Normal(part) => path.push(part),
                    _ => {}
                }
            }
            path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
        };
        for name in side_files {
            self.0.insert(spelled(name), CopySource::File(model.with_file_name(name)));
        }
        self.add(spelled(file_name(model).as_ref()), CopySource::File(model.into()))
    }

    /// Adds the nearest licence file: in `folder`, or above it in its repository.
    pub fn add_licence(&mut self, folder: &Path) -> Option<String> {
        let depth = folder.ancestors().position(|above| above.join(".git").exists()).unwrap_or(0);
        for above in folder.ancestors().take(depth + 1) {
            let files = std::fs::read_dir(above).into_iter().flatten().flatten().map(|entry| entry.path());
            let mut licences: Vec<_> = files.filter(|file| access::has_licence_name(file) && file.is_file()).collect();
            licences.sort();
            for licence in licences {
                let Err(error) = access::check_licence(&licence) else {
                    return Some(self.add(file_name(&licence), CopySource::File(licence)));
                };
                let message = format!("`{}` is not copied: {}", licence.display(), disk::reason(&error));
                diagnostic::say_all(&[Place::whole(&licence).warning(message)]);
            }
        }
        None
    }

    pub fn originals(&self) -> impl Iterator<Item = PathBuf> {
        let originals = self.0.values().filter_map(CopySource::original);
        originals.map(|path| Wgs::texture_named(path).map_or_else(|| path.to_owned(), |(file, _)| file))
    }

    /// Writes the copies into `folder` below `output`, unless that would replace anything.
    pub fn write(&self, output: &Path, folder: &str) -> Result<()> {
        let mut missing = Vec::new();
        for (name, content) in &self.0 {
            let target = output.join(folder).join(name);
            access::check_folders(output, &target)?;
            // An import that was cut short is finished by the next.
            if target.is_symlink() || !content.is_in(&target) {
                let is_free = target.symlink_metadata().is_err();
                ensure!(is_free, "`{}` exists already, so nothing was written", target.display());
                missing.push((target, content));
            }
        }
        for (target, content) in missing {
            staged::remove_abandoned(&target);
            disk::write_with(&target, |file| content.write(file))
                .map_err(|error| disk::failure("write", &target, &error))?;
        }
        Ok(())
    }
}
