//! Makes every loop of a shader end, and the shader tell when one had to be cut short.
//!
//! An invocation counts its rounds against a budget that it reads from a buffer. One that runs out writes a
//! [`Verdict`] there and zeroes the budget, as the host can too, and then the rest of the frame skips its loops.

use naga::BinaryOperator as Op;
use naga::{AddressSpace, Block, Expression, Module, Scalar, Statement, TypeInner};

use super::loops::{self, Length, Loop};
use crate::gpu::{Driver, Quirks};
use crate::ir::{self, Global, Value, Writer};

pub const REPORT_BINDING: naga::ResourceBinding = naga::ResourceBinding { group: 1, binding: 1 };
/// On a GPU a loop looks at the budget once in this many rounds.
const STRETCH: u32 = 256;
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
    /// The loop that took most of the rounds, in the order of `loops::survey`.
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
    /// Whether any loop checks the budget in each round.
    pub checks_rounds: bool,
}

/// `tests_early` is whether depth and stencil may be tested before a fragment runs, whatever it then does.
/// `counted` is from [`loops::counted_when_lifted`], or empty.
pub fn guard(
    mut module: Module,
    counted: &[bool],
    driver: Driver,
    tests_early: impl FnOnce(&Module) -> bool,
) -> Guarded {
    let mut loops = loops::survey(&module);
    loops
        .iter_mut()
        .zip(counted)
        .filter(|(it, is_counted)| **is_counted && it.length == Length::Unknown)
        .for_each(|(it, _)| it.length = Length::Counted);
    if !loops.iter().any(|it| it.length != Length::Short) {
        return Guarded { module, reports: false, checks_rounds: false };
    }
    // Drivers would otherwise run a shader that writes to a buffer for hidden pixels too.
    if driver.tests_early && tests_early(&module) {
        module.entry_points[0].early_depth_test = Some(naga::EarlyDepthTest::Force);
    }
    let guard =
        Guard::declare(&mut module, driver, loops.iter().any(|it| it.length != Length::Short && it.has_barrier));
    let checks_rounds = loops.iter().any(|it| it.length == Length::Unknown);
    let mut is_paused = || ir::add_global(&mut module, TypeInner::Scalar(Scalar::BOOL), AddressSpace::Private, None);
    let flags: Vec<_> =
        loops.iter().map(|it| (guard.polls && it.length == Length::Unknown).then(&mut is_paused)).collect();
    let mut loops = (1..).zip(loops).zip(flags);
    for function in ir::functions_mut(&mut module) {
        ir::rewrite(&mut function.expressions, &mut function.body, &mut |writer, statement, span| {
            let next = if matches!(statement, Statement::Loop { .. }) { loops.next() } else { None };
            match next.filter(|((_, found), _)| found.length != Length::Short) {
                Some(((number, found), is_paused)) => guard.count(writer, statement, number, found, is_paused),
                None => writer.block.push(statement, span),
            }
        });
    }
    let first = |writer: &mut Writer| {
        if !guard.polls {
            guard.fuels().for_each(|fuel| guard.read_budget(writer, fuel));
        }
    };
    ir::surround(&mut module, first, |writer| guard.report(writer));
    Guarded { module, reports: true, checks_rounds }
}

/// On lavapipe, the invocations that only help with derivatives at a triangle's edge read zeros from a storage buffer.
/// They must run their loops too, so they take their neighbours' budget.
fn share_with_helpers(writer: &mut Writer, budget: Value) -> Value {
    let convert = |writer: &mut Writer, expr, kind| writer.emit(Expression::As { expr, kind, convert: Some(4) });
    let expr = convert(writer, budget, naga::ScalarKind::Float);
    let (axis, ctrl) = (naga::DerivativeAxis::Width, naga::DerivativeControl::Fine);
    let beside = writer.emit(Expression::Derivative { axis, ctrl, expr });
    let (accept, condition) =
        (convert(writer, beside, naga::ScalarKind::Uint), writer.with_number(budget, Op::Equal, 0));
    writer.emit(Expression::Select { condition, accept, reject: budget })
}

/// Loop rounds so far, and how many there may be. Once past that they stay so, and later loops end at once.
#[derive(Clone, Copy)]
struct Fuel {
    rounds: Global,
    budget: Global,
    /// For loops with barriers: workgroup memory through which all invocations get the same budget.
    agreed: Option<Global>,
}

/// The variables that a guarded shader gains.
struct Guard {
    /// Lavapipe runs both sides of a branch, so there the budget is read once, and not inside the loops.
    polls: bool,
    quirks: Quirks,
    stage_bit: u32,
    word: naga::Handle<naga::Type>,
    report: Global,
    own: Fuel,
    shared: Option<Fuel>,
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
        let agreed = has_barriers.then(|| ir::add_global(module, word.clone(), AddressSpace::WorkGroup, None));
        let mut private = || ir::add_global(module, word.clone(), AddressSpace::Private, None);
        Self {
            own: Fuel { rounds: private(), budget: private(), agreed: None },
            shared: agreed.map(|_| Fuel { rounds: private(), budget: private(), agreed }),
            culprit: private(),
            culprit_rounds: private(),
            polls: !driver.quirks.runs_untaken_branches,
            quirks: driver.quirks,
            stage_bit: u32::from(module.entry_points[0].stage == naga::ShaderStage::Fragment) << STAGE_SHIFT,
            word: types[0],
            report,
        }
    }

    fn fuels(&self) -> impl Iterator<Item = Fuel> {
        [self.own].into_iter().chain(self.shared)
    }

    fn read_budget(&self, writer: &mut Writer, fuel: Fuel) {
        let pointer = writer.member(self.report, ReportWord::Budget as u32);
        let mut budget = writer.load(pointer);
        if self.quirks.helpers_read_zeros && !self.polls && self.stage_bit != 0 {
            budget = share_with_helpers(writer, budget);
        }
        if let Some(agreed) = fuel.agreed {
            writer.set(agreed, budget);
            let pointer = writer.emit(Expression::GlobalVariable(agreed));
            budget = writer.emit(Expression::WorkGroupUniformLoadResult { ty: self.word });
            writer.push(Statement::WorkGroupUniformLoad { pointer, result: budget });
        }
        writer.set(fuel.budget, budget);
    }

    /// Writes a loop that counts its rounds, and does not go on when they are past the budget.
    /// With `is_paused` it runs in stretches, and the budget is read between them.
    fn count(
        &self,
        writer: &mut Writer,
        mut statement: Statement,
        number: u32,
        found: Loop,
        is_paused: Option<Global>,
    ) {
        let fuel = self.shared.filter(|_| found.has_barrier).unwrap_or(self.own);
        let at_entry = writer.get(fuel.rounds);
        let Statement::Loop { body, .. } = &mut statement else { return writer.push(statement) };
        if found.length == Length::Counted {
            body.splice(0..0, writer.nested(|writer| _ = writer.increment(fuel.rounds)));
            if self.polls {
                self.read_budget(writer, fuel);
            }
            let (rounds, budget) = (writer.increment(fuel.rounds), writer.get(fuel.budget));
            let may_run = writer.binary(rounds, Op::LessEqual, budget);
            writer.when(may_run, |writer| writer.push(statement));
        } else if let Some(is_paused) = is_paused {
            let body = writer.nested(|writer| self.stretch(writer, statement, fuel, is_paused));
            writer.push(Statement::Loop { body, continuing: Block::new(), break_if: None });
        } else {
            let budget = writer.get(fuel.budget);
            run_until(writer, statement, fuel.rounds, budget, None);
        }
        self.blame(writer, fuel.rounds, at_entry, number);
    }

    /// Some rounds of a loop. A read of the budget inside it would keep the driver from moving work out of it.
    fn stretch(&self, writer: &mut Writer, statement: Statement, fuel: Fuel, is_paused: Global) {
        self.read_budget(writer, fuel);
        let (rounds, budget) = (writer.get(fuel.rounds), writer.get(fuel.budget));
        let arg = writer.with_number(rounds, Op::Add, STRETCH);
        let end = writer.emit(Expression::Math {
            fun: naga::MathFunction::Min,
            arg,
            arg1: Some(budget),
            arg2: None,
            arg3: None,
        });
        run_until(writer, statement, fuel.rounds, end, Some(is_paused));
        let (rounds, budget, is_paused) = (writer.get(fuel.rounds), writer.get(fuel.budget), writer.get(is_paused));
        let has_fuel = writer.binary(rounds, Op::LessEqual, budget);
        let condition = writer.binary(is_paused, Op::LogicalAnd, has_fuel);
        let reject = writer.nested(|writer| writer.push(Statement::Break));
        writer.push(Statement::If { condition, accept: Block::new(), reject });
    }

    /// A loop takes the blame from one inside it only if it has had far more rounds.
    fn blame(&self, writer: &mut Writer, counter: Global, at_entry: Value, number: u32) {
        let (rounds, most) = (writer.get(counter), writer.get(self.culprit_rounds));
        let own = writer.binary(rounds, Op::Subtract, at_entry);
        let half = writer.with_number(own, Op::ShiftRight, 1);
        let is_worst = writer.binary(half, Op::Greater, most);
        let (number, culprit) = (writer.number(number), writer.get(self.culprit));
        for (global, accept, reject) in [(self.culprit_rounds, own, most), (self.culprit, number, culprit)] {
            let value = writer.emit(Expression::Select { condition: is_worst, accept, reject });
            writer.set(global, value);
        }
    }

    fn report(&self, writer: &mut Writer) {
        let store = |writer: &mut Writer, word: ReportWord, number| {
            let (pointer, value) = (writer.member(self.report, word as u32), writer.number(number));
            writer.push(Statement::Store { pointer, value });
        };
        let mut cause = writer.number(0);
        let mut unless = |writer: &mut Writer, condition, found: Cause| {
            let accept = writer.number(found as u32);
            cause = writer.emit(Expression::Select { condition, accept, reject: cause });
        };
        let fuels: Vec<_> = self.fuels().map(|fuel| (writer.get(fuel.rounds), writer.get(fuel.budget))).collect();
        if self.quirks.max_loop_iterations.is_some() {
            let is_capped = self.is_capped(writer);
            unless(writer, is_capped, Cause::DriverCap);
        }
        if self.quirks.compiles_at_first_draw {
            let pointer = writer.member(self.report, ReportWord::Begun as u32);
            let begun = writer.load(pointer);
            let is_first = writer.with_number(begun, Op::Equal, 0);
            writer.when(is_first, |writer| store(writer, ReportWord::Begun, 1));
        }
        for (rounds, budget) in fuels {
            let (is_spent, is_zero) =
                (writer.binary(rounds, Op::Greater, budget), writer.with_number(budget, Op::Equal, 0));
            let was_stopped = writer.binary(is_spent, Op::LogicalAnd, is_zero);
            unless(writer, is_spent, Cause::OutOfBudget);
            unless(writer, was_stopped, Cause::Stopped);
        }
        let was_cut = writer.with_number(cause, Op::NotEqual, 0);
        writer.when(was_cut, |writer| {
            let (cause, culprit) = (writer.with_number(cause, Op::ShiftLeft, CAUSE_SHIFT), writer.get(self.culprit));
            let place = writer.with_number(culprit, Op::InclusiveOr, self.stage_bit);
            let value = writer.binary(cause, Op::InclusiveOr, place);
            let pointer = writer.member(self.report, ReportWord::Verdict as u32);
            writer.push(Statement::Atomic { pointer, fun: naga::AtomicFunction::Max, value, result: None });

            store(writer, ReportWord::Budget, 0);
        });
    }

    /// Past the cap every loop gets one round, so a loop of three shows it. The driver must not foresee the three,
    /// and two would not do, since it may count a round ahead.
    fn is_capped(&self, writer: &mut Writer) -> Value {
        let (counter, budget) = (self.culprit_rounds, writer.get(self.own.budget));
        let top = writer.with_number(budget, Op::ShiftRight, 31);
        let wanted = writer.with_number(top, Op::Add, 3);
        writer.set_number(counter, 0);
        let body = writer.nested(|writer| {
            let rounds = writer.increment(counter);
            let is_done = writer.binary(rounds, Op::GreaterEqual, wanted);
            writer.when(is_done, |writer| writer.push(Statement::Break));
        });
        writer.push(Statement::Loop { body, continuing: Block::new(), break_if: None });
        let rounds = writer.get(counter);
        writer.with_number(rounds, Op::Less, 3)
    }
}

/// Writes a loop that also ends, at the top of a round, once `rounds` is past `end`. `was_cut` tells whether it did.
fn run_until(writer: &mut Writer, mut statement: Statement, rounds: Global, end: Value, was_cut: Option<Global>) {
    if let Statement::Loop { body, .. } = &mut statement {
        *body = writer.nested(|writer| {
            let rounds = writer.increment(rounds);
            let is_past = writer.binary(rounds, Op::Greater, end);
            was_cut.into_iter().for_each(|flag| writer.set(flag, is_past));
            break_if(writer, is_past, std::mem::take(body));
        });
    }
    writer.push(statement);
}

/// Writes a loop's `body` with one more reason to leave. Joined to the loop's own test, it adds no branch to compile.
fn break_if(writer: &mut Writer, reason: Value, body: Block) {
    let mut statements = body.span_into_iter().peekable();
    while let Some((statement, _)) = statements.next_if(|(statement, _)| matches!(statement, Statement::Emit(_))) {
        writer.push(statement);
    }
    let mut leaves = reason;
    if let Some((condition, leaves_if)) = statements.peek().and_then(|(statement, _)| loops::exit_test(statement)) {
        let not = Expression::Unary { op: naga::UnaryOperator::LogicalNot, expr: condition };
        let own = if leaves_if { condition } else { writer.emit(not) };
        leaves = writer.binary(own, Op::LogicalOr, reason);
        statements.next();
    }
    writer.when(leaves, |writer| writer.push(Statement::Break));
    statements.for_each(|(statement, span)| writer.block.push(statement, span));
}
