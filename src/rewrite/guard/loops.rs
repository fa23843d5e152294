//! This module finds how much guarding each loop needs. One that plainly ends needs little, so it stays as fast to
//! compile and to run.

use std::collections::HashMap;

use naga::{BinaryOperator, Block, Expression, Function, Handle, Literal, LocalVariable, Module, Span, Statement};

use crate::ir::{self, Value, operands};

/// These limits count a loop's iterations times those of the short loops inside it. A 3 x 3 x 3 search is short.
const MAX_SHORT: u32 = 32;
const MAX_COUNTED: u32 = 4096;
/// A smaller step could be lost to rounding.
const MIN_STEP: f64 = 0.01;

/// What is known of the number of a loop's iterations.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LoopBound {
    /// The loop is left as it is.
    Short,
    /// The loop is skipped once the budget is spent, but is never cut.
    Counted,
    /// The loop is counted as long as its lifted numbers are the ones that were planned. It need not poll the budget.
    CountedByNumbers,
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub struct LoopInfo {
    /// This is the loop's place in the effect's joined text.
    pub span: Span,
    pub bound: LoopBound,
    /// The loop holds a barrier, so a workgroup must leave it together.
    pub has_barrier: bool,
    /// The loop ends by counting an integer, which no edit of a float can change.
    counts_integers: bool,
}

/// An upper bound on what running some code does. Both counts are `u64::MAX` if one of its loops is not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Work {
    /// The test that ends a loop counts as an iteration, as it does for the guard.
    pub iterations: u64,
    pub operations: u64,
}

impl Work {
    const ENDLESS: Self = Self { iterations: u64::MAX, operations: u64::MAX };

    fn plus(self, other: Self) -> Self {
        Self {
            iterations: self.iterations.saturating_add(other.iterations),
            operations: self.operations.saturating_add(other.operations),
        }
    }

    /// Returns the work of a loop that does this in each of its iterations.
    fn repeated(self, iterations: u32) -> Self {
        let passes = u64::from(iterations) + 1;
        Self {
            iterations: self.iterations.saturating_add(1).saturating_mul(passes),
            operations: self.operations.saturating_mul(passes),
        }
    }
}

/// Describes every loop of a module, in the order of [`ir::functions`] and [`ir::visit`].
pub fn survey(module: &Module) -> Vec<LoopInfo> {
    survey_with_worst_case(module).0
}

/// Returns what [`survey`] does, and the most that one invocation of the module's entry point can do.
pub fn survey_with_worst_case(module: &Module) -> (Vec<LoopInfo>, Work) {
    let mut loops = Vec::new();
    let mut callees = Vec::new();
    for function in ir::functions(module) {
        let mut surveyor = Surveyor { function, callees: &callees, writes: count_writes(function), loops: &mut loops };
        let summary = surveyor.block(&function.body);
        callees.push(summary);
    }
    (loops, callees.last().map(|summary| summary.worst_case).unwrap_or_default())
}

/// Returns, for each loop of an exact module, whether it is counted or short in the lifted module too, for as long as
/// that is given the same integers.
pub fn counted_when_lifted(exact: &Module) -> Vec<bool> {
    survey(exact).iter().map(|info| info.bound != LoopBound::Unknown && info.counts_integers).collect()
}

/// An `if` that does nothing but leave its loop.
pub struct ExitTest {
    pub condition: Value,
    pub leaves_when: bool,
}

pub fn exit_test(statement: &Statement) -> Option<ExitTest> {
    let Statement::If { condition, accept, reject } = statement else { return None };
    match (&accept[..], &reject[..]) {
        ([], [Statement::Break]) => Some(ExitTest { condition: *condition, leaves_when: false }),
        ([Statement::Break], []) => Some(ExitTest { condition: *condition, leaves_when: true }),
        _ => None,
    }
}

fn local_at(function: &Function, pointer: Value) -> Option<Handle<LocalVariable>> {
    match function.expressions[pointer] {
        Expression::LocalVariable(local) => Some(local),
        _ => None,
    }
}

/// Counts the statements that can write each local variable.
fn count_writes(function: &Function) -> HashMap<Handle<LocalVariable>, usize> {
    let mut writes = HashMap::new();
    ir::visit(&function.body, &mut |statement, _| {
        let pointers = match statement {
            Statement::Store { pointer, .. } => std::slice::from_ref(pointer),
            Statement::Call { arguments, .. } => arguments,
            _ => &[],
        };
        for local in pointers.iter().filter_map(|&pointer| local_at(function, pointer)) {
            *writes.entry(local).or_default() += 1;
        }
    });
    writes
}

fn is_action(statement: &&Statement) -> bool {
    !matches!(statement, Statement::Emit(_))
}

/// What running a block or a function involves.
#[derive(Clone, Copy, Default)]
struct BlockSummary {
    /// This counts the iterations of its longest nest of short loops.
    short_iterations: u32,
    has_barrier: bool,
    /// Both sides of a branch count, since some drivers run both.
    worst_case: Work,
}

impl BlockSummary {
    fn join(self, other: Self) -> Self {
        Self {
            short_iterations: self.short_iterations.max(other.short_iterations),
            has_barrier: self.has_barrier || other.has_barrier,
            worst_case: self.worst_case.plus(other.worst_case),
        }
    }
}

/// How often a counted loop runs.
#[derive(Clone, Copy)]
struct TripCount {
    iterations: u32,
    counts_integers: bool,
}

/// An operation on a loop's counter and a constant, such as `i < 4` or `i + 1`.
struct CounterOperation {
    op: BinaryOperator,
    constant: f64,
    is_float: bool,
}

struct Surveyor<'a> {
    function: &'a Function,
    callees: &'a [BlockSummary],
    writes: HashMap<Handle<LocalVariable>, usize>,
    loops: &'a mut Vec<LoopInfo>,
}

impl Surveyor<'_> {
    fn block(&mut self, block: &Block) -> BlockSummary {
        let worst_case = Work { iterations: 0, operations: block.len() as u64 };
        let mut whole = BlockSummary { worst_case, ..BlockSummary::default() };
        let mut previous = None;
        for (statement, &span) in block.span_iter().filter(|(statement, _)| is_action(statement)) {
            let inner = operands::blocks(statement).into_iter().map(|inner| self.block(inner));
            let mut own = inner.fold(BlockSummary::default(), BlockSummary::join);
            match statement {
                Statement::Call { function, .. } => own = self.callees[function.index()],
                Statement::ControlBarrier(_) | Statement::WorkGroupUniformLoad { .. } => own.has_barrier = true,
                Statement::Loop { body, continuing, .. } => {
                    let trips = self.trip_count(previous, body, continuing);
                    let iterations = trips.map(|trips| trips.iterations * own.short_iterations.max(1));
                    let bound = match iterations {
                        Some(..=MAX_SHORT) => LoopBound::Short,
                        Some(..=MAX_COUNTED) => LoopBound::Counted,
                        _ => LoopBound::Unknown,
                    };
                    let counts_integers = trips.is_some_and(|trips| trips.counts_integers);
                    own.worst_case = trips.map_or(Work::ENDLESS, |trips| own.worst_case.repeated(trips.iterations));
                    self.loops.push(LoopInfo { span, bound, has_barrier: own.has_barrier, counts_integers });
                    own.short_iterations = iterations.filter(|_| bound == LoopBound::Short).unwrap_or(0);
                }
                _ => {}
            }
            whole = whole.join(own);
            previous = Some(statement);
        }
        whole
    }

    /// Counts the iterations of a loop shaped like `for (var i = 0; i < 4; i += 1)`, if nothing else writes `i`.
    /// `previous` is the statement before the loop.
    fn trip_count(&self, previous: Option<&Statement>, body: &Block, continuing: &Block) -> Option<TripCount> {
        let Statement::Store { pointer, value } = *continuing.iter().rfind(is_action)? else { return None };
        let counter = local_at(self.function, pointer)?;
        let test = self.operation_on(counter, self.condition_to_go_on(body)?, body)?;
        let step = self.operation_on(counter, value, continuing)?;
        let mut count = self.first_value(counter, previous)?;
        // Counting down is left to the guard, since an unsigned counter would wrap.
        if step.op != BinaryOperator::Add || step.constant < MIN_STEP {
            return None;
        }
        for iterations in 0..=MAX_COUNTED {
            let goes_on = match test.op {
                BinaryOperator::Less => count < test.constant,
                BinaryOperator::LessEqual => count <= test.constant,
                _ => return None,
            };
            if !goes_on {
                return Some(TripCount { iterations, counts_integers: !step.is_float });
            }
            count += step.constant;
        }
        None
    }

    /// Returns the condition that a loop's body starts by testing, and without which it leaves.
    fn condition_to_go_on(&self, body: &Block) -> Option<Value> {
        let test = exit_test(body.iter().find(is_action)?)?;
        if !test.leaves_when {
            return Some(test.condition);
        }
        match self.function.expressions[test.condition] {
            Expression::Unary { op: naga::UnaryOperator::LogicalNot, expr } => Some(expr),
            _ => None,
        }
    }

    fn operation_on(&self, counter: Handle<LocalVariable>, value: Value, block: &Block) -> Option<CounterOperation> {
        let expressions = &self.function.expressions;
        let Expression::Binary { op, left, right } = expressions[value] else { return None };
        let Expression::Load { pointer } = expressions[left] else { return None };
        // The counter must be read afresh in `block`, since a `let` from before the loop never changes.
        let is_read_afresh = block.iter().any(|statement| match statement {
            Statement::Emit(range) => range.clone().any(|emitted| emitted == left),
            _ => false,
        });
        if !is_read_afresh || local_at(self.function, pointer) != Some(counter) {
            return None;
        }
        let is_float = matches!(expressions[right], Expression::Literal(Literal::F32(_)));
        Some(CounterOperation { op, constant: self.constant(right)?, is_float })
    }

    /// Returns the value that `counter` has when its loop starts, if the loop's own step is the only other write.
    fn first_value(&self, counter: Handle<LocalVariable>, previous: Option<&Statement>) -> Option<f64> {
        match (self.writes[&counter], previous) {
            (1, _) => self.function.local_variables[counter].init.map_or(Some(0.0), |init| self.constant(init)),
            (2, Some(&Statement::Store { pointer, value })) if local_at(self.function, pointer) == Some(counter) => {
                self.constant(value)
            }
            _ => None,
        }
    }

    /// Returns a constant that is small enough that counting with it neither wraps nor loses steps to rounding.
    fn constant(&self, value: Value) -> Option<f64> {
        let number: f64 = match self.function.expressions[value] {
            Expression::Literal(Literal::F32(number)) => number.into(),
            Expression::Literal(Literal::I32(number)) => number.into(),
            Expression::Literal(Literal::U32(number)) => number.into(),
            Expression::ZeroValue(_) => 0.0,
            _ => return None,
        };
        (number.abs() <= f64::from(MAX_COUNTED)).then_some(number)
    }
}

#[cfg(test)]
mod tests {
    use super::LoopBound::{Counted, Short, Unknown};
    use super::*;
    use crate::rewrite::testing::{fragment, parse};

    const HELPERS: &str = "
        fn reset(counter: ptr<function, i32>) { *counter = 0; }
        fn eight() { for (var k = 0; k < 8; k++) {} }";

    /// Returns the bounds of the loops in `body`, the innermost first.
    fn bounds(body: &str) -> Vec<LoopBound> {
        survey(&fragment(HELPERS, body)).iter().skip(1).map(|info| info.bound).collect()
    }

    #[test]
    fn counted_loops_are_told_apart_at_their_limits() {
        let cases = [
            ("var i = 0; i < 32; i++", Short),
            ("var i = 0; i <= 32; i++", Counted),
            ("var i = -16; i < 48; i += 2", Short),
            ("var t = 0.0; t < 1.0; t += 0.125", Short),
            ("var i = 0u; i < 4096u; i++", Counted),
            ("var i = 0u; i <= 4096u; i++", Unknown),
        ];
        for (header, bound) in cases {
            assert_eq!(bounds(&format!("for ({header}) {{}}")), [bound], "{header}");
        }
    }

    #[test]
    fn a_loop_that_may_not_end_is_never_counted() {
        let loops = [
            "for (var i = 0; i < 4; i++) { i = 0; }",
            "for (var i = 0; i < 4; i++) { let p = &i; *p = 0; }",
            "for (var i = 0; i < 4; i++) { reset(&i); }",
            "for (var i = 0; i < 4; i += 0) {}",
            "for (var i = 0; i < 4; i--) {}",
            "for (var i = 0; i < 4; i *= 2) {}",
            "for (var i = 4u; i >= 0u; i--) {}",
            "for (var i = 0; i != 5; i += 2) {}",
            "for (var i = 0; i < i32(x); i++) {}",
            "for (var t = x; t < 4.0; t += 1.0) {}",
            "for (var t = 1e9; t <= 1e9; t += 1.0) {}",
            "var i = 0; let stale = i; for (; stale < 4; i++) {}",
            "var i = 0; let stale = i; for (; i < 4; i = stale + 1) {}",
            "var j = 0; for (var i = 0; j < 4; i++) {}",
            "var i = 0; loop { if i < 4 { break; } continuing { i++; } }",
        ];
        for body in loops {
            assert_eq!(bounds(body), [Unknown], "{body}");
        }
    }

    #[test]
    fn short_loops_multiply_the_loop_around_them_also_through_a_call() {
        assert_eq!(bounds("for (var i = 0; i < 4; i++) { for (var j = 0; j < 8; j++) {} }"), [Short, Short]);
        assert_eq!(bounds("for (var i = 0; i < 5; i++) { for (var j = 0; j < 8; j++) {} }"), [Short, Counted]);
        assert_eq!(bounds("for (var i = 0; i < 5; i++) { eight(); }"), [Counted]);
        assert_eq!(bounds("for (var i = 0; i < 4; i++) { while x > 0.0 {} }"), [Unknown, Short]);
    }

    #[test]
    fn the_worst_case_adds_loops_in_a_row_and_multiplies_those_inside_each_other() {
        let iterations = |body| survey_with_worst_case(&fragment(HELPERS, body)).1.iterations;
        assert_eq!(iterations("eight(); if x > 0.0 { eight(); } else { eight(); }"), 27);
        assert_eq!(iterations("for (var i = 0; i < 99; i++) { eight(); }"), 1000);
        assert_eq!(iterations("for (var i = 0; i < 0; i++) { while x > 0.0 {} }"), u64::MAX);
    }

    #[test]
    fn only_integer_counters_stay_counted_when_lifted() {
        let body = "for (var i = 0; i < 99; i++) {} for (var t = 0.0; t < 9.0; t += 1.0) {} while x > 0.0 {}";
        assert_eq!(counted_when_lifted(&fragment("", body)), [true, false, false]);
    }

    #[test]
    fn a_barrier_is_found_through_a_call() {
        let module = parse(
            "fn meet() { workgroupBarrier(); }
            @compute @workgroup_size(4) fn main() {
                for (var i = 0; i < 99; i++) { meet(); }
                for (var i = 0; i < 99; i++) {}
            }",
        );
        assert!(survey(&module).iter().map(|info| info.has_barrier).eq([true, false]));
    }
}
