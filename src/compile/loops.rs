//! How much guarding each loop of a shader needs. One that plainly ends needs little, so it compiles and runs as ever.

use std::collections::HashMap;

use naga::{BinaryOperator, Block, Expression, Function, Handle, Literal, LocalVariable, Module, Span, Statement};

use crate::ir::{self, Value, operands};

/// The most rounds of each kind, with those of the short loops inside. A 3 x 3 x 3 search is short.
const SHORT: u32 = 32;
const COUNTED: u32 = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    /// Left as it is.
    Short,
    /// Skipped once the budget is spent, but never cut.
    Counted,
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub struct Loop {
    /// In the effect's joined text.
    pub span: Span,
    pub length: Length,
    /// Whether it holds a barrier, so that a workgroup must leave it together.
    pub has_barrier: bool,
    /// Whether it ends by counting an integer, which no edit of a float can change.
    counts_integers: bool,
}

/// What running a block or a function involves.
#[derive(Clone, Copy, Default)]
struct Contents {
    /// Of its longest nest of short loops.
    rounds: u32,
    has_barrier: bool,
}

/// In the order of [`ir::functions`] and [`ir::visit`].
pub fn survey(module: &Module) -> Vec<Loop> {
    let (mut loops, mut called) = (Vec::new(), Vec::new());
    for function in ir::functions(module) {
        let mut writes = HashMap::new();
        ir::visit(&function.body, &mut |statement, _| {
            let pointers = match statement {
                Statement::Store { pointer, .. } => std::slice::from_ref(pointer),
                Statement::Call { arguments, .. } => arguments,
                _ => &[],
            };
            pointers.iter().filter_map(|&it| local(function, it)).for_each(|it| *writes.entry(it).or_default() += 1);
        });
        let contents = Surveyor { function, called: &called, writes, loops: &mut loops }.block(&function.body);
        called.push(contents);
    }
    loops
}

/// For each loop of an exact module, whether it is sure to be [`Length::Counted`] or less in the lifted one too, for
/// as long as that is given these integers.
pub fn counted_when_lifted(exact: &Module) -> Vec<bool> {
    survey(exact).iter().map(|it| it.length != Length::Unknown && it.counts_integers).collect()
}

/// For an `if` that does nothing but leave its loop: its condition, and the value of that at which it leaves.
pub fn exit_test(statement: &Statement) -> Option<(Value, bool)> {
    let Statement::If { condition, accept, reject } = statement else { return None };
    match (&accept[..], &reject[..]) {
        ([], [Statement::Break]) => Some((*condition, false)),
        ([Statement::Break], []) => Some((*condition, true)),
        _ => None,
    }
}

fn local(function: &Function, pointer: Value) -> Option<Handle<LocalVariable>> {
    if let Expression::LocalVariable(local) = function.expressions[pointer] { Some(local) } else { None }
}

struct Surveyor<'a> {
    function: &'a Function,
    called: &'a [Contents],
    /// How many statements can write each variable.
    writes: HashMap<Handle<LocalVariable>, usize>,
    loops: &'a mut Vec<Loop>,
}

impl Surveyor<'_> {
    fn block(&mut self, block: &Block) -> Contents {
        let join = |a: Contents, b: Contents| Contents {
            rounds: a.rounds.max(b.rounds),
            has_barrier: a.has_barrier || b.has_barrier,
        };
        let (mut all, mut before) = (Contents::default(), None);
        for (statement, &span) in block.span_iter() {
            let mut own =
                operands::blocks(statement).into_iter().map(|it| self.block(it)).fold(Contents::default(), join);
            match statement {
                Statement::Emit(_) => continue,
                Statement::Call { function, .. } => own = self.called[function.index()],
                Statement::ControlBarrier(_) | Statement::WorkGroupUniformLoad { .. } => own.has_barrier = true,
                Statement::Loop { body, continuing, .. } => {
                    let counted = self.rounds(before, body, continuing);
                    let rounds = counted.map(|(rounds, _)| rounds * own.rounds.max(1));
                    let length = match rounds {
                        Some(..=SHORT) => Length::Short,
                        Some(..=COUNTED) => Length::Counted,
                        _ => Length::Unknown,
                    };
                    self.loops.push(Loop {
                        span,
                        length,
                        has_barrier: own.has_barrier,
                        counts_integers: counted.is_some_and(|(_, is_integer)| is_integer),
                    });
                    own.rounds = rounds.filter(|_| length == Length::Short).unwrap_or(0);
                }
                _ => {}
            }
            (all, before) = (join(all, own), Some(statement));
        }
        all
    }

    /// Of a loop shaped like `for (var i = 0; i < 4; i += 1)`, if nothing else writes `i`. With whether `i` is an integer.
    fn rounds(&self, before: Option<&Statement>, body: &Block, continuing: &Block) -> Option<(u32, bool)> {
        let expressions = &self.function.expressions;
        let is_action = |statement: &&Statement| !matches!(statement, Statement::Emit(_));
        let test = match exit_test(body.iter().find(is_action)?)? {
            (condition, false) => condition,
            (condition, true) => match expressions[condition] {
                Expression::Unary { op: naga::UnaryOperator::LogicalNot, expr } => expr,
                _ => return None,
            },
        };
        let Statement::Store { pointer, value } = *continuing.iter().rfind(is_action)? else { return None };
        let counter = local(self.function, pointer)?;
        // The counter must be read afresh in each round: a `let` from before the loop never changes.
        let with_constant = |value: Value, block: &Block| {
            let Expression::Binary { op, left, right } = expressions[value] else { return None };
            let Expression::Load { pointer } = expressions[left] else { return None };
            let is_fresh =
                block.iter().any(|it| matches!(it, Statement::Emit(range) if range.clone().any(|it| it == left)));
            (is_fresh && local(self.function, pointer) == Some(counter)).then_some((op, self.constant(right)?))
        };
        let ((comparison, end), (direction, step)) = (with_constant(test, body)?, with_constant(value, continuing)?);
        let mut count = match (self.writes[&counter], before) {
            (1, _) => self.function.local_variables[counter].init.map_or(Some(0.0), |init| self.constant(init))?,
            (2, Some(&Statement::Store { pointer, value })) if local(self.function, pointer) == Some(counter) => {
                self.constant(value)?
            }
            _ => return None,
        };
        // Towards the end only. Counting down is left to the guard, since an unsigned counter would wrap.
        let inclusive = comparison == BinaryOperator::LessEqual;
        if direction != BinaryOperator::Add || step < 0.01 || !inclusive && comparison != BinaryOperator::Less {
            return None;
        }
        let rounds = (0..=COUNTED).find(|_| {
            let has_ended = count > end || count == end && !inclusive;
            count += step;
            has_ended
        });
        let is_float = |value: Value| matches!(expressions[value], Expression::Binary { right, .. } if matches!(expressions[right], Expression::Literal(Literal::F32(_))));
        rounds.map(|rounds| (rounds, !is_float(value)))
    }

    /// Small enough that counting with it neither wraps nor loses steps to rounding.
    fn constant(&self, value: Value) -> Option<f64> {
        let number = match self.function.expressions[value] {
            Expression::Literal(Literal::F32(number)) => number.into(),
            Expression::Literal(Literal::I32(number)) => number.into(),
            Expression::Literal(Literal::U32(number)) => number.into(),
            Expression::ZeroValue(_) => 0.0,
            _ => return None,
        };
        Some(number).filter(|number: &f64| number.abs() <= f64::from(COUNTED))
    }
}
