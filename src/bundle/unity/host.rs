//! This module declares an effect's uniforms, textures and samplers as Unity has them, and puts Unity's lighting in place
//! of the library's.

use std::cell::RefCell;

use anyhow::{Result, bail, ensure};

use super::context::Export;
use super::material;
use super::properties::{Properties, Property, label_of};
use super::source::{ADAPTER, POINT_SAMPLER};
use crate::bundle::images::{ImageContent, TextureImage};
use crate::bundle::readable::{Host, Writer, indented};
use crate::dialect::{prose, quoted};
use crate::effect::{Content, FilterMode, Keyword, Resource, ResourceKind};
use crate::syntax::Declaration;

/// The host of one shader.
pub struct UnityHost<'a> {
    pub export: &'a Export<'a>,
    pub properties: RefCell<Properties<'a>>,
}

impl Host for UnityHost<'_> {
    fn declare<'t>(&self, writer: &mut Writer<'t>, declaration: &'t Declaration) -> Result<Option<String>> {
        let Export { effect, adapters, .. } = self.export;
        let name = writer.tree.text_of(declaration.name);
        let new_name = if name == POINT_SAMPLER {
            sampler(writer, "sampler_point_clamp")?
        } else if let Some(adapter) = name.strip_prefix(ADAPTER) {
            adapters.using(writer, adapter.into())?
        } else if let Some(resource) = effect.resources.get(name) {
            self.resource(writer, resource)?
        } else if let Some((variable, _)) = writer.bound(declaration) {
            let own = writer.name_of(declaration);
            return Ok(Some(format!("static {};", writer.declarator(&writer.type_of_variable(variable)?, &own)?)));
        } else if self.export.library.contains(&name) {
            return self.library_function(writer, declaration)?.map(|code| adapters.using(writer, code)).transpose();
        } else {
            return Ok(None);
        };
        writer.identifiers.rename(name, new_name);
        Ok(Some(String::new()))
    }
}

/// Unity reads how a sampler filters and wraps from its name.
fn sampler(writer: &mut Writer, name: &str) -> Result<String> {
    writer.piece(&format!("state {name}"), |_| Ok(format!("SamplerState {name};")))?;
    Ok(name.into())
}

impl<'a> UnityHost<'a> {
    pub fn new(export: &'a Export<'a>) -> Self {
        let reserved = if export.library.contains(&"material") { material::NAMES } else { "" };
        Self { export, properties: Properties::new(export.effect, export.values, reserved).into() }
    }

    /// Declares a texture or a sampler, and returns its name in Unity.
    fn resource(&self, writer: &mut Writer, resource: &Resource) -> Result<String> {
        let Export { effect, values, adapters, .. } = self.export;
        let name = resource.name.text();
        let own = match &resource.kind {
            ResourceKind::Sampler { filter, wrap, comparison: false } => {
                let filter = match values.keyword(filter) {
                    FilterMode::Nearest => "point",
                    FilterMode::Bilinear => "linear",
                    FilterMode::Linear => "trilinear",
                };
                return sampler(writer, &format!("sampler_{filter}_{}", values.keyword(wrap).word()));
            }
            ResourceKind::Texture(Content::Screen) => adapters.pipeline.screen_texture(),
            ResourceKind::Texture(Content::SceneDepth) => "_CameraDepthTexture",
            _ => {
                let Some(image) = TextureImage::of(effect, values, resource) else {
                    bail!("the type or contents of `{name}`")
                };
                ensure!(!resource.is_storage_texture(), "the storage texture `{name}`");
                return self
                    .properties
                    .borrow_mut()
                    .get_or(&resource.id, name, |name| self.texture(name, resource, image));
            }
        };
        writer.piece(&format!("texture {own}"), |_| Ok(format!("Texture2D {own};")))?;
        Ok(own.into())
    }

    fn texture(&self, name: &str, resource: &Resource, image: TextureImage) -> Property {
        let effect = self.export.effect;
        let data = if image.is_color { "" } else { ", data" };
        let (default, notes) = match (&image.content, image.file_name(self.export.output)) {
            (_, Some(file)) => ("white", format!("@image({}{data})", quoted(&file))),
            (ImageContent::Plain(color), None) => (*color, String::new()),
            (ImageContent::Moving(origin), None) => ("black", format!("@video({})", self.export.spelled(origin))),
            (_, None) => ("black", String::new()),
        };
        let label = label_of(resource.name.text());
        let property = Property::new(name, &label, "2D", format!("\"{default}\" {{}}")).with("[NoScaleOffset] ");
        let property = Property { notes, image: Some(image), ..property };
        if let Some(ramp) = effect.parameters.get(&resource.id) {
            return Properties::describing(effect, ramp, property);
        }
        let tooltip = effect.slots.get(&resource.id).map_or(String::new(), |slot| prose(&slot.tooltip));
        Property { notes: format!("{tooltip} {}", property.notes).trim().into(), ..property }
    }

    /// Returns the code that takes the place of a function of the library, if Unity has its own way.
    fn library_function(&self, writer: &mut Writer, declaration: &Declaration) -> Result<Option<String>> {
        let name = writer.name_of(declaration);
        let (head, body) = match writer.tree.text_of(declaration.name) {
            "shadow" => (
                format!("float {name}({} source, float3 position, float3 normal)", writer.global("Light")?),
                "return source.shadow_layer < 0 ? 1.0 : SceneShadow(source.shadow_layer, position);".into(),
            ),
            "incoming" => (
                format!("float3 {name}({} source, float3 position, float3 normal)", writer.global("Light")?),
                format!(
                    "float share = SceneLightShare(source.shadow_layer, position);
return source.color * (source.shadow_layer < 0 ? {}(source, position) : share);",
                    writer.global("attenuation")?
                ),
            ),
            "ambient" => (format!("float3 {name}(float3 n)"), "return max(SceneAmbient(n), 0.0);".into()),
            "material" => {
                let result = writer.global("Material")?;
                let head = format!("{result} {name}({} surface)", writer.global("Surface")?);
                let map_normal = writer.global("map_normal")?;
                (head, material::body(&mut self.properties.borrow_mut(), self.export, &result, &map_normal))
            }
            _ => return Ok(None),
        };
        Ok(Some(format!("{head} {{\n{}}}", indented(&body, 1))))
    }
}
