//! This module gives each forward pass of a surface shader its render state, and the code that precedes the user's.

use super::options::{Surface, Transparency};
use crate::diagnostic::Place;
use crate::dialect::unity::shaderlab::{Field, State, StateValue, UnityEnum};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PassKind {
    /// It draws the first light, the ambient light and the emission.
    Base,
    /// It adds one further light.
    Add,
}

impl Surface {
    /// Returns the pragmas, macros and includes that Unity puts before the user's code.
    pub fn preamble(&self) -> Place {
        let keyword = match self.transparency {
            Transparency::Fade => "#define _ALPHABLEND_ON 1",
            Transparency::Premultiplied => "#define _ALPHAPREMULTIPLY_ON 1",
            Transparency::Opaque | Transparency::Additive => "",
        };
        self.generated(format!(
            "#pragma vertex surface_vertex\n#pragma fragment surface_fragment\n{keyword}\n#include \"SurfaceShader.cginc\"\n"
        ))
    }

    /// Changes the SubShader's state to that of one pass.
    pub fn set_state(&self, kind: PassKind, state: &mut State) {
        let factors = match (kind, self.transparency) {
            (PassKind::Base, Transparency::Opaque) => return,
            (PassKind::Base, Transparency::Fade) => ["SrcAlpha", "OneMinusSrcAlpha"],
            (PassKind::Base, Transparency::Premultiplied) => ["One", "OneMinusSrcAlpha"],
            (PassKind::Add, Transparency::Fade) => ["SrcAlpha", "One"],
            _ => ["One", "One"],
        };
        state.fields.retain(|field, _| field.annotation != Field::SOURCE.annotation);
        for (field, factor) in [Field::SOURCE, Field::DESTINATION].into_iter().zip(factors) {
            let number = UnityEnum::BlendMode.number_of(factor);
            state.fields.extend(number.map(|number| (field, StateValue::Fixed(number.into()))));
        }
        state.fields.insert(Field::DEPTH_WRITE, StateValue::Fixed(0.0));
    }
}
