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
    pub fn all() -> impl Iterator<Item = Self> {
        NAMES.iter().map(|&(builtin, _)| builtin)
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMES.iter().map(|(_, names)| names[0])
    }

    pub fn name(self) -> &'static str {
        NAMES.iter().find(|(builtin, _)| *builtin == self).map_or("", |(_, names)| names[0])
    }

    /// Returns the type that it is usually declared with.
    pub fn usual_type(self) -> &'static str {
        self.description().0
    }

    /// Returns a phrase that completes "The host fills it with".
    pub fn summary(self) -> &'static str {
        self.description().1
    }

    fn description(self) -> (&'static str, &'static str) {
        match self {
            Self::Time => ("f32", "the time in seconds"),
            Self::DeltaTime => ("f32", "the seconds since the last frame"),
            Self::Frame => ("u32", "the frame's number, from 0"),
            Self::Resolution => ("vec2f", "the size of the pass's target in pixels"),
            Self::Iteration => ("u32", "the number of this run of a `@repeat`, from 0"),
            Self::Mouse => (
                "vec4f",
                "the pointer's pixel in xy, and in zw where the left button went down, negated while it is up",
            ),
            Self::PreviousMouse => ("vec4f", "what `mouse` held in the last frame"),
            Self::Drag => ("vec2f", "the pointer's last position with a button held"),
            Self::DragStart => ("vec2f", "the position at which the last drag began"),
            Self::DragStep => ("vec2f", "how far the drag moved in this frame"),
            Self::Button => ("u32", "the button that is held: 0 for none, 1 left, 2 middle, 3 right"),
            Self::Zoom => ("f32", "a factor that starts at 1, times 1.05 for each step of the wheel"),
            Self::CenteredMouse => ("vec2f", "the pointer's position from -1 to 1, with y down"),
            Self::Viewport => ("vec4f", "0, 0 and the size of the pass's target"),
            Self::Side(0) => ("f32", "the width of the pass's target in pixels"),
            Self::Side(_) => ("f32", "the height of the pass's target in pixels"),
            Self::MouseAlong(0) => ("f32", "the pointer's distance from the left, in pixels"),
            Self::MouseAlong(_) => ("f32", "the pointer's distance from the top, in pixels"),
            Self::Aspect => ("f32", "the target's width divided by its height"),
            Self::Transparent => ("f32", "1 in an export that keeps its alpha, and otherwise 0"),
            Self::Date => ("vec4f", "the year, the month from 1, the day, and the seconds since midnight"),
            Self::Audio(0) => ("f32", "how loud the sound is, from 0 to 1"),
            Self::Audio(1) => ("f32", "how loud the sound's bass is, from 0 to 1"),
            Self::Audio(2) => ("f32", "how loud the sound's middle range is, from 0 to 1"),
            Self::Audio(_) => ("f32", "how loud the sound's treble is, from 0 to 1"),
            Self::Model => ("mat4x4f", "the matrix that places the mesh in the world"),
            Self::NormalMatrix => ("mat3x3f", "the matrix that turns the mesh's normals into the world's"),
            Self::View => ("mat4x4f", "the matrix from the world to the camera's space"),
            Self::Projection => ("mat4x4f", "the matrix from the camera's space to clip space"),
            Self::ViewProjection => ("mat4x4f", "the matrix from the world to clip space"),
            Self::InverseViewProjection => ("mat4x4f", "the matrix from clip space back to the world"),
            Self::CameraPosition => ("vec3f", "the camera's position in the world"),
            Self::Light(LightValue::Kind) => ("u32", "the light's kind: 0 directional, 1 point, 2 spot"),
            Self::Light(LightValue::Color) => ("vec3f", "the light's colour times its intensity"),
            Self::Light(LightValue::Position) => ("vec3f", "the light's position in the world"),
            Self::Light(LightValue::Direction) => ("vec3f", "the direction in which the light travels"),
            Self::Light(LightValue::Range) => ("f32", "the distance at which the light ends"),
            Self::Light(LightValue::Cone) => ("vec2f", "the cosines of where a spot light ends and where it is full"),
            Self::Light(LightValue::ShadowLayer) => ("i32", "the light's first layer of `shadow_maps`, or -1"),
            Self::Light(LightValue::ShadowMatrix) => {
                ("mat4x4f", "the matrix that the light's shadow map was drawn with")
            }
            Self::LightCount => ("u32", "the number of lights"),
            Self::SkyHarmonic => ("array<vec4f, 9>", "the spherical-harmonic coefficients of the ambient light"),
            Self::SkyColor => ("array<vec4f, 3>", "the sky's colours at the top, the horizon and the ground"),
        }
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
    pub fn needs_bind(self) -> bool {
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
