//! This module turns deeply nested branches into a flat run of them, for a driver that gets deep ones wrong.
//!
//! A variable says whether the invocation is active. Branches and early exits only change that variable, and each
//! statement that has an effect runs under it. Expressions have no effect, so they are evaluated either way.

use naga::BinaryOperator as Op;
use naga::{
    Block, Expression, Function, Handle, Literal, LocalVariable, Module, Scalar, Span, Statement, SwitchCase,
    SwitchValue, Type, TypeInner,
};

use super::nesting;
use crate::ir::{self, Value, Writer};

/// Functions and statements that are nested no deeper than this are left as they are.
const SHALLOW: usize = 16;

pub fn flatten(module: &mut Module) {
    let boolean = ir::add_type(module, TypeInner::Scalar(Scalar::BOOL));
    let results: Vec<_> = ir::functions(module).map(|function| Some(function.result.as_ref()?.ty)).collect();
    let mut depths = Vec::new();
    for function in ir::functions_mut(module) {
        if nesting::depth_of(&function.body, &depths) > SHALLOW {
            flatten_function(function, boolean, &results, &depths);
        }
        depths.push(nesting::depth_of(&function.body, &depths));
    }
}

fn flatten_function(
    function: &mut Function,
    boolean: Handle<Type>,
    results: &[Option<Handle<Type>>],
    depths: &[usize],
) {
    let mut writer = Writer::new(&mut function.expressions);
    let locals = &mut function.local_variables;
    let active = writer.declare(locals, None, boolean);
    let result = function.result.as_ref().map(|result| writer.declare(locals, None, result.ty));
    writer.store_bool(active, true);
    let mut flattener = Flattener { locals, boolean, results, depths, active, result };
    flattener.block(&mut writer, std::mem::take(&mut function.body), JumpFlags::default());
    let value = result.map(|result| writer.load(result));
    writer.push(Statement::Return { value });
    function.body = writer.block;
    ir::restore_order(function);
}

/// Sets the variable at `pointer` wherever `condition` holds.
fn set_where(writer: &mut Writer, pointer: Value, condition: Value) {
    let before = writer.load(pointer);
    let value = writer.binary(before, Op::LogicalOr, condition);
    writer.store(pointer, value);
}

/// The flags that make an invocation active again after it has jumped.
#[derive(Clone, Copy, Default)]
struct JumpFlags {
    /// This one resumes it at the end of the loop or switch.
    broke: Option<Value>,
    /// This one resumes it at the end of the iteration.
    continued: Option<Value>,
}

struct Flattener<'a> {
    locals: &'a mut naga::Arena<LocalVariable>,
    boolean: Handle<Type>,
    /// This has the result's type for each function that may be called.
    results: &'a [Option<Handle<Type>>],
    /// This has the depth of each function that may be called.
    depths: &'a [usize],
    /// This points to the flag that says whether the invocation is active.
    active: Value,
    /// This points to the variable that holds the function's result until its end.
    result: Option<Value>,
}

impl Flattener<'_> {
    fn block(&mut self, writer: &mut Writer, block: Block, flags: JumpFlags) {
        for (statement, span) in block.span_into_iter() {
            match statement {
                Statement::Emit(_) => writer.push(statement),
                Statement::Return { value } => {
                    if let Some((pointer, value)) = self.result.zip(value) {
                        self.when_active(writer, Statement::Store { pointer, value }, span);
                    }
                    self.leave(writer, None);
                }
                Statement::Break => self.leave(writer, flags.broke),
                Statement::Continue => self.leave(writer, flags.continued),
                _ if nesting::is_self_contained(&statement, self.depths, SHALLOW) => {
                    self.when_active(writer, statement, span);
                }
                Statement::Block(inner) => self.block(writer, inner, flags),
                Statement::If { condition, accept, reject } => self.branch(writer, condition, accept, reject, flags),
                Statement::Switch { selector, cases } => self.switch(writer, selector, cases, flags),
                Statement::Loop { body, continuing, break_if } => self.repeat(writer, body, continuing, break_if),
                _ => self.when_active(writer, statement, span),
            }
        }
    }

    /// Writes a statement that runs only in active invocations. Its result would be out of scope after the branch
    /// around it, so that passes through a variable.
    fn when_active(&mut self, writer: &mut Writer, mut statement: Statement, span: Span) {
        let result = match &mut statement {
            Statement::Call { result, .. } | Statement::Atomic { result, .. } => result.as_mut(),
            Statement::WorkGroupUniformLoad { result, .. } => Some(result),
            _ => None,
        };
        let passed = result.and_then(|result| {
            let expression = writer.expressions[*result].clone();
            let ty = match expression {
                Expression::CallResult(function) => self.results[function.index()]?,
                _ => *ir::operands::named_type(&mut expression.clone())?,
            };
            let pointer = writer.declare(self.locals, None, ty);
            let outside = std::mem::replace(result, writer.emit(expression));
            writer.expressions[outside] = Expression::Load { pointer };
            Some((outside, Statement::Store { pointer, value: *result }))
        });
        let (outside, store) = passed.unzip();
        let is_active = writer.load(self.active);
        writer.when(is_active, |writer| {
            writer.block.push(statement, span);
            if let Some(store) = store {
                writer.push(store);
            }
        });
        if let Some(load) = outside {
            writer.push(Statement::Emit(naga::Range::new_from_bounds(load, load)));
        }
    }

    /// Makes the invocation inactive, and sets the flag that will resume it, if there is one.
    fn leave(&mut self, writer: &mut Writer, flag: Option<Value>) {
        if let Some(flag) = flag {
            let is_active = writer.load(self.active);
            set_where(writer, flag, is_active);
        }
        writer.store_bool(self.active, false);
    }

    fn resume(&mut self, writer: &mut Writer, flag: Value) {
        let has_left = writer.load(flag);
        set_where(writer, self.active, has_left);
    }

    fn cleared_flag(&mut self, writer: &mut Writer) -> Value {
        let flag = writer.declare(self.locals, None, self.boolean);
        writer.store_bool(flag, false);
        flag
    }

    fn branch(&mut self, writer: &mut Writer, condition: Value, accept: Block, reject: Block, flags: JumpFlags) {
        let entered = writer.load(self.active);
        let value = writer.binary(entered, Op::LogicalAnd, condition);
        writer.store(self.active, value);
        self.block(writer, accept, flags);
        let after_accept = writer.load(self.active);
        let opposite = writer.not(condition);
        let value = writer.binary(entered, Op::LogicalAnd, opposite);
        writer.store(self.active, value);
        self.block(writer, reject, flags);
        set_where(writer, self.active, after_accept);
    }

    fn switch(&mut self, writer: &mut Writer, selector: Value, cases: Vec<SwitchCase>, flags: JumpFlags) {
        let entered = writer.load(self.active);
        let mut is_default = entered;
        let mut tests = Vec::new();
        for case in &cases {
            let label = match case.value {
                SwitchValue::I32(number) => Some(Literal::I32(number)),
                SwitchValue::U32(number) => Some(Literal::U32(number)),
                SwitchValue::Default => None,
            };
            tests.push(label.map(|label| {
                let label = writer.emit(Expression::Literal(label));
                let is_equal = writer.binary(selector, Op::Equal, label);
                let is_other = writer.not(is_equal);
                is_default = writer.binary(is_default, Op::LogicalAnd, is_other);
                writer.binary(entered, Op::LogicalAnd, is_equal)
            }));
        }
        let broke = self.cleared_flag(writer);
        writer.store_bool(self.active, false);
        for (case, test) in cases.into_iter().zip(tests) {
            set_where(writer, self.active, test.unwrap_or(is_default));
            self.block(writer, case.body, JumpFlags { broke: Some(broke), ..flags });
            if !case.fall_through {
                self.leave(writer, Some(broke));
            }
        }
        self.resume(writer, broke);
    }

    fn repeat(&mut self, writer: &mut Writer, body: Block, continuing: Block, break_if: Option<Value>) {
        let broke = self.cleared_flag(writer);
        let body = writer.nested(|writer| {
            let continued = self.cleared_flag(writer);
            self.block(writer, body, JumpFlags { broke: Some(broke), continued: Some(continued) });
            self.resume(writer, continued);
            let is_active = writer.load(self.active);
            let is_done = writer.not(is_active);
            writer.break_when(is_done);
        });
        let continuing = writer.nested(|writer| self.block(writer, continuing, JumpFlags::default()));
        self.when_active(writer, Statement::Loop { body, continuing, break_if }, Span::UNDEFINED);
        self.resume(writer, broke);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rewrite::testing::{fragment, validate};

    #[test]
    fn long_chains_and_many_early_exits_become_shallow() {
        let bodies = [
            format!("if x < 0.0 {{}} {}", "else if x > 1.0 { x = half(x); }".repeat(24)),
            "if half(x) > 1.0 { return vec4f(); }".repeat(100),
            format!("loop {{ {} }}", "if x > 1.0 { break; } if x > 2.0 { continue; }".repeat(50)),
        ];
        for body in bodies {
            let mut module = fragment("fn half(v: f32) -> f32 { return v / 2.0; }", &body);
            assert!(nesting::depth(&module) > SHALLOW + 1);
            flatten(&mut module);
            validate(&module);
            assert!(nesting::depth(&module) <= SHALLOW + 1, "{body}");
        }
    }
}
