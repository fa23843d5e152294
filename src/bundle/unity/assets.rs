//! This module writes the files by which Unity ties a shader to its textures: a `.meta` for each file, and a material.

use crate::bundle::images::TextureImage;

/// Unity knows each file of a project by such an id, which stands in the `.meta` beside it.
#[derive(Clone)]
pub struct Guid(String);

impl Guid {
    pub fn random() -> Self {
        Self(format!("{:032x}", fastrand::u128(..)))
    }

    pub fn in_meta(text: &str) -> Option<Self> {
        let digits = text.lines().find_map(|line| line.strip_prefix("guid:"))?.trim();
        (digits.len() == 32 && digits.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| Self(digits.into()))
    }

    fn head(&self) -> String {
        format!("fileFormatVersion: 2\nguid: {}\n", self.0)
    }

    /// 2800000 is Unity's number for the texture in a file.
    fn as_texture(&self) -> String {
        format!("{{fileID: 2800000, guid: {}, type: 3}}", self.0)
    }
}

/// Asks for the texels as they are: uncompressed, and at their own size.
pub fn image_meta(guid: &Guid, image: &TextureImage) -> String {
    format!(
        "{}TextureImporter:
  serializedVersion: 11
  mipmaps:
    enableMipMap: {}
    sRGBTexture: {}
  maxTextureSize: 16384
  nPOTScale: 0
  alphaUsage: 1
  alphaIsTransparency: 0
  textureType: 0
  textureShape: 1
  platformSettings:
  - serializedVersion: 3
    buildTarget: DefaultTexturePlatform
    maxTextureSize: 16384
    textureFormat: -1
    textureCompression: 0
",
        guid.head(),
        u8::from(image.has_mips),
        u8::from(image.is_srgb()),
    )
}

/// Each of the `textures` is a property's name with its image. Every new material of the shader starts with those.
pub fn shader_meta(guid: &Guid, textures: &[(&str, Guid)]) -> String {
    let defaults: String =
        textures.iter().map(|(name, image)| format!("\n  - {name}: {}", image.as_texture())).collect();
    let defaults = if textures.is_empty() { " []" } else { &defaults };
    format!(
        "{}ShaderImporter:\n  externalObjects: {{}}\n  defaultTextures:{defaults}\n  nonModifiableTextures: []\n",
        guid.head()
    )
}

/// The material holds no numbers, so they start at the shader's defaults.
pub fn material(name: &str, shader: &Guid, textures: &[(&str, Guid)]) -> String {
    let entry = |(name, image): &(&str, Guid)| {
        let placing = "m_Scale: {x: 1, y: 1}\n        m_Offset: {x: 0, y: 0}";
        format!("\n    - {name}:\n        m_Texture: {}\n        {placing}", image.as_texture())
    };
    let entries: String = textures.iter().map(entry).collect();
    format!(
        "%YAML 1.1
%TAG !u! tag:unity3d.com,2011:
--- !u!21 &2100000
Material:
  serializedVersion: 6
  m_ObjectHideFlags: 0
  m_Name: {name}
  m_Shader: {{fileID: 4800000, guid: {}, type: 3}}
  m_CustomRenderQueue: -1
  m_SavedProperties:
    serializedVersion: 3
    m_TexEnvs:{}
    m_Floats: []
    m_Colors: []
",
        shader.0,
        if textures.is_empty() { " []" } else { &entries },
    )
}
