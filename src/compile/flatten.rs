//! Turns deeply nested branches into a flat run of them, for a driver that gets deep ones wrong.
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
    let active = declare(&mut writer, locals, boolean);
    let result = function.result.as_ref().map(|result| declare(&mut writer, locals, result.ty));
    store_truth(&mut writer, active, true);
    let mut flattener = Flattener { locals, boolean, results, depths, active, result };
    flattener.block(&mut writer, std::mem::take(&mut function.body), Exits::default());
    let value = result.map(|result| writer.load(result));
    writer.push(Statement::Return { value });
    function.body = writer.block;
    ir::restore_order(function);
}

/// Returns a pointer to a new variable.
fn declare(writer: &mut Writer, locals: &mut naga::Arena<LocalVariable>, ty: Handle<Type>) -> Value {
    let local = locals.append(LocalVariable { name: None, ty, init: None }, Span::UNDEFINED);
    writer.emit(Expression::LocalVariable(local))
}

fn store_truth(writer: &mut Writer, pointer: Value, truth: bool) {
    let value = writer.emit(Expression::Literal(Literal::Bool(truth)));
    writer.push(Statement::Store { pointer, value });
}

/// Sets the variable at `pointer` wherever `condition` holds.
fn set_where(writer: &mut Writer, pointer: Value, condition: Value) {
    let before = writer.load(pointer);
    let value = writer.binary(before, Op::LogicalOr, condition);
    writer.push(Statement::Store { pointer, value });
}

fn not(writer: &mut Writer, expr: Value) -> Value {
    writer.emit(Expression::Unary { op: naga::UnaryOperator::LogicalNot, expr })
}

/// The variables that say who is to become active again at the end of the loop or switch, and of the iteration.
#[derive(Clone, Copy, Default)]
struct Exits {
    broke: Option<Value>,
    continued: Option<Value>,
}

struct Flattener<'a> {
    locals: &'a mut naga::Arena<LocalVariable>,
    boolean: Handle<Type>,
    /// The result's type and the depth of each function that may be called.
    results: &'a [Option<Handle<Type>>],
    depths: &'a [usize],
    active: Value,
    result: Option<Value>,
}

impl Flattener<'_> {
    fn block(&mut self, writer: &mut Writer, block: Block, exits: Exits) {
        for (statement, span) in block.span_into_iter() {
            match statement {
                Statement::Emit(_) => writer.push(statement),
                Statement::Return { value } => {
                    if let Some((pointer, value)) = self.result.zip(value) {
                        self.when_active(writer, Statement::Store { pointer, value }, span);
                    }
                    self.leave(writer, None);
                }
                Statement::Break => self.leave(writer, exits.broke),
                Statement::Continue => self.leave(writer, exits.continued),
                _ if nesting::is_self_contained(&statement, self.depths, SHALLOW) => {
                    self.when_active(writer, statement, span);
                }
                Statement::Block(inner) => self.block(writer, inner, exits),
                Statement::If { condition, accept, reject } => self.branch(writer, condition, [accept, reject], exits),
                Statement::Switch { selector, cases } => self.switch(writer, selector, cases, exits),
                Statement::Loop { body, continuing, break_if } => self.repeat(writer, body, continuing, break_if),
                _ => self.when_active(writer, statement, span),
            }
        }
    }

    /// A statement's result would be out of scope after the branch around it, so it passes through a variable.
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
            let pointer = declare(writer, self.locals, ty);
            let outside = std::mem::replace(result, writer.emit(expression));
            writer.expressions[outside] = Expression::Load { pointer };
            Some((outside, Statement::Store { pointer, value: *result }))
        });
        let (outside, store) = passed.unzip();
        let is_active = writer.load(self.active);
        writer.when(is_active, |writer| {
            writer.block.push(statement, span);
            store.into_iter().for_each(|store| writer.push(store));
        });
        outside.into_iter().for_each(|it| writer.push(Statement::Emit(naga::Range::new_from_bounds(it, it))));
    }

    /// Makes the invocation inactive, and notes in `until` that it is to go on there.
    fn leave(&mut self, writer: &mut Writer, until: Option<Value>) {
        if let Some(flag) = until {
            let is_active = writer.load(self.active);
            set_where(writer, flag, is_active);
        }
        store_truth(writer, self.active, false);
    }

    fn resume(&mut self, writer: &mut Writer, flag: Value) {
        let has_left = writer.load(flag);
        set_where(writer, self.active, has_left);
    }

    fn cleared_flag(&mut self, writer: &mut Writer) -> Value {
        let flag = declare(writer, self.locals, self.boolean);
        store_truth(writer, flag, false);
        flag
    }

    fn branch(&mut self, writer: &mut Writer, condition: Value, [accept, reject]: [Block; 2], exits: Exits) {
        let entered = writer.load(self.active);
        let value = writer.binary(entered, Op::LogicalAnd, condition);
        writer.push(Statement::Store { pointer: self.active, value });
        self.block(writer, accept, exits);
        let after_accept = writer.load(self.active);
        let opposite = not(writer, condition);
        let value = writer.binary(entered, Op::LogicalAnd, opposite);
        writer.push(Statement::Store { pointer: self.active, value });
        self.block(writer, reject, exits);
        set_where(writer, self.active, after_accept);
    }

    fn switch(&mut self, writer: &mut Writer, selector: Value, cases: Vec<SwitchCase>, exits: Exits) {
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
                let is_other = not(writer, is_equal);
                is_default = writer.binary(is_default, Op::LogicalAnd, is_other);
                writer.binary(entered, Op::LogicalAnd, is_equal)
            }));
        }
        let broke = self.cleared_flag(writer);
        store_truth(writer, self.active, false);
        for (case, test) in cases.into_iter().zip(tests) {
            set_where(writer, self.active, test.unwrap_or(is_default));
            self.block(writer, case.body, Exits { broke: Some(broke), ..exits });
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
            self.block(writer, body, Exits { broke: Some(broke), continued: Some(continued) });
            self.resume(writer, continued);
            let is_active = writer.load(self.active);
            let is_done = not(writer, is_active);
            writer.when(is_done, |writer| writer.push(Statement::Break));
        });
        let continuing = writer.nested(|writer| self.block(writer, continuing, Exits::default()));
        self.when_active(writer, Statement::Loop { body, continuing, break_if }, Span::UNDEFINED);
        self.resume(writer, broke);
    }
}
