//! Makes every loop of a shader end, and the shader tell when one had to be cut short.
//!
//! An invocation counts its rounds against a budget that it reads from a buffer. One that runs out writes a
//! [`Verdict`] there and zeroes the budget, as the host can too, and then the rest of the frame skips its loops.

use naga::BinaryOperator as Op;
use naga::{AddressSpace, Expression, Module, Scalar, Statement, TypeInner};

use super::ir::{self, Global, Value, Writer};
use super::loops::{self, Loop};
use crate::gpu::Driver;

pub const REPORT_BINDING: naga::ResourceBinding = naga::ResourceBinding { group: 1, binding: 1 };
/// On a GPU an invocation looks at the budget once in this many rounds.
const POLL_EVERY: u32 = 256;
const CAUSE_SHIFT: u32 = 28;
const STAGE_SHIFT: u32 = 27;

/// The words that a guarded pipeline shares with the host.
#[derive(Clone, Copy)]
pub enum ReportWord {
    Budget,
    /// Not zero once the shader runs, which on a software driver is only after it has been compiled.
    Begun,
    /// Not zero once a loop was cut short.
    Verdict,
}

pub const REPORT_BYTES: usize = 12;

/// The greatest is the one to tell of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// The budget had been zeroed.
    Stopped = 1,
    /// Lavapipe silently ends an invocation's loops after 65,535 rounds in all.
    DriverCap,
    OutOfBudget,
}

#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    pub cause: Cause,
    /// Whether it came from a fragment stage.
    pub is_fragment: bool,
    /// The loop that took most of the rounds, in the order of [`loops::survey`].
    pub culprit: Option<usize>,
}

impl Verdict {
    pub fn decode(word: u32) -> Option<Self> {
        let causes = [Cause::Stopped, Cause::DriverCap, Cause::OutOfBudget];
        Some(Self {
            cause: causes.into_iter().find(|&cause| cause as u32 == word >> CAUSE_SHIFT)?,
            is_fragment: word >> STAGE_SHIFT & 1 == 1,
            culprit: (word as usize & ((1 << STAGE_SHIFT) - 1)).checked_sub(1),
        })
    }
}

/// A shader whose loops all end.
pub struct Guarded {
    pub module: Module,
    /// Whether it binds a report.
    pub reports: bool,
}

/// `tests_early` is whether depth and stencil may be tested before a fragment runs, whatever it then does.
pub fn guard(mut module: Module, driver: Driver, tests_early: impl FnOnce(&Module) -> bool) -> Guarded {
    let loops = loops::survey(&module);
    if !loops.iter().any(|it| it.needs_guard) {
        return Guarded { module, reports: false };
    }
    // Drivers would otherwise run a shader that writes to a buffer for hidden pixels too.
    if driver.tests_early && tests_early(&module) {
        module.entry_points[0].early_depth_test = Some(naga::EarlyDepthTest::Force);
    }
    let guard = Guard::declare(&mut module, driver, loops.iter().any(|it| it.needs_guard && it.has_barrier));
    let mut loops = (1..).zip(loops);
    for function in ir::functions_mut(&mut module) {
        ir::rewrite(&mut function.expressions, &mut function.body, &mut |writer, statement, span| match matches!(
            statement,
            Statement::Loop { .. }
        )
        .then(|| loops.next())
        .flatten()
        {
            Some((number, found)) if found.needs_guard => guard.fuel(writer, statement, number, found),
            _ => writer.block.push(statement, span),
        });
    }
    let first = |writer: &mut Writer| {
        if !guard.polls {
            guard.read_budget(writer, guard.agreed.is_some());
        }
    };
    ir::surround(&mut module, first, |writer| guard.report(writer));
    Guarded { module, reports: true }
}

/// The variables that a guarded shader gains.
struct Guard {
    /// Lavapipe runs both sides of a branch, so there the budget is read once, and not inside the loops.
    polls: bool,
    stage_bit: u32,
    word: naga::Handle<naga::Type>,
    report: Global,
    budget: Global,
    rounds: Global,
    /// The rounds of loops with barriers, which are the same across a workgroup.
    shared_rounds: Global,
    /// In workgroup memory: a reading of the budget for those loops.
    agreed: Option<Global>,
    cause: Global,
    culprit: Global,
    culprit_rounds: Global,
}

impl Guard {
    fn declare(module: &mut Module, driver: Driver, has_barriers: bool) -> Self {
        let (word, atomic) = (TypeInner::Scalar(Scalar::U32), TypeInner::Atomic(Scalar::U32));
        let types = [word.clone(), word.clone(), atomic].map(|inner| ir::add_type(module, inner));
        let members =
            (0..).zip(types).map(|(at, ty)| naga::StructMember { name: None, ty, binding: None, offset: 4 * at });
        let report = ir::add_global(
            module,
            TypeInner::Struct { members: members.collect(), span: REPORT_BYTES as u32 },
            AddressSpace::Storage { access: naga::StorageAccess::LOAD | naga::StorageAccess::STORE },
            Some(REPORT_BINDING),
        );
        module.global_variables[report].memory_decorations = driver.uncached;
        let mut add = |space| ir::add_global(module, word.clone(), space, None);
        let [budget, rounds, shared_rounds, cause, culprit, culprit_rounds] = [AddressSpace::Private; 6].map(&mut add);
        Self {
            agreed: has_barriers.then(|| add(AddressSpace::WorkGroup)),
            polls: !driver.software,
            stage_bit: u32::from(module.entry_points[0].stage == naga::ShaderStage::Fragment) << STAGE_SHIFT,
            word: types[0],
            report,
            budget,
            rounds,
            shared_rounds,
            cause,
            culprit,
            culprit_rounds,
        }
    }

    fn read_budget(&self, writer: &mut Writer, together: bool) {
        let pointer = writer.member(self.report, ReportWord::Budget as u32);
        let mut budget = writer.load(pointer);
        if let Some(agreed) = self.agreed.filter(|_| together) {
            writer.set(agreed, budget);
            let pointer = writer.emit(Expression::GlobalVariable(agreed));
            budget = writer.emit(Expression::WorkGroupUniformLoadResult { ty: self.word });
            writer.push(Statement::WorkGroupUniformLoad { pointer, result: budget });
        }
        writer.set(self.budget, budget);
    }

    /// Writes a loop that counts its rounds. Once the count is past the budget it stays put, so later loops end at once.
    fn fuel(&self, writer: &mut Writer, mut statement: Statement, number: u32, found: Loop) {
        let counter = if found.has_barrier { self.shared_rounds } else { self.rounds };
        let at_entry = writer.get(counter);
        let leave_if_spent = |writer: &mut Writer, rounds| {
            let budget = writer.get(self.budget);
            let is_spent = writer.binary(rounds, Op::GreaterEqual, budget);
            writer.when(is_spent, |writer| {
                if self.polls {
                    self.blame(writer, counter, at_entry, number);
                }
                writer.set_number(self.cause, Cause::OutOfBudget as u32);
                writer.push(Statement::Break);
            });
        };
        let head = writer.nested(|writer| {
            let rounds = writer.get(counter);
            if self.polls {
                let phase = writer.with_number(rounds, Op::And, POLL_EVERY - 1);
                let is_due = writer.with_number(phase, Op::Equal, 0);
                writer.when(is_due, |writer| {
                    self.read_budget(writer, found.has_barrier);
                    leave_if_spent(writer, rounds);
                });
            } else {
                leave_if_spent(writer, rounds);
            }
            let next = writer.with_number(rounds, Op::Add, 1);
            writer.set(counter, next);
        });
        if let Statement::Loop { body, .. } = &mut statement {
            body.splice(0..0, head);
        }
        writer.push(statement);
        if !self.polls {
            // The driver's cap ends a loop without passing through our `break`.
            self.blame(writer, counter, at_entry, number);
        }
    }

    /// A loop takes the blame from one inside it only if it has had far more rounds.
    fn blame(&self, writer: &mut Writer, counter: Global, at_entry: Value, number: u32) {
        let (rounds, most) = (writer.get(counter), writer.get(self.culprit_rounds));
        let own = writer.binary(rounds, Op::Subtract, at_entry);
        let half = writer.with_number(own, Op::ShiftRight, 1);
        let is_worst = writer.binary(half, Op::Greater, most);
        writer.when(is_worst, |writer| {
            writer.set(self.culprit_rounds, own);
            writer.set_number(self.culprit, number);
        });
    }

    fn report(&self, writer: &mut Writer) {
        let store = |writer: &mut Writer, word: ReportWord, number| {
            let (pointer, value) = (writer.member(self.report, word as u32), writer.number(number));
            writer.push(Statement::Store { pointer, value });
        };
        if !self.polls {
            self.detect_cap(writer);
            let pointer = writer.member(self.report, ReportWord::Begun as u32);
            let begun = writer.load(pointer);
            let is_first = writer.with_number(begun, Op::Equal, 0);
            writer.when(is_first, |writer| store(writer, ReportWord::Begun, 1));
        }
        let cause = writer.get(self.cause);
        let was_cut = writer.with_number(cause, Op::NotEqual, 0);
        writer.when(was_cut, |writer| {
            let (budget, culprit, accept) =
                (writer.get(self.budget), writer.get(self.culprit), writer.number(Cause::Stopped as u32));
            let condition = writer.with_number(budget, Op::Equal, 0);
            let cause = writer.emit(Expression::Select { condition, accept, reject: cause });
            let cause = writer.with_number(cause, Op::ShiftLeft, CAUSE_SHIFT);
            let place = writer.with_number(culprit, Op::InclusiveOr, self.stage_bit);
            let value = writer.binary(cause, Op::InclusiveOr, place);
            let pointer = writer.member(self.report, ReportWord::Verdict as u32);
            writer.push(Statement::Atomic { pointer, fun: naga::AtomicFunction::Max, value, result: None });
            store(writer, ReportWord::Budget, 0);
        });
    }

    /// Past the cap every loop gets one round, so a loop of three shows it. The driver must not foresee the three,
    /// and two would not do, since it may count a round ahead.
    fn detect_cap(&self, writer: &mut Writer) {
        let budget = writer.get(self.budget);
        let top = writer.with_number(budget, Op::ShiftRight, 31);
        let wanted = writer.with_number(top, Op::Add, 3);
        writer.set_number(self.rounds, 0);
        let body = writer.nested(|writer| {
            let rounds = writer.get(self.rounds);
            let rounds = writer.with_number(rounds, Op::Add, 1);
            writer.set(self.rounds, rounds);
            let is_done = writer.binary(rounds, Op::GreaterEqual, wanted);
            writer.when(is_done, |writer| writer.push(Statement::Break));
        });
        writer.push(Statement::Loop { body, continuing: naga::Block::new(), break_if: None });
        let (rounds, cause) = (writer.get(self.rounds), writer.get(self.cause));
        let (is_capped, is_news) = (writer.with_number(rounds, Op::Less, 3), writer.with_number(cause, Op::Equal, 0));
        let is_capped = writer.binary(is_capped, Op::LogicalAnd, is_news);
        writer.when(is_capped, |writer| writer.set_number(self.cause, Cause::DriverCap as u32));
    }
}
