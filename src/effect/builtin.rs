//! The uniforms that the host fills, and how their names are matched.

use super::shape::Shape;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Time,
    DeltaTime,
    Frame,
    Resolution,
    Iteration,
    Mouse,
    PreviousMouse,
    Date,
    Model,
    NormalMatrix,
    View,
    Projection,
    ViewProjection,
    InverseViewProjection,
    CameraPosition,
}

/// The first name of each is its own; the rest are what other tools call it.
const NAMES: &[(Builtin, &[&str])] = &[
    (Builtin::Time, &["time"]),
    (Builtin::DeltaTime, &["delta_time", "time_delta"]),
    (Builtin::Frame, &["frame"]),
    (Builtin::Resolution, &["resolution", "window_size", "screen_size", "window_dim"]),
    (Builtin::Iteration, &["iteration"]),
    (Builtin::Mouse, &["mouse", "mouse_pos", "mouse_position"]),
    (Builtin::PreviousMouse, &["previous_mouse"]),
    (Builtin::Date, &["date"]),
    (Builtin::Model, &["model"]),
    (Builtin::NormalMatrix, &["normal_matrix"]),
    (Builtin::View, &["view"]),
    (Builtin::Projection, &["projection"]),
    (Builtin::ViewProjection, &["view_projection"]),
    (Builtin::InverseViewProjection, &["inverse_view_projection"]),
    (Builtin::CameraPosition, &["camera_position"]),
];

impl Builtin {
    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMES.iter().map(|(_, names)| names[0])
    }

    pub fn name(self) -> &'static str {
        NAMES[self as usize].1[0]
    }

    /// Ignores case and underscores, and tries the whole name before dropping a leading `i` or `u`.
    pub fn named(name: &str) -> Option<Self> {
        let letters = |name: &str| name.replace('_', "").to_ascii_lowercase();
        let find = |wanted: &str| NAMES.iter().find(|(_, names)| names.iter().any(|name| letters(name) == wanted));
        let whole = letters(name);
        find(&whole).or_else(|| find(whole.strip_prefix(['i', 'u'])?)).map(|&(builtin, _)| builtin)
    }

    /// What a uniform of this name and type is filled with, when no annotation says otherwise.
    pub fn implied(name: &str, shape: Shape) -> Option<Self> {
        // Published shaders often mean the window by it; as a parameter it would start at a useless zero.
        let size = (name == "size" && shape.is_sized(2..=2)).then_some(Self::Resolution);
        Self::named(name).or(size).filter(|builtin| builtin.fits(shape))
    }

    pub fn fits(self, shape: Shape) -> bool {
        match self {
            Self::Time => shape.is_sized(1..=4),
            Self::DeltaTime | Self::Frame | Self::Iteration => shape.is_sized(1..=1),
            Self::Resolution | Self::Mouse | Self::PreviousMouse => shape.is_sized(2..=4),
            Self::Date | Self::CameraPosition => shape.is_sized(3..=4),
            Self::NormalMatrix => shape.columns == shape.rows && shape.rows >= 3,
            Self::Model | Self::View | Self::Projection | Self::ViewProjection | Self::InverseViewProjection => {
                shape.columns == 4 && shape.rows == 4
            }
        }
    }
}
