//! This module defines Unity's two render pipelines, and the words that differ between them.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum RenderPipeline {
    #[default]
    BuiltIn,
    Urp,
}

impl RenderPipeline {
    /// Returns the one of two things that is its own.
    pub(super) fn either<T>(self, built_in: T, urp: T) -> T {
        match self {
            Self::BuiltIn => built_in,
            Self::Urp => urp,
        }
    }

    /// Returns what ShaderLab calls its code, as in `CGPROGRAM`.
    pub(super) fn language(self) -> &'static str {
        self.either("CG", "HLSL")
    }

    /// Returns the texture that holds the picture behind an object.
    pub(super) fn screen_texture(self) -> &'static str {
        self.either("_GrabTexture", "_CameraOpaqueTexture")
    }
}
