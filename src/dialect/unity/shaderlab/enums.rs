//! This module lists the enums of `UnityEngine.Rendering` that set render state, with the numbers that materials hold.

/// One value of an enum.
pub struct Member {
    pub number: u8,
    /// The panel shows this, and it is also a keyword of the effect format.
    pub label: &'static str,
    /// ShaderLab has these words for it.
    pub spellings: &'static [&'static str],
}

const fn member(number: u8, label: &'static str, spellings: &'static [&'static str]) -> Member {
    Member { number, label, spellings }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnityEnum {
    BlendMode,
    BlendOp,
    ColorWriteMask,
    CompareFunction,
    CullMode,
    StencilOp,
}

const BLEND_MODES: &[Member] = &[
    member(0, "Zero", &["Zero"]),
    member(1, "One", &["One"]),
    member(2, "Dst Color", &["DstColor"]),
    member(3, "Src Color", &["SrcColor"]),
    member(4, "One Minus Dst Color", &["OneMinusDstColor"]),
    member(5, "Src Alpha", &["SrcAlpha"]),
    member(6, "One Minus Src Color", &["OneMinusSrcColor"]),
    member(7, "Dst Alpha", &["DstAlpha"]),
    member(8, "One Minus Dst Alpha", &["OneMinusDstAlpha"]),
    member(9, "Src Alpha Saturated", &["SrcAlphaSaturate"]),
    member(10, "One Minus Src Alpha", &["OneMinusSrcAlpha"]),
];

const BLEND_OPS: &[Member] = &[
    member(0, "Add", &["Add"]),
    member(1, "Subtract", &["Sub"]),
    member(2, "Reverse Subtract", &["RevSub"]),
    member(3, "Min", &["Min"]),
    member(4, "Max", &["Max"]),
];

/// Red is the highest bit, and alpha the lowest.
const COLOR_WRITE_MASKS: &[Member] = &[
    member(15, "RGBA", &[]),
    member(14, "RGB", &[]),
    member(13, "RGA", &[]),
    member(12, "RG", &[]),
    member(11, "RBA", &[]),
    member(10, "RB", &[]),
    member(9, "RA", &[]),
    member(8, "R", &[]),
    member(7, "GBA", &[]),
    member(6, "GB", &[]),
    member(5, "GA", &[]),
    member(4, "G", &[]),
    member(3, "BA", &[]),
    member(2, "B", &[]),
    member(1, "A", &[]),
    member(0, "None", &[]),
];

/// Unity's 0 is `Disabled`, which lets all pass, so the first member stands in for it.
const COMPARE_FUNCTIONS: &[Member] = &[
    member(8, "Always", &["Always", "Off", "False", "Disabled"]),
    member(1, "Never", &["Never"]),
    member(2, "Less", &["Less"]),
    member(3, "Equal", &["Equal"]),
    member(4, "Less Equal", &["LEqual", "On", "True"]),
    member(5, "Greater", &["Greater"]),
    member(6, "Not Equal", &["NotEqual"]),
    member(7, "Greater Equal", &["GEqual"]),
];

const CULL_MODES: &[Member] = &[
    member(0, "None", &["Off", "False", "None"]),
    member(1, "Front", &["Front"]),
    member(2, "Back", &["Back", "On", "True"]),
];

const STENCIL_OPS: &[Member] = &[
    member(0, "Keep", &["Keep"]),
    member(1, "Zero", &["Zero"]),
    member(2, "Replace", &["Replace"]),
    member(3, "Increment Clamp", &["IncrSat"]),
    member(4, "Decrement Clamp", &["DecrSat"]),
    member(5, "Invert", &["Invert"]),
    member(6, "Increment Wrap", &["IncrWrap"]),
    member(7, "Decrement Wrap", &["DecrWrap"]),
];

impl UnityEnum {
    /// Finds the enum of an `[Enum(UnityEngine.Rendering.BlendMode)]`.
    pub fn named(path: &str) -> Option<Self> {
        Some(match path.rsplit('.').next()? {
            "BlendMode" => Self::BlendMode,
            "BlendOp" => Self::BlendOp,
            "ColorWriteMask" => Self::ColorWriteMask,
            "CompareFunction" => Self::CompareFunction,
            "CullMode" => Self::CullMode,
            "StencilOp" => Self::StencilOp,
            _ => return None,
        })
    }

    pub fn members(self) -> &'static [Member] {
        match self {
            Self::BlendMode => BLEND_MODES,
            Self::BlendOp => BLEND_OPS,
            Self::ColorWriteMask => COLOR_WRITE_MASKS,
            Self::CompareFunction => COMPARE_FUNCTIONS,
            Self::CullMode => CULL_MODES,
            Self::StencilOp => STENCIL_OPS,
        }
    }

    /// Returns the member with this number, or else the first.
    pub fn member(self, number: f64) -> &'static Member {
        let members = self.members();
        members.iter().find(|member| f64::from(member.number) == number).unwrap_or(&members[0])
    }

    /// Returns the number that a word of ShaderLab stands for.
    pub fn number_of(self, word: &str) -> Option<u8> {
        if self == Self::ColorWriteMask {
            return word
                .chars()
                .try_fold(0, |bits, letter| Some(bits | 1 << "ABGR".find(letter.to_ascii_uppercase())?));
        }
        let is_spelled = |member: &&Member| member.spellings.iter().any(|known| known.eq_ignore_ascii_case(word));
        self.members().iter().find(is_spelled).map(|member| member.number)
    }
}
