//! Statements.

use super::expression::fit;
use super::module::Line;
use super::syntax::{Block, Case, Commented, Condition, Expression, Statement};
use super::types::{Scalar, Type};
use super::unit::{Outcome, Unit};
use super::value::{Nature, Value};

impl Unit<'_> {
    /// In the current scope.
    pub fn statements(&mut self, block: &[Commented<Statement>]) -> Outcome {
        block.iter().try_for_each(|statement| self.commented(statement, Self::statement))
    }

    fn block(&mut self, block: &Block) -> Outcome<Vec<Line>> {
        let mut lines = self.scoped(|unit| unit.statements(block))?;
        lines.drain(..lines.iter().take_while(|line| line.text.is_empty()).count());
        Ok(lines)
    }

    fn statement(&mut self, statement: &Statement) -> Outcome {
        match statement {
            Statement::Empty => {}
            Statement::Declare(declaration) => self.locals(declaration)?,
            Statement::Evaluate(expression) => self.effect(expression)?,
            Statement::Block(block) => self.block(block).map(|lines| self.braces("", lines))?,
            Statement::If(branches, otherwise) => self.branches(branches, otherwise)?,
            Statement::Loop { start, condition, step, body } => {
                let lines = self.scoped(|unit| unit.repeat(start, condition.as_ref(), step.as_ref(), body))?;
                let declares = lines.first().is_some_and(|first| !first.text.ends_with('{'));
                if declares { self.braces("", lines) } else { self.lines.extend(lines) }
            }
            Statement::DoWhile(body, condition) => {
                let lines = self.block(body)?;
                let (last, ()) = self.apart(|unit| {
                    let holds = unit.condition(condition)?;
                    unit.line(format!("break if {};", holds.negated_condition().text));
                    Ok(())
                })?;
                self.endless(Vec::new(), body, lines, last)?;
            }
            Statement::Switch(selector, cases) => self.switch(selector, cases)?,
            Statement::Return(value) => {
                let ty = self.function.as_ref().map_or(Type::Void, |function| function.returns.clone());
                match value.as_ref().map(|value| self.typed(value, &ty, "the result")).transpose()? {
                    _ if ty == Type::Void => self.line("return;"),
                    Some(value) => self.line(format!("return {};", value.text)),
                    None => return Err(self.place.clone().error(format!("this function must return `{ty}`"))),
                }
            }
            Statement::Jump(word) => self.line(format!("{};", word.text)),
        }
        Ok(())
    }

    fn condition(&mut self, condition: &Expression) -> Outcome<Value> {
        self.place = condition.place.clone();
        self.typed(condition, &Type::BOOL, "a condition")
    }

    fn loop_condition(&mut self, condition: &Condition) -> Outcome<Value> {
        match condition {
            Condition::Test(expression) => self.condition(expression),
            Condition::Declare(declaration) => {
                self.locals(declaration)?;
                let name = &declaration.variables[0].name;
                fit(self.named(name)?, &Type::BOOL, "a condition", &name.place)
            }
        }
    }

    pub fn branch(&mut self, condition: &Value, chosen: Vec<Line>, mut other: Vec<Line>) {
        self.braces(&format!("if {}", condition.text), chosen);
        let mut outer = other.iter().filter(|line| line.depth == 0).map(|line| &line.text);
        let is_one_if =
            outer.next().is_some_and(|first| first.starts_with("if ")) && outer.all(|text| text.starts_with('}'));
        if is_one_if {
            self.lines.pop();
            other[0].text.insert_str(0, "} else ");
            self.lines.extend(other);
        } else if !other.is_empty() {
            self.lines.pop();
            self.braces("} else", other);
        }
    }

    fn branches(&mut self, branches: &[(Expression, Block)], otherwise: &Block) -> Outcome {
        // A condition that needs statements goes inside the `else` before it, so each of those nests the rest.
        let mut outer = Vec::new();
        for (at, (condition, body)) in branches.iter().enumerate() {
            let (needed, holds) = self.apart(|unit| unit.condition(condition))?;
            let (continues, lines) = (at > 0 && needed.is_empty(), self.block(body)?);
            if at > 0 {
                self.lines.pop();
                outer.extend((!continues).then(|| std::mem::take(&mut self.lines)));
            }
            self.place = condition.place.clone();
            self.lines.extend(needed);
            self.braces(&format!("{}if {}", if continues { "} else " } else { "" }, holds.text), lines);
        }
        let lines = self.block(otherwise)?;
        if !lines.is_empty() {
            self.lines.pop();
            self.braces("} else", lines);
        }
        for before in outer.into_iter().rev() {
            let rest = std::mem::replace(&mut self.lines, before);
            self.braces("} else", rest);
        }
        Ok(())
    }

    fn repeat(&mut self, start: &Block, test: Option<&Condition>, step: Option<&Expression>, body: &Block) -> Outcome {
        let (mut first, ()) = self.apart(|unit| unit.statements(start))?;
        let (mut needed, holds) = self.apart(|unit| test.map(|test| unit.loop_condition(test)).transpose())?;
        let (last, ()) = self.apart(|unit| step.map_or(Ok(()), |step| unit.effect(step)))?;
        let lines = self.block(body)?;
        if !needed.is_empty() || last.len() > 1 {
            self.lines.extend(first);
            let leave = holds.map(|holds| format!("if {} {{ break; }}", holds.negated_condition().text));
            needed.extend(leave.map(|text| Line { depth: 0, text, place: self.place.clone() }));
            return self.endless(needed, body, lines, last);
        }
        let bare = |line: Option<&Line>| line.map_or("", |line| line.text.trim_end_matches(';')).to_owned();
        let opening = bare(first.pop_if(|line| line.text.ends_with(';')).as_ref());
        self.lines.extend(first);
        let head = match (holds, bare(last.first())) {
            (Some(holds), step) if opening.is_empty() && step.is_empty() => format!("while {}", holds.text),
            (holds, step) => format!("for ({opening}; {}; {step})", holds.map(|holds| holds.text).unwrap_or_default()),
        };
        self.braces(&head, lines);
        Ok(())
    }

    fn endless(&mut self, first: Vec<Line>, body: &Block, lines: Vec<Line>, last: Vec<Line>) -> Outcome {
        let (inside, ()) = self.apart(|unit| {
            unit.lines = first;
            // `continuing` would see the body's variables in place of those that it means.
            let declares = body.iter().any(|statement| matches!(statement.inner, Statement::Declare(_)));
            if declares && !last.is_empty() {
                unit.braces("", lines)
            } else {
                unit.lines.extend(lines)
            }
            if !last.is_empty() {
                unit.braces("continuing", last);
            }
            Ok(())
        })?;
        self.braces("loop", inside);
        Ok(())
    }

    fn switch(&mut self, selector: &Expression, cases: &[Case]) -> Outcome {
        let value = self.value(selector)?;
        let Type::Basic(scalar @ (Scalar::Int | Scalar::Uint), 1) = value.ty else {
            return fit(value, &Type::INT, "what a `switch` tests", &selector.place).map(drop);
        };
        let inside = self.scoped(|unit| {
            for (at, case) in cases.iter().enumerate() {
                let mut labels = Vec::new();
                for label in &case.labels {
                    let label = label.as_ref().map(|label| unit.whole_constant(label, "a `case`")).transpose()?;
                    labels.push(match label.map(|label| label.cast(scalar)) {
                        Some(label) if label.nature == Nature::Constant => label.text,
                        Some(label) => Value::literal(scalar, label.number().unwrap_or_default()).text,
                        None => "default".into(),
                    });
                }
                let mut lines = unit.scoped(|unit| unit.case(cases, at))?;
                lines.pop_if(|line| line.text == "break;");
                unit.braces(&format!("case {}:", labels.join(", ")).replace("case default:", "default:"), lines);
            }
            if cases.iter().flat_map(|case| &case.labels).all(Option::is_some) {
                unit.line("default: {}");
            }
            Ok(())
        })?;
        self.braces(&format!("switch {}", value.text), inside);
        Ok(())
    }

    /// WGSL does not fall through, so a case repeats those that it would reach.
    fn case(&mut self, cases: &[Case], at: usize) -> Outcome {
        let earlier = cases[..at].iter().flat_map(|case| &case.body);
        for statement in earlier {
            if let Statement::Declare(declaration) = &statement.inner {
                self.locals_without_values(declaration)?;
            }
        }
        for case in &cases[at..] {
            self.statements(&case.body)?;
            if leaves(&case.body, true) {
                break;
            }
        }
        Ok(())
    }
}

/// Whether `block` ends in a return or, if `by_any_jump`, in a jump.
pub fn leaves(block: &Block, by_any_jump: bool) -> bool {
    block.iter().rfind(|statement| !matches!(statement.inner, Statement::Empty)).is_some_and(|last| match &last.inner {
        Statement::Return(_) => true,
        Statement::Jump(word) => by_any_jump && !word.is("discard"),
        Statement::Block(inner) => leaves(inner, by_any_jump),
        Statement::If(branches, otherwise) => {
            branches.iter().map(|(_, body)| body).chain([otherwise]).all(|body| leaves(body, by_any_jump))
        }
        _ => false,
    })
}
