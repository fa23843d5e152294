//! Reads how a pass blends: a mode such as `alpha`, or factors and operations.

use crate::diagnostic::Diagnostic;
use crate::effect::annotations::annotation::Annotation;
use crate::effect::annotations::keyword::{BlendFactor, BlendMode, BlendOperation};
use crate::effect::annotations::operand::{KeywordOperand, Operand};
use crate::effect::parameters::scope::Scope;

#[derive(Clone, Debug)]
pub struct BlendEquation {
    pub source: KeywordOperand<BlendFactor>,
    pub destination: KeywordOperand<BlendFactor>,
    pub operation: KeywordOperand<BlendOperation>,
}

#[derive(Clone, Debug)]
pub enum Blend {
    Mode(KeywordOperand<BlendMode>),
    /// The first equation is for the colour, and the second for alpha.
    Equations(Box<[BlendEquation; 2]>),
}

impl Blend {
    pub fn fixed(mode: BlendMode) -> Self {
        Self::Mode(KeywordOperand::fixed(mode))
    }

    pub(super) fn read(annotation: &Annotation, scope: &Scope) -> Result<Self, Diagnostic> {
        if annotation.arguments()?.iter().all(|argument| argument.key.is_none()) {
            return scope.keyword(annotation.only_argument()?).map(Self::Mode);
        }
        let arguments = annotation.by_key()?.without_positional()?;
        let color = BlendEquation {
            source: scope.keyword_or(arguments.get("src"), BlendFactor::One)?,
            destination: scope.keyword_or(arguments.get("dst"), BlendFactor::Zero)?,
            operation: scope.keyword_or(arguments.get("op"), BlendOperation::Add)?,
        };
        let alpha = BlendEquation {
            source: scope.keyword_or_same(arguments.get("alpha_src"), &color.source)?,
            destination: scope.keyword_or_same(arguments.get("alpha_dst"), &color.destination)?,
            operation: scope.keyword_or_same(arguments.get("alpha_op"), &color.operation)?,
        };
        Ok(Self::Equations(Box::new([color, alpha])))
    }

    /// Tells whether the colour is weighted by the pass's alpha with any value of the parameters.
    pub fn may_read_alpha(&self) -> bool {
        use BlendFactor::{OneMinusSrcAlpha, SrcAlpha, SrcAlphaSaturated};
        match self {
            Self::Mode(mode) => {
                mode.choices.iter().any(|mode| matches!(mode, BlendMode::Alpha | BlendMode::Premultiplied))
            }
            Self::Equations(equations) => {
                let [color, _] = &**equations;
                let mut factors = color.source.choices.iter().chain(&color.destination.choices);
                factors.any(|factor| matches!(factor, SrcAlpha | OneMinusSrcAlpha | SrcAlphaSaturated))
            }
        }
    }

    /// Tells whether the colour is just added to the target's, whatever the parameters are.
    #[cfg(feature = "app")]
    pub fn always_adds(&self) -> bool {
        match self {
            Self::Mode(mode) => mode.is_always(BlendMode::Add),
            Self::Equations(equations) => {
                let [BlendEquation { source, destination, operation }, _] = &**equations;
                source.is_always(BlendFactor::One)
                    && destination.is_always(BlendFactor::One)
                    && operation.is_always(BlendOperation::Add)
            }
        }
    }

    pub(super) fn operands(&self) -> Vec<&Operand> {
        match self {
            Self::Mode(mode) => vec![&mode.index],
            Self::Equations(equations) => {
                equations.iter().flat_map(|it| [&it.source.index, &it.destination.index, &it.operation.index]).collect()
            }
        }
    }
}
