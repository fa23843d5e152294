//! This module lowers statements, and inlines each call.

use naga::{Block, Function, Statement, SwitchCase, SwitchValue};

use super::state::{Data, Lowering, MISTYPED, Meaning, Place, Pointer, Scope};
use super::writes::Root;
use crate::bytecode::flow::Label;
use crate::bytecode::graph::Value;
use crate::bytecode::operation::Operation;
use crate::bytecode::unsupported::{Result, Unsupported};
use crate::ir;

/// Copying this many words of variables at a branch takes as long as making one word.
const WORDS_COPIED_PER_WORK: usize = 32;

/// One call that is being inlined.
struct Call<'a> {
    function: &'a Function,
    scope: Scope<'a>,
    result: Option<Pointer>,
    after_return: Label,
    after_break: Vec<Label>,
    after_continue: Vec<Label>,
}

impl<'a> Lowering<'a> {
    /// Inlines the function with this index in the order of [`ir::functions`], and returns its result.
    pub fn call(&mut self, index: usize, function: &'a Function, arguments: Vec<Meaning>) -> Result<Option<Data>> {
        self.spend(function.expressions.len())?;
        let variables_before = self.builder.variables.len();
        let memory_before = self.memory_in_use;
        let result = function.result.as_ref().map(|result| self.declare(result.ty, false, None)).transpose()?;
        let mut call = Call {
            function,
            scope: Scope::new(&function.expressions, arguments),
            result,
            after_return: self.builder.label(),
            after_break: Vec::new(),
            after_continue: Vec::new(),
        };
        for (handle, local) in function.local_variables.iter() {
            let first = local.init.map(|init| self.data(&mut call.scope, init)).transpose()?;
            call.scope.locals.push(self.declare(
                local.ty,
                self.writes.stores_to_part_of_local(index, handle),
                first,
            )?);
        }
        self.block(&mut call, &function.body)?;
        self.builder.place(call.after_return);
        let result = result.map(|result| self.load(result)).transpose()?;
        self.builder.variables.truncate(variables_before);
        self.memory_in_use = memory_before;
        Ok(result)
    }

    fn block(&mut self, call: &mut Call<'a>, block: &'a Block) -> Result<()> {
        for statement in block {
            if !self.builder.is_reachable {
                break;
            }
            self.statement(call, statement)?;
        }
        Ok(())
    }

    fn statement(&mut self, call: &mut Call<'a>, statement: &'a Statement) -> Result<()> {
        match statement {
            Statement::Emit(range) => {
                for handle in range.clone() {
                    self.emit(&mut call.scope, handle)?;
                }
            }
            Statement::Block(block) => self.block(call, block)?,
            Statement::Store { pointer, value } => {
                let pointer = self.meaning(&mut call.scope, *pointer)?.pointer()?;
                let value = self.data(&mut call.scope, *value)?;
                self.store(pointer, value)?;
            }
            Statement::Call { function, arguments, result } => {
                let arguments = arguments.iter().map(|&argument| self.meaning(&mut call.scope, argument));
                let arguments = arguments.collect::<Result<_>>()?;
                let returned = self.call(function.index(), &self.module.functions[*function], arguments)?;
                if let Some(result) = result {
                    call.scope.meanings[result.index()] = returned.map(Meaning::Data);
                }
            }
            Statement::If { condition, accept, reject } => {
                let condition = self.word(&mut call.scope, *condition)?;
                let mut after = self.builder.label();
                self.when(condition, |lowering| {
                    lowering.block(call, accept)?;
                    lowering.builder.jump(&mut after);
                    Ok(())
                })?;
                self.block(call, reject)?;
                self.builder.place(after);
            }
            Statement::Switch { selector, cases } => self.switch(call, *selector, cases)?,
            Statement::Loop { body, continuing, break_if } => self.repeat(call, body, continuing, *break_if)?,
            Statement::Break => self.builder.jump(call.after_break.last_mut().ok_or(MISTYPED)?),
            Statement::Continue => self.builder.jump(call.after_continue.last_mut().ok_or(MISTYPED)?),
            Statement::Return { value } => {
                if let Some((result, value)) = call.result.zip(*value) {
                    let value = self.data(&mut call.scope, value)?;
                    self.store(result, value)?;
                }
                self.builder.jump(&mut call.after_return);
            }
            Statement::Kill => self.builder.discard(),
            Statement::ImageStore { .. } | Statement::Atomic { .. } | Statement::ImageAtomic { .. } => {
                return Err(Unsupported::WritesResource);
            }
            _ => return Err(Unsupported::Feature("an extension of WGSL")),
        }
        Ok(())
    }

    /// Lowers `arm`, which must end with a jump, for where `condition` holds. What follows runs where it does not.
    fn when(&mut self, condition: Value, arm: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        match self.builder.graph.constant(condition) {
            _ if !self.builder.is_reachable => Ok(()),
            Some(0) => Ok(()),
            Some(_) => arm(self),
            None => {
                self.spend(self.builder.variables.len() / WORDS_COPIED_PER_WORK)?;
                let fork = self.builder.fork(condition);
                arm(self)?;
                self.builder.otherwise(fork);
                Ok(())
            }
        }
    }

    fn switch(&mut self, call: &mut Call<'a>, selector: ir::Value, cases: &'a [SwitchCase]) -> Result<()> {
        let selector = self.word(&mut call.scope, selector)?;
        call.after_break.push(self.builder.label());
        let mut default = None;
        // WGSL's only way to fall through is a clause with several values, of which the last has the body.
        for clause in cases.split_inclusive(|case| !case.fall_through) {
            let body = &clause[clause.len() - 1].body;
            let words = clause.iter().map(|case| match case.value {
                SwitchValue::I32(value) => Some(value.cast_unsigned()),
                SwitchValue::U32(value) => Some(value),
                SwitchValue::Default => None,
            });
            let Some(words) = words.collect::<Option<Vec<_>>>() else {
                default = Some(body);
                continue;
            };
            let mut is_chosen = None;
            for word in words {
                let word = self.builder.word(word);
                let is_equal = self.builder.binary(Operation::EqualBits, selector, word);
                is_chosen =
                    Some(is_chosen.map_or(is_equal, |so_far| self.builder.binary(Operation::Or, so_far, is_equal)));
            }
            self.when(is_chosen.ok_or(MISTYPED)?, |lowering| {
                lowering.block(call, body)?;
                lowering.statement(call, &Statement::Break)
            })?;
        }
        self.block(call, default.ok_or(MISTYPED)?)?;
        self.builder.place(call.after_break.pop().ok_or(MISTYPED)?);
        Ok(())
    }

    fn repeat(
        &mut self,
        call: &mut Call<'a>,
        body: &'a Block,
        continuing: &'a Block,
        break_if: Option<ir::Value>,
    ) -> Result<()> {
        call.after_break.push(self.builder.label());
        let changed = self.words_changed_by(call, [body, continuing]);
        self.spend(changed.len())?;
        let open = self.builder.open_loop(changed);
        call.after_continue.push(self.builder.label());
        self.block(call, body)?;
        self.builder.place(call.after_continue.pop().ok_or(MISTYPED)?);
        self.block(call, continuing)?;
        if let Some(condition) = break_if.filter(|_| self.builder.is_reachable) {
            let condition = self.word(&mut call.scope, condition)?;
            self.when(condition, |lowering| lowering.statement(call, &Statement::Break))?;
        }
        self.builder.close_loop(open);
        self.builder.place(call.after_break.pop().ok_or(MISTYPED)?);
        Ok(())
    }

    /// Returns the words of the variables that these blocks may store to, in order.
    fn words_changed_by(&self, call: &Call, blocks: [&Block; 2]) -> Vec<usize> {
        let mut ranges = Vec::new();
        for block in blocks {
            self.writes.visit(call.function, block, &mut |root, _| {
                let meaning = match root {
                    Root::Global(global) => self.globals[global.index()],
                    Root::Local(local) => Meaning::Pointer(call.scope.locals[local.index()]),
                    Root::Argument(index) => call.scope.arguments[index as usize],
                };
                if let Meaning::Pointer(Pointer { place: Place::Variables, shape, offset, computed }) = meaning {
                    let reach = self.shapes.words(shape) + computed.map_or(0, |computed| computed.largest);
                    ranges.push((offset as usize, (offset + reach) as usize));
                }
            });
        }
        ranges.sort_unstable();
        let mut words = Vec::new();
        for (start, end) in ranges {
            words.extend(words.last().map_or(start, |last: &usize| start.max(last + 1))..end);
        }
        words
    }
}
