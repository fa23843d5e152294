//! Reads `@loop`, and makes the two settings that hold the loop's range.

use super::Scene;
use crate::diagnostic::Diagnostic;
use crate::effect::annotations::annotation::Annotation;
use crate::effect::annotations::widget::Widget;
use crate::effect::parameters::parameter::Parameter;
use crate::effect::parameters::scope::Scope;
use crate::effect::shape::Shape;

impl Scene {
    pub const LOOP_START: &str = "loop.start";
    pub const LOOP_END: &str = "loop.end";
    pub const SHORTEST_LOOP: f64 = 0.001;

    /// Returns the loop's length in seconds.
    pub(super) fn read_loop(annotation: &Annotation, scope: &Scope) -> Result<f64, Diagnostic> {
        match scope.numbers(annotation.only_argument()?, &scope.prefix)?[..] {
            [seconds @ Self::SHORTEST_LOOP..=1e6] => Ok(seconds),
            _ => Err(annotation.misuse("takes a length from 0.001 to 1000000 seconds")),
        }
    }

    /// Without a loop, the end is 0.
    pub(in crate::effect) fn loop_settings(&self) -> [Parameter; 2] {
        let shape = Shape::floats(1);
        let ends = [(Self::LOOP_START, 0.0), (Self::LOOP_END, self.loop_seconds.unwrap_or(0.0))];
        ends.map(|(name, time)| {
            Parameter::setting(name, shape, Widget::Number, vec![shape.nearest(time)], self.loop_seconds.is_some())
        })
    }
}
