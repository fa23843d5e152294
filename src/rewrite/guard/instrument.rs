//! This module writes the loop guard's code into a shader.

use naga::BinaryOperator as Op;
use naga::{AddressSpace, Block, Expression, Module, Scalar, ScalarKind, Statement, TypeInner};

use super::loops::{self, LoopBound, LoopInfo, Work};
use super::report::{CAUSE_SHIFT, Cause, FRAGMENT_BIT, MAX_LOOP_BUDGET, REPORT_BINDING, REPORT_BYTES, ReportWord};
use crate::ir::{self, Global, Value, Writer};

/// A loop that polls reads the budget once in this many iterations.
const POLL_INTERVAL: u32 = 256;
/// A pixel that can do no more than this needs no guard, since its frame can be stopped between two slices.
const MAX_UNGUARDED_OPERATIONS: u64 = 1_000_000;

/// Where a shader gets its budget from.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum BudgetSource {
    /// It reads the report once, at its start.
    #[default]
    ReadOnce,
    /// It reads the report again as loops run, so that the host can stop them.
    Polled,
    /// It reads nothing, and takes [`GuardOptions::least_budget`]. Each invocation then runs out on its own.
    Constant,
}

/// How the guard is to be written for one driver.
#[derive(Clone, Copy, Default)]
pub struct GuardOptions {
    /// The budget is at least this, and the driver ends no loop sooner.
    pub least_budget: u32,
    pub budget_source: BudgetSource,
    /// Helper invocations take the budget from their neighbours. This applies only where it is read once.
    pub shares_budget_with_helpers: bool,
    /// The shader tests whether the driver has ended its loops.
    pub detects_driver_cap: bool,
    /// The shader sets [`ReportWord::Begun`].
    pub reports_beginning: bool,
    /// The report's variable gets these decorations.
    pub memory_decorations: naga::MemoryDecorations,
}

impl GuardOptions {
    fn polls(&self) -> bool {
        self.budget_source == BudgetSource::Polled
    }
}

/// What guarding did to a shader.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Guarded {
    /// The shader has a loop that is not short, whether that is guarded or not.
    pub has_long_loop: bool,
    /// The shader binds a report.
    pub reports: bool,
    /// The shader has a loop that nothing but the budget is known to end.
    pub has_unbounded_loop: bool,
}

/// Changes a module so that its loops end, whatever its buffers hold.
/// `counted` is from [`loops::counted_when_lifted`], or is empty. It only chooses a cheaper guard.
pub fn guard(module: &mut Module, counted: &[bool], options: GuardOptions) -> Guarded {
    let (mut loops, worst_case) = loops::survey_with_worst_case(module);
    for (info, &is_counted) in loops.iter_mut().zip(counted) {
        if is_counted && info.bound == LoopBound::Unknown {
            info.bound = LoopBound::CountedByNumbers;
        }
    }
    let needs_guard = |info: &LoopInfo| info.bound != LoopBound::Short;
    let has_long_loop = loops.iter().any(needs_guard);
    let reports = has_long_loop && !always_ends_soon(module, worst_case, options);
    let has_unbounded_loop = reports && loops.iter().any(|info| info.bound == LoopBound::Unknown);
    let guarded = Guarded { has_long_loop, reports, has_unbounded_loop };
    if !guarded.reports {
        return guarded;
    }
    let has_barriers = loops.iter().any(|info| needs_guard(info) && info.has_barrier);
    let guard = Guard::declare(module, options, has_barriers);
    let prepare = |(number, info): (u32, LoopInfo)| {
        let polls = options.polls() && info.bound == LoopBound::Unknown;
        let is_paused = polls.then(|| ir::add_private(module, TypeInner::Scalar(Scalar::BOOL)));
        needs_guard(&info).then_some(GuardedLoop { number, info, is_paused })
    };
    let loops: Vec<Option<GuardedLoop>> = (1..).zip(loops).map(prepare).collect();
    let mut loops = loops.into_iter();
    for function in ir::functions_mut(module) {
        ir::rewrite(&mut function.expressions, &mut function.body, &mut |writer, statement, span| {
            if matches!(statement, Statement::Loop { .. })
                && let Some(guarded_loop) = loops.next().flatten()
            {
                guard.write_loop(writer, statement, guarded_loop);
            } else {
                writer.block.push(statement, span);
            }
        });
    }
    ir::surround(module, |writer| guard.write_start(writer), |writer| guard.write_report(writer));
    guarded
}

/// Returns whether no invocation can run out of budget or hold up its slice for long. Most shaders are such, and a
/// guard would slow their compile by a fifth.
fn always_ends_soon(module: &Module, worst_case: Work, options: GuardOptions) -> bool {
    module.entry_points[0].stage == naga::ShaderStage::Fragment
        && worst_case.iterations <= options.least_budget.into()
        && worst_case.operations <= MAX_UNGUARDED_OPERATIONS
}

struct GuardedLoop {
    /// A verdict names the loop by this number, which counts from 1.
    number: u32,
    info: LoopInfo,
    /// A loop that polls has this flag, which is set when it has left off only to read the budget.
    is_paused: Option<Global>,
}

/// The iterations so far, and how many there may be. A count that has passed its budget stays so, and later loops
/// then end at once.
#[derive(Clone, Copy)]
struct Counter {
    iterations: Global,
    budget: Global,
    /// Loops with barriers pass the budget through this workgroup variable, so that all invocations get the same one.
    agreed_budget: Option<Global>,
}

/// The variables that a guarded shader gains.
struct Guard {
    options: GuardOptions,
    is_fragment: bool,
    word_type: naga::Handle<naga::Type>,
    report: Global,
    own_counter: Counter,
    /// Loops with barriers count apart from the others, since a workgroup must leave them together.
    workgroup_counter: Option<Counter>,
    culprit: Global,
    culprit_iterations: Global,
}

impl Guard {
    fn declare(module: &mut Module, options: GuardOptions, has_barriers: bool) -> Self {
        const WORD: TypeInner = TypeInner::Scalar(Scalar::U32);
        let word_type = ir::add_type(module, WORD);
        let atomic_type = ir::add_type(module, TypeInner::Atomic(Scalar::U32));
        let member =
            |word: ReportWord, ty| naga::StructMember { name: None, ty, binding: None, offset: 4 * word as u32 };
        let members = vec![
            member(ReportWord::Budget, word_type),
            member(ReportWord::Begun, word_type),
            member(ReportWord::Verdict, atomic_type),
        ];
        let report = ir::add_global(
            module,
            TypeInner::Struct { members, span: REPORT_BYTES as u32 },
            AddressSpace::Storage { access: naga::StorageAccess::LOAD | naga::StorageAccess::STORE },
            Some(REPORT_BINDING),
        );
        module.global_variables[report].memory_decorations = options.memory_decorations;
        let is_fragment = module.entry_points[0].stage == naga::ShaderStage::Fragment;
        let agreed_budget = has_barriers.then(|| ir::add_global(module, WORD, AddressSpace::WorkGroup, None));
        let mut private = || ir::add_private(module, WORD);
        Self {
            options,
            is_fragment,
            word_type,
            report,
            own_counter: Counter { iterations: private(), budget: private(), agreed_budget: None },
            workgroup_counter: has_barriers.then(|| Counter {
                iterations: private(),
                budget: private(),
                agreed_budget,
            }),
            culprit: private(),
            culprit_iterations: private(),
        }
    }

    fn counters(&self) -> impl Iterator<Item = Counter> {
        [self.own_counter].into_iter().chain(self.workgroup_counter)
    }

    fn write_start(&self, writer: &mut Writer) {
        for counter in self.counters() {
            match self.options.budget_source {
                BudgetSource::ReadOnce => self.read_budget(writer, counter),
                BudgetSource::Constant => {
                    writer.set_number(counter.budget, self.options.least_budget.min(MAX_LOOP_BUDGET))
                }
                BudgetSource::Polled => {}
            }
        }
    }

    fn read_budget(&self, writer: &mut Writer, counter: Counter) {
        let pointer = writer.member(self.report, ReportWord::Budget as u32);
        let mut budget = writer.load(pointer);
        if self.options.shares_budget_with_helpers && !self.options.polls() && self.is_fragment {
            budget = share_with_helpers(writer, budget);
        }
        if let Some(agreed) = counter.agreed_budget {
            writer.set(agreed, budget);
            let pointer = writer.emit(Expression::GlobalVariable(agreed));
            budget = writer.emit(Expression::WorkGroupUniformLoadResult { ty: self.word_type });
            writer.push(Statement::WorkGroupUniformLoad { pointer, result: budget });
        }
        // wgpu's own bound on loops is switched off on the strength of this one, so it cannot be left to the host.
        let largest = writer.number(MAX_LOOP_BUDGET);
        let budget = writer.min(budget, largest);
        writer.set(counter.budget, budget);
    }

    /// Writes a loop that counts its iterations, and does not go on when they are past the budget.
    fn write_loop(&self, writer: &mut Writer, mut statement: Statement, guarded: GuardedLoop) {
        let counter = self.workgroup_counter.filter(|_| guarded.info.has_barrier).unwrap_or(self.own_counter);
        let at_entry = writer.get(counter.iterations);
        if let Some(is_paused) = guarded.is_paused {
            writer.repeat(|writer| self.run_one_interval(writer, statement, counter, is_paused));
        } else {
            if self.options.polls() {
                self.read_budget(writer, counter);
            }
            let budget = writer.get(counter.budget);
            if guarded.info.bound == LoopBound::Counted
                && let Statement::Loop { body, .. } = &mut statement
            {
                body.splice(0..0, writer.nested(|writer| _ = writer.increment(counter.iterations)));
                let iterations = writer.increment(counter.iterations);
                let may_run = writer.binary(iterations, Op::LessEqual, budget);
                writer.when(may_run, |writer| writer.push(statement));
            } else {
                run_until(writer, statement, counter.iterations, budget, None);
            }
        }
        self.update_culprit(writer, counter, at_entry, guarded.number);
    }

    /// Reads the budget, runs up to [`POLL_INTERVAL`] iterations of a loop, and breaks unless there are more to run.
    /// A read inside the loop itself would keep the driver from moving work out of it.
    fn run_one_interval(&self, writer: &mut Writer, statement: Statement, counter: Counter, is_paused: Global) {
        self.read_budget(writer, counter);
        let iterations = writer.get(counter.iterations);
        let budget = writer.get(counter.budget);
        let next_poll = writer.with_number(iterations, Op::Add, POLL_INTERVAL);
        let end = writer.min(next_poll, budget);
        run_until(writer, statement, counter.iterations, end, Some(is_paused));

        let iterations = writer.get(counter.iterations);
        let budget = writer.get(counter.budget);
        let is_paused = writer.get(is_paused);
        let is_within_budget = writer.binary(iterations, Op::LessEqual, budget);
        let goes_on = writer.binary(is_paused, Op::LogicalAnd, is_within_budget);
        let reject = writer.nested(|writer| writer.push(Statement::Break));
        writer.push(Statement::If { condition: goes_on, accept: Block::new(), reject });
    }

    /// Makes the loop that has just ended the culprit, if it had over twice the iterations of the culprit so far.
    /// An outer loop's count includes those inside it, so it would otherwise always take the blame.
    fn update_culprit(&self, writer: &mut Writer, counter: Counter, at_entry: Value, number: u32) {
        let at_exit = writer.get(counter.iterations);
        let most = writer.get(self.culprit_iterations);
        let own = writer.binary(at_exit, Op::Subtract, at_entry);
        let half = writer.with_number(own, Op::ShiftRight, 1);
        let is_worst = writer.binary(half, Op::Greater, most);
        let most = writer.select(is_worst, own, most);
        writer.set(self.culprit_iterations, most);
        let number = writer.number(number);
        let culprit = writer.get(self.culprit);
        let culprit = writer.select(is_worst, number, culprit);
        writer.set(self.culprit, culprit);
    }

    fn write_report(&self, writer: &mut Writer) {
        let cause = self.find_cause(writer);
        if self.options.reports_beginning {
            let pointer = writer.member(self.report, ReportWord::Begun as u32);
            let begun = writer.load(pointer);
            let is_first = writer.with_number(begun, Op::Equal, 0);
            writer.when(is_first, |writer| self.store_word(writer, ReportWord::Begun, 1));
        }
        let was_cut = writer.with_number(cause, Op::NotEqual, 0);
        writer.when(was_cut, |writer| {
            let cause = writer.with_number(cause, Op::ShiftLeft, CAUSE_SHIFT);
            let culprit = writer.get(self.culprit);
            let place = writer.with_number(culprit, Op::InclusiveOr, if self.is_fragment { FRAGMENT_BIT } else { 0 });
            let value = writer.binary(cause, Op::InclusiveOr, place);
            let pointer = writer.member(self.report, ReportWord::Verdict as u32);
            writer.push(Statement::Atomic { pointer, fun: naga::AtomicFunction::Max, value, result: None });
            self.store_word(writer, ReportWord::Budget, 0);
        });
    }

    fn store_word(&self, writer: &mut Writer, word: ReportWord, number: u32) {
        let pointer = writer.member(self.report, word as u32);
        let value = writer.number(number);
        writer.store(pointer, value);
    }

    /// Returns the number of the [`Cause`] for which a loop was cut short, or 0 if none was.
    fn find_cause(&self, writer: &mut Writer) -> Value {
        let mut findings = Vec::new();
        if self.options.detects_driver_cap {
            findings.push((self.is_past_driver_cap(writer), Cause::DriverCap));
        }
        for counter in self.counters() {
            let iterations = writer.get(counter.iterations);
            let budget = writer.get(counter.budget);
            let is_spent = writer.binary(iterations, Op::Greater, budget);
            let is_zero = writer.with_number(budget, Op::Equal, 0);
            findings.push((is_spent, Cause::OutOfBudget));
            findings.push((writer.binary(is_spent, Op::LogicalAnd, is_zero), Cause::Stopped));
        }
        // The last finding that holds wins.
        let mut cause = writer.number(0);
        for (holds, found) in findings {
            let found = writer.number(found as u32);
            cause = writer.select(holds, found, cause);
        }
        cause
    }

    /// Past its cap the driver gives every loop one iteration, so a loop of three shows it. The driver must not
    /// foresee the three, and two would not do, since it may count an iteration ahead.
    fn is_past_driver_cap(&self, writer: &mut Writer) -> Value {
        // This variable has done its job by the time that the report is written.
        let count = self.culprit_iterations;
        let budget = writer.get(self.own_counter.budget);
        let top_bit = writer.with_number(budget, Op::ShiftRight, 31);
        let wanted = writer.with_number(top_bit, Op::Add, 3);
        writer.set_number(count, 0);
        writer.repeat(|writer| {
            let iterations = writer.increment(count);
            let is_done = writer.binary(iterations, Op::GreaterEqual, wanted);
            writer.break_when(is_done);
        });
        let iterations = writer.get(count);
        writer.with_number(iterations, Op::Less, 3)
    }
}

/// Gives a budget to the helper invocations that read zero for it, since they must run their loops too. The
/// derivative across their quad is their neighbours' budget.
fn share_with_helpers(writer: &mut Writer, budget: Value) -> Value {
    let expr = writer.convert(budget, ScalarKind::Float);
    let difference = writer.emit(Expression::Derivative {
        axis: naga::DerivativeAxis::Width,
        ctrl: naga::DerivativeControl::Fine,
        expr,
    });
    let of_neighbours = writer.convert(difference, ScalarKind::Uint);
    let has_none = writer.with_number(budget, Op::Equal, 0);
    writer.select(has_none, of_neighbours, budget)
}

/// Writes a loop that also ends, at the top of an iteration, once `iterations` is past `end`.
/// The flag `was_cut` is set to whether it ended so.
fn run_until(writer: &mut Writer, mut statement: Statement, iterations: Global, end: Value, was_cut: Option<Global>) {
    if let Statement::Loop { body, .. } = &mut statement {
        *body = writer.nested(|writer| {
            let iterations = writer.increment(iterations);
            let is_past = writer.binary(iterations, Op::Greater, end);
            if let Some(flag) = was_cut {
                writer.set(flag, is_past);
            }
            write_body_with_exit(writer, std::mem::take(body), is_past);
        });
    }
    writer.push(statement);
}

/// Writes a loop's `body` with one more reason to leave. That is joined to the loop's own test where it has one, and
/// then adds no branch to compile.
fn write_body_with_exit(writer: &mut Writer, body: Block, reason: Value) {
    let mut statements = body.span_into_iter().peekable();
    while let Some((statement, _)) = statements.next_if(|(statement, _)| matches!(statement, Statement::Emit(_))) {
        writer.push(statement);
    }
    let mut leaves = reason;
    if let Some(test) = statements.peek().and_then(|(statement, _)| loops::exit_test(statement)) {
        let own_reason = if test.leaves_when { test.condition } else { writer.not(test.condition) };
        leaves = writer.binary(own_reason, Op::LogicalOr, reason);
        statements.next();
    }
    writer.break_when(leaves);
    for (statement, span) in statements {
        writer.block.push(statement, span);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rewrite::testing::{fragment, validate};

    #[test]
    fn only_a_loop_that_needs_it_gets_a_report() {
        let cases = [
            ("for (var i = 0; i < 4; i++) { x += 1.0; }", false, false),
            ("for (var i = 0; i < 400; i++) { x += 1.0; }", true, false),
            ("while x > 0.0 { if x > 9.0 { discard; } }", true, true),
        ];
        for (body, reports, has_unbounded_loop) in cases {
            for budget_source in [BudgetSource::ReadOnce, BudgetSource::Polled, BudgetSource::Constant] {
                let mut module = fragment("", body);
                let guarded = guard(&mut module, &[], GuardOptions { budget_source, ..GuardOptions::default() });
                assert_eq!(guarded, Guarded { has_long_loop: reports, reports, has_unbounded_loop }, "{body}");
                assert_eq!(ir::writes_resources(&module), reports, "{body}");
                validate(&module);
            }
        }
    }

    #[test]
    fn loops_are_left_alone_only_within_both_the_budget_and_the_bound_on_operations() {
        for (statements, least_budget, reports) in [(1, 10_100, false), (1, 10_099, true), (100, 10_100, true)] {
            let inner = "x += 1.0;".repeat(statements);
            let body = format!("for (var i = 0; i < 99; i++) {{ for (var j = 0; j < 99; j++) {{ {inner} }} }}");
            let mut module = fragment("", &body);
            let guarded = guard(&mut module, &[], GuardOptions { least_budget, ..GuardOptions::default() });
            assert_eq!(guarded, Guarded { has_long_loop: true, reports, has_unbounded_loop: false });
            assert_eq!(ir::writes_resources(&module), reports);
        }
    }

    /// Any numbers can be bound to a lifted shader, so a step of 0 must not get past the guard.
    #[test]
    fn a_loop_that_is_only_said_to_be_counted_is_cut_like_any_other() {
        let guarded_with = |counted: &[bool]| {
            let mut module = fragment("", "for (var i = 0; i < 99; i += i32(x)) {}");
            guard(&mut module, counted, GuardOptions::default());
            postcard::to_stdvec(&module).unwrap()
        };
        assert!(guarded_with(&[true]) == guarded_with(&[]));
    }
}
