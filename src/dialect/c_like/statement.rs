//! This module translates statements.

use super::module::Line;
use super::syntax::{Block, Case, Commented, Condition, Expression, Statement};
use super::translator::{Language, Translated, Translator};
use super::types::{Scalar, Type};
use super::value::{Purity, Value};

impl<L: Language> Translator<'_, L> {
    /// Translates the statements in the current scope.
    pub fn statements(&mut self, block: &[Commented<Statement>]) -> Translated {
        block.iter().try_for_each(|statement| self.commented(statement, Self::statement))
    }

    fn block(&mut self, block: &Block) -> Translated<Vec<Line>> {
        let mut lines = self.capture_scope(|translator| translator.statements(block))?;
        lines.drain(..lines.iter().take_while(|line| line.text.is_empty()).count());
        Ok(lines)
    }

    fn statement(&mut self, statement: &Statement) -> Translated {
        match statement {
            Statement::Empty => {}
            Statement::Declare(declaration) => self.locals(declaration)?,
            Statement::Evaluate(expression) => self.side_effects(expression)?,
            Statement::Block(block) => {
                let lines = self.block(block)?;
                self.braces("", lines);
            }
            Statement::If(branches, otherwise) => self.branches(branches, otherwise)?,
            Statement::Loop { start, condition, step, body } => {
                let (before, start) = start.split_at(if self.outlives_loop(start) { start.len() } else { 0 });
                self.statements(before)?;
                let lines = self
                    .capture_scope(|translator| translator.for_loop(start, condition.as_ref(), step.as_ref(), body))?;
                let declares = lines.first().is_some_and(|first| !first.text.ends_with('{'));
                if declares { self.braces("", lines) } else { self.lines.extend(lines) }
            }
            Statement::DoWhile(body, condition) => {
                let lines = self.block(body)?;
                let (last, ()) = self.capture_lines(|translator| {
                    let holds = translator.condition(condition)?;
                    translator.line(format!("break if {};", holds.negated_condition().text));
                    Ok(())
                })?;
                self.general_loop(Vec::new(), body, lines, last)?;
            }
            Statement::Switch(selector, cases) => self.switch(selector, cases)?,
            Statement::Return(value) => {
                let ty = self.function.as_ref().map_or(Type::Void, |function| function.returns.clone());
                match value.as_ref().map(|value| self.value_of_type(value, &ty, "the result")).transpose()? {
                    _ if ty == Type::Void => self.line("return;"),
                    Some(value) => self.line(format!("return {};", value.text)),
                    None => return Err(self.place.clone().error(format!("this function must return `{ty}`"))),
                }
            }
            Statement::Jump(word) => self.line(format!("{};", word.text)),
        }
        Ok(())
    }

    /// Returns whether the start of a `for` declares a variable that the code after the loop uses.
    fn outlives_loop(&self, start: &Block) -> bool {
        let [Commented { inner: Statement::Declare(declaration), .. }] = &start[..] else { return false };
        let mut names = declaration.variables.iter().map(|variable| &variable.name.text);
        names.clone().all(|name| self.find(name).is_none()) && names.any(|name| self.outlive_loops.contains(name))
    }

    fn condition(&mut self, condition: &Expression) -> Translated<Value> {
        self.place = condition.place.clone();
        self.value_of_type(condition, &Type::BOOL, "a condition")
    }

    fn loop_condition(&mut self, condition: &Condition) -> Translated<Value> {
        match condition {
            Condition::Test(expression) => self.condition(expression),
            Condition::Declare(declaration) => {
                self.locals(declaration)?;
                let name = &declaration.variables[0].name;
                let value = self.named(name)?;
                self.coerce(value, &Type::BOOL, "a condition", &name.place)
            }
        }
    }

    /// Writes an `if`. Where `other` is a single `if` itself, it becomes an `else if`.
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

    fn branches(&mut self, branches: &[(Expression, Block)], otherwise: &Block) -> Translated {
        // A condition that needs statements goes inside the `else` before it, so each of those nests the rest.
        let mut outer = Vec::new();
        for (at, (condition, body)) in branches.iter().enumerate() {
            let (needed, holds) = self.capture_lines(|translator| translator.condition(condition))?;
            let continues = at > 0 && needed.is_empty();
            let lines = self.block(body)?;
            if at > 0 {
                self.lines.pop();
                if !continues {
                    outer.push(std::mem::take(&mut self.lines));
                }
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

    /// Writes a `for` or a `while` where the header fits WGSL's, and otherwise a `loop`.
    fn for_loop(
        &mut self,
        start: &[Commented<Statement>],
        test: Option<&Condition>,
        step: Option<&Expression>,
        body: &Block,
    ) -> Translated {
        let (mut first, ()) = self.capture_lines(|translator| translator.statements(start))?;
        let (mut needed, holds) =
            self.capture_lines(|translator| test.map(|test| translator.loop_condition(test)).transpose())?;
        let (last, ()) = self.capture_lines(|translator| step.map_or(Ok(()), |step| translator.side_effects(step)))?;
        let lines = self.block(body)?;
        if !needed.is_empty() || last.len() > 1 {
            self.lines.extend(first);
            let leave = holds.map(|holds| format!("if {} {{ break; }}", holds.negated_condition().text));
            needed.extend(leave.map(|text| Line { depth: 0, text, place: self.place.clone() }));
            return self.general_loop(needed, body, lines, last);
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

    /// Writes a `loop` of `first`, the `lines` of `body`, and `last` as its `continuing` block.
    fn general_loop(&mut self, first: Vec<Line>, body: &Block, lines: Vec<Line>, last: Vec<Line>) -> Translated {
        let (inside, ()) = self.capture_lines(|translator| {
            translator.lines = first;
            // `continuing` would see the body's variables in place of those that it means.
            let declares = body.iter().any(|statement| matches!(statement.inner, Statement::Declare(_)));
            if declares && !last.is_empty() {
                translator.braces("", lines)
            } else {
                translator.lines.extend(lines)
            }
            if !last.is_empty() {
                translator.braces("continuing", last);
            }
            Ok(())
        })?;
        self.braces("loop", inside);
        Ok(())
    }

    fn switch(&mut self, selector: &Expression, cases: &[Case]) -> Translated {
        let value = self.value(selector)?;
        let value = self.whole_number(value, "what a `switch` tests", &selector.place)?;
        let scalar = if value.ty == Type::INT { Scalar::Int } else { Scalar::Uint };
        let inside = self.capture_scope(|translator| {
            for (at, case) in cases.iter().enumerate() {
                let mut labels = Vec::new();
                for label in &case.labels {
                    let label =
                        label.as_ref().map(|label| translator.integer_constant(label, "a `case`")).transpose()?;
                    labels.push(match label.map(|label| label.cast(scalar)) {
                        Some(label) if label.purity == Purity::Constant => label.text,
                        Some(label) => Value::literal(scalar, label.number().unwrap_or_default()).text,
                        None => "default".into(),
                    });
                }
                let mut lines = translator.capture_scope(|translator| translator.case(cases, at))?;
                lines.pop_if(|line| line.text == "break;");
                translator.braces(&format!("case {}:", labels.join(", ")).replace("case default:", "default:"), lines);
            }
            if cases.iter().flat_map(|case| &case.labels).all(Option::is_some) {
                translator.line("default: {}");
            }
            Ok(())
        })?;
        self.braces(&format!("switch {}", value.text), inside);
        Ok(())
    }

    /// WGSL does not fall through, so a case repeats those that it would reach.
    fn case(&mut self, cases: &[Case], at: usize) -> Translated {
        let earlier = cases[..at].iter().flat_map(|case| &case.body);
        for statement in earlier {
            if let Statement::Declare(declaration) = &statement.inner {
                self.locals_without_values(declaration)?;
            }
        }
        for case in &cases[at..] {
            self.statements(&case.body)?;
            if ends_in_jump(&case.body) {
                break;
            }
        }
        Ok(())
    }
}

pub fn ends_in_return(block: &Block) -> bool {
    ends_in(block, |last| matches!(last, Statement::Return(_)))
}

/// `discard` is no jump, since WGSL goes on after it.
fn ends_in_jump(block: &Block) -> bool {
    ends_in(block, |last| match last {
        Statement::Return(_) => true,
        Statement::Jump(word) => !word.is("discard"),
        _ => false,
    })
}

/// Returns whether every branch at the end of `block` ends in a statement that `is_exit` accepts.
fn ends_in(block: &Block, is_exit: fn(&Statement) -> bool) -> bool {
    let Some(last) = block.iter().rfind(|statement| !matches!(statement.inner, Statement::Empty)) else { return false };
    match &last.inner {
        Statement::Block(inner) => ends_in(inner, is_exit),
        Statement::If(branches, otherwise) => {
            branches.iter().all(|(_, body)| ends_in(body, is_exit)) && ends_in(otherwise, is_exit)
        }
        other => is_exit(other),
    }
}
