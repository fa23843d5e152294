//! This module calls a surface shader's lighting function, in whichever of Unity's four forms it has.

use super::options::Surface;
use super::passes::PassKind;
use crate::diagnostic::Diagnostic;
use crate::dialect::c_like::hlsl::Outline;

impl Surface {
    /// Returns statements that read `surface`, `frame` and `attenuation`, and add the light to `color`.
    pub(super) fn lighting(&self, kind: PassKind, outline: &Outline) -> Result<String, Diagnostic> {
        let function = format!("Lighting{}", self.model.text);
        let Some(parameters) = outline.parameters(&function) else {
            let models = outline.function_names().filter_map(|name| name.strip_prefix("Lighting"));
            let problem = self.model.error(format!("there is no lighting function `{function}`"));
            return Err(problem.suggest(&self.model.text, models));
        };
        let takes_gi = parameters.last().is_some_and(|last| last.is("UnityGI"));
        let arguments = match (parameters.len(), takes_gi) {
            (2, true) => "gi",
            (3, true) => "frame.toCamera, gi",
            (3, false) => "frame.toLight, attenuation",
            (4, false) => "frame.toLight, frame.toCamera, attenuation",
            _ => {
                let problem =
                    self.model.error(format!("`{function}` does not have the parameters of a lighting function"));
                return Err(problem.note(
                    "they are (surface, lightDir, atten) or (surface, gi), with or without viewDir before the last",
                ));
            }
        };
        let ambient = if self.has("noambient") { "0" } else { "1" };
        let has_gi_function = outline.parameters(&format!("{function}_GI")).is_some();
        let before = match (kind, takes_gi) {
            (PassKind::Base, true) if has_gi_function => format!(
                "UnityGI gi = SurfaceDirectLight(frame, 1);\n    \
                {function}_GI(surface, SurfaceLightInput(frame, attenuation), gi);\n    gi.indirect.diffuse *= {ambient};"
            ),
            (_, true) => "UnityGI gi = SurfaceDirectLight(frame, attenuation);".into(),
            (PassKind::Base, false) => {
                format!("color.rgb = {ambient} * surface.Albedo * StandInAmbient(surface.Normal);")
            }
            (PassKind::Add, false) => String::new(),
        };
        Ok(format!("    {before}\n    color += {function}(surface, {arguments});\n"))
    }
}
