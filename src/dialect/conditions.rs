//! This module tracks which branch of nested `#if`s a preprocessor is in.

use crate::diagnostic::{Diagnostic, Place};

struct Branch {
    opening: Place,
    is_active: bool,
    /// This is set once no later branch of this `#if` can be active.
    is_settled: bool,
}

#[derive(Default)]
pub struct Conditions(Vec<Branch>);

impl Conditions {
    pub fn is_active(&self) -> bool {
        self.0.last().is_none_or(|branch| branch.is_active)
    }

    /// Follows `directive` if it is a conditional one, and returns whether it is. `holds` is asked only where it matters.
    pub fn follow(
        &mut self,
        directive: &str,
        line: &Place,
        holds: impl FnOnce() -> Result<bool, Diagnostic>,
    ) -> Result<bool, Diagnostic> {
        let stray = || line.clone().error(format!("this `#{directive}` has no `#if`"));
        match directive {
            "if" | "ifdef" | "ifndef" => {
                let is_active = self.is_active() && holds()? != (directive == "ifndef");
                self.0.push(Branch { opening: line.clone(), is_active, is_settled: is_active || !self.is_active() });
            }
            "elif" | "else" => {
                let branch = self.0.last_mut().ok_or_else(stray)?;
                branch.is_active = !branch.is_settled && (directive == "else" || holds()?);
                branch.is_settled |= branch.is_active;
            }
            "endif" => drop(self.0.pop().ok_or_else(stray)?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub fn finish(mut self) -> Result<(), Diagnostic> {
        self.0.pop().map_or(Ok(()), |open| Err(open.opening.error("this has no `#endif`")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::File;

    #[test]
    fn only_the_first_branch_that_holds_is_active() {
        let line = File::new("a", "").place(0..0);
        let mut conditions = Conditions::default();
        for (directive, holds, is_active) in [
            ("if", false, false),
            ("if", true, false),
            ("else", true, false),
            ("endif", true, false),
            ("elif", true, true),
            ("elif", true, false),
            ("else", true, false),
            ("endif", true, true),
        ] {
            assert_eq!(conditions.follow(directive, &line, || Ok(holds)), Ok(true));
            assert_eq!(conditions.is_active(), is_active, "{directive}");
        }
        assert!(conditions.follow("endif", &line, || Ok(true)).is_err());
    }
}
