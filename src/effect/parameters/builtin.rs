//! Lists the uniforms that the host fills, and matches their names.

use crate::effect::shape::Shape;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Time,
    DeltaTime,
    Frame,
    Resolution,
    Iteration,
    Mouse,
    PreviousMouse,
    /// This is the pointer's last position with a button held.
    Drag,
    DragStart,
    /// This is how far the drag moved in this frame.
    DragStep,
    Button,
    Zoom,
    CenteredMouse,
    Viewport,
    /// This is the target's width for the axis 0, and its height for 1.
    Side(usize),
    /// This is the pointer's position along that axis.
    MouseAlong(usize),
    Aspect,
    /// This is 1 if the picture is drawn for an export that keeps its alpha.
    Transparent,
    Date,
    /// This is the level of all of the sound for 0, and of its bass, mid and treble for 1 to 3.
    Audio(usize),
    Model,
    NormalMatrix,
    View,
    Projection,
    ViewProjection,
    InverseViewProjection,
    CameraPosition,
    /// This is a value of the pass's light, or inside an array, of the light with that index.
    Light(LightValue),
    LightCount,
    /// This fills an array of nine coefficients.
    SkyHarmonic,
    /// This fills an array of three colours: top, horizon and ground.
    SkyColor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LightValue {
    Kind,
    Color,
    Position,
    Direction,
    Range,
    Cone,
    ShadowLayer,
    ShadowMatrix,
}

/// The first name of each built-in is its own, and the rest are what other tools call it.
const NAMES: &[(Builtin, &[&str])] = &[
    (
        Builtin::Time,
        &[
            "time",
            "elapsed",
            "elapsed_time",
            "time_elapsed",
            "global_time",
            "current_time",
            "total_time",
            "time_seconds",
        ],
    ),
    (Builtin::DeltaTime, &["delta_time", "time_delta", "dt"]),
    (Builtin::Frame, &["frame", "frame_count", "frame_index", "frame_number"]),
    (
        Builtin::Resolution,
        &[
            "resolution",
            "window_size",
            "screen_size",
            "window_dim",
            "res",
            "screen_resolution",
            "canvas_size",
            "viewport_size",
            "screen_dimensions",
        ],
    ),
    (Builtin::Iteration, &["iteration"]),
    (Builtin::Mouse, &["mouse", "mouse_pos", "mouse_position", "cursor", "cursor_pos", "cursor_position", "pointer"]),
    (Builtin::PreviousMouse, &["previous_mouse"]),
    (Builtin::Drag, &["drag"]),
    (Builtin::DragStart, &["drag_start"]),
    (Builtin::DragStep, &["drag_step"]),
    (Builtin::Button, &["button"]),
    (Builtin::Zoom, &["zoom"]),
    (Builtin::CenteredMouse, &["centered_mouse"]),
    (Builtin::Viewport, &["viewport"]),
    (Builtin::Side(0), &["screen_width", "window_width", "canvas_width", "resolution_x", "res_x"]),
    (Builtin::Side(1), &["screen_height", "window_height", "canvas_height", "resolution_y", "res_y"]),
    (Builtin::MouseAlong(0), &["mouse_x"]),
    (Builtin::MouseAlong(1), &["mouse_y"]),
    (Builtin::Aspect, &["aspect_ratio", "aspect"]),
    (Builtin::Transparent, &["transparent"]),
    (Builtin::Date, &["date"]),
    (Builtin::Audio(0), &["audio_level"]),
    (Builtin::Audio(1), &["audio_bass"]),
    (Builtin::Audio(2), &["audio_mid"]),
    (Builtin::Audio(3), &["audio_treble"]),
    (Builtin::Model, &["model"]),
    (Builtin::NormalMatrix, &["normal_matrix"]),
    (Builtin::View, &["view"]),
    (Builtin::Projection, &["projection"]),
    (Builtin::ViewProjection, &["view_projection"]),
    (Builtin::InverseViewProjection, &["inverse_view_projection"]),
    (Builtin::CameraPosition, &["camera_position"]),
    (Builtin::Light(LightValue::Kind), &["light_kind"]),
    (Builtin::Light(LightValue::Color), &["light_color"]),
    (Builtin::Light(LightValue::Position), &["light_position"]),
    (Builtin::Light(LightValue::Direction), &["light_direction"]),
    (Builtin::Light(LightValue::Range), &["light_range"]),
    (Builtin::Light(LightValue::Cone), &["light_cone"]),
    (Builtin::Light(LightValue::ShadowLayer), &["light_shadow_layer"]),
    (Builtin::Light(LightValue::ShadowMatrix), &["light_shadow_matrix"]),
    (Builtin::LightCount, &["light_count"]),
    (Builtin::SkyHarmonic, &["sky_harmonic"]),
    (Builtin::SkyColor, &["sky_color"]),
];

impl Builtin {
    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMES.iter().map(|(_, names)| names[0])
    }

    pub fn name(self) -> &'static str {
        NAMES.iter().find(|(builtin, _)| *builtin == self).map_or("", |(_, names)| names[0])
    }

    pub fn is_camera(self) -> bool {
        matches!(
            self,
            Self::View | Self::Projection | Self::ViewProjection | Self::InverseViewProjection | Self::CameraPosition
        )
    }

    pub fn is_pointer(self) -> bool {
        use Builtin::*;
        matches!(
            self,
            Mouse | PreviousMouse | Drag | DragStart | DragStep | Button | Zoom | CenteredMouse | MouseAlong(_)
        )
    }

    /// These are only filled through `@bind`, since their names are common for parameters.
    fn needs_bind(self) -> bool {
        self.is_lighting()
            || matches!(self, Self::Viewport | Self::Transparent)
            || self.is_pointer() && !matches!(self, Self::Mouse | Self::PreviousMouse | Self::MouseAlong(_))
    }

    pub fn is_lighting(self) -> bool {
        matches!(self, Self::Light(_) | Self::LightCount | Self::SkyHarmonic | Self::SkyColor)
    }

    /// Ignores case and underscores, and tries the whole name before dropping a leading `i` or `u`.
    pub fn named(name: &str) -> Option<Self> {
        let letters = |name: &'static str| name.chars().filter(|&c| c != '_');
        let find =
            |wanted: &str| NAMES.iter().find(|(_, names)| names.iter().any(|name| letters(name).eq(wanted.chars())));
        let whole = name.replace('_', "").to_ascii_lowercase();
        find(&whole).or_else(|| find(whole.strip_prefix(['i', 'u'])?)).map(|&(builtin, _)| builtin)
    }

    /// Returns what a uniform of this name and type is filled with, when no annotation says otherwise.
    pub fn implied(name: &str, shape: Shape) -> Option<Self> {
        // Published shaders often mean the window by these names. As a parameter, one would start at a useless zero.
        let is_size = matches!(name, "size" | "dimensions" | "viewport" | "screen") && shape.is_sized(2..=2);
        let builtin = if is_size { Self::Resolution } else { Self::named(name)? };
        (builtin.fits(shape) && !builtin.needs_bind()).then_some(builtin)
    }

    pub fn fits(self, shape: Shape) -> bool {
        match self {
            Self::Time => shape.is_sized(1..=4),
            Self::DeltaTime | Self::Frame | Self::Iteration | Self::Audio(_) => shape.is_sized(1..=1),
            Self::Resolution | Self::Mouse | Self::PreviousMouse => shape.is_sized(2..=4),
            Self::Drag | Self::DragStart | Self::DragStep | Self::CenteredMouse => shape.is_sized(2..=2),
            Self::Button | Self::Zoom | Self::Side(_) | Self::MouseAlong(_) | Self::Aspect => shape.is_sized(1..=1),
            Self::Transparent => shape.is_sized(1..=1),
            Self::Viewport => shape.is_sized(4..=4),
            Self::Date | Self::CameraPosition => shape.is_sized(3..=4),
            Self::Light(LightValue::ShadowMatrix) => Self::Model.fits(shape),
            Self::Light(_) | Self::LightCount | Self::SkyHarmonic | Self::SkyColor => shape.is_sized(1..=4),
            Self::NormalMatrix => shape.columns == shape.rows && shape.rows >= 3,
            Self::Model | Self::View | Self::Projection | Self::ViewProjection | Self::InverseViewProjection => {
                shape.columns == 4 && shape.rows == 4
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_finds_its_own_builtin() {
        for (builtin, names) in NAMES {
            assert_eq!(builtin.name(), names[0]);
            for name in *names {
                assert_eq!(Builtin::named(name), Some(*builtin), "{name}");
            }
        }
    }

    #[test]
    fn the_spellings_of_other_tools_match() {
        for name in ["iTime", "u_time", "TIME", "elapsedTime"] {
            assert_eq!(Builtin::named(name), Some(Builtin::Time), "{name}");
        }
        for name in ["lifetime", "uitime", "teration", ""] {
            assert_eq!(Builtin::named(name), None, "{name}");
        }
    }

    #[test]
    fn a_name_alone_fills_only_a_value_of_the_right_type() {
        let implied = |name, rows| Builtin::implied(name, Shape::floats(rows));
        assert_eq!(implied("resolution", 3), Some(Builtin::Resolution));
        assert_eq!(implied("resolution", 1), None);
        assert_eq!(implied("size", 2), Some(Builtin::Resolution));
        assert_eq!(implied("size", 3), None);
    }

    #[test]
    fn names_that_are_common_for_parameters_need_bind() {
        for (name, rows) in [("zoom", 1), ("drag", 2), ("light_color", 3), ("viewport", 4), ("transparent", 1)] {
            assert!(Builtin::named(name).unwrap().fits(Shape::floats(rows)));
            assert_eq!(Builtin::implied(name, Shape::floats(rows)), None, "{name}");
        }
    }
}
