//! The fixed sets of words that annotations take, such as the `alpha` of `@blend(alpha)`, as enums.

/// An enum whose values are spelled as words in annotations.
pub trait Keyword: Copy + PartialEq + 'static {
    /// Error messages list the values in this order.
    const ALL: &'static [Self];
    /// These spell `ALL`, in the same order.
    const WORDS: &'static [&'static str];

    fn word(self) -> &'static str;

    /// Ignores letter case, and takes a hyphen or a space for an underscore.
    fn parse(text: &str) -> Option<Self> {
        let text = text.replace(['-', ' '], "_");
        Self::ALL.iter().copied().find(|keyword| keyword.word().eq_ignore_ascii_case(&text))
    }
}

/// Declares an enum together with the word for each of its values.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$variant_doc])* $variant),+
        }

        impl Keyword for $name {
            const ALL: &'static [Self] = &[$(Self::$variant),+];
            const WORDS: &'static [&'static str] = &[$($word),+];

            fn word(self) -> &'static str {
                Self::WORDS[self as usize]
            }
        }
    };
}

keywords! {
    /// How a pass's colour is combined with what its target holds.
    BlendMode { None = "none", Alpha = "alpha", Premultiplied = "premultiplied", Add = "add", Multiply = "multiply" }
}

keywords! {
    /// What a blend multiplies a colour by. `src` is what the pass returns, and `dst` what its target holds.
    BlendFactor {
        Zero = "zero", One = "one",
        Src = "src_color", OneMinusSrc = "one_minus_src_color",
        SrcAlpha = "src_alpha", OneMinusSrcAlpha = "one_minus_src_alpha",
        Dst = "dst_color", OneMinusDst = "one_minus_dst_color",
        DstAlpha = "dst_alpha", OneMinusDstAlpha = "one_minus_dst_alpha",
        SrcAlphaSaturated = "src_alpha_saturated",
    }
}

keywords! {
    /// How a blend joins its two products. `min` and `max` ignore the factors.
    BlendOperation { Add = "add", Subtract = "subtract", ReverseSubtract = "reverse_subtract", Min = "min", Max = "max" }
}

keywords! {
    /// Which faces of a mesh are left out.
    CullMode { Back = "back", Front = "front", None = "none" }
}

keywords! {
    /// The comparison of a depth test or a stencil test.
    CompareFunction {
        Always = "always", Never = "never", Less = "less", LessEqual = "less_equal",
        Equal = "equal", NotEqual = "not_equal", Greater = "greater", GreaterEqual = "greater_equal",
    }
}

keywords! {
    StencilOperation {
        Keep = "keep", Zero = "zero", Replace = "replace", Invert = "invert",
        IncrementClamp = "increment_clamp", DecrementClamp = "decrement_clamp",
        IncrementWrap = "increment_wrap", DecrementWrap = "decrement_wrap",
    }
}

keywords! {
    /// Which channels of its targets a pass writes.
    ColorMask {
        Rgba = "rgba", Rgb = "rgb", Rga = "rga", Rba = "rba", Gba = "gba",
        Rg = "rg", Rb = "rb", Ra = "ra", Gb = "gb", Ga = "ga", Ba = "ba",
        R = "r", G = "g", B = "b", A = "a", None = "none",
    }
}

impl ColorMask {
    /// Returns one bit for each written channel, from red in the lowest bit to alpha, as WebGPU numbers them.
    pub fn bits(self) -> u32 {
        self.word().chars().filter_map(|letter| "rgba".find(letter)).map(|channel| 1 << channel).sum()
    }
}

keywords! {
    Topology {
        TriangleList = "triangle_list", TriangleStrip = "triangle_strip",
        LineList = "line_list", LineStrip = "line_strip", PointList = "point_list",
    }
}

keywords! {
    FilterMode {
        Linear = "linear",
        Nearest = "nearest",
        /// It blends texels within the nearest mipmap, but never between two mipmaps.
        Bilinear = "bilinear",
    }
}

keywords! {
    WrapMode { Clamp = "clamp", Repeat = "repeat", Mirror = "mirror" }
}

keywords! {
    /// A mesh that needs no file.
    BuiltinMesh { Sphere = "sphere", Cube = "cube", Torus = "torus", Quad = "quad", Plane = "plane" }
}

keywords! {
    /// The kinds are in the order of their constants in the shader library.
    LightKind { Directional = "directional", Point = "point", Spot = "spot" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_keyword_may_be_spelled_as_a_label() {
        for text in ["less_equal", "Less Equal", "LESS-EQUAL"] {
            assert_eq!(CompareFunction::parse(text), Some(CompareFunction::LessEqual));
        }
        assert_eq!(CompareFunction::parse("lessequal"), None);
    }

    #[test]
    fn every_set_of_channels_has_a_mask() {
        let mut bits: Vec<u32> = ColorMask::ALL.iter().map(|mask| mask.bits()).collect();
        bits.sort_unstable();
        assert_eq!(bits, Vec::from_iter(0..16));
        assert_eq!(ColorMask::Ra.bits(), 0b1001);
        assert_eq!(ColorMask::G.bits(), 0b0010);
    }
}
