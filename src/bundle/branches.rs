//! Cuts a long chain of `else if`s into short ones.
//!
//! naga writes each `else if` one level deeper than the last. The text then grows with the square of the chain's length,
//! and compilers refuse it: SPIR-V allows 1,023 levels, and clang 256.

use naga::{Block, Expression, Function, Handle, Literal, Module, Span, Statement, Type, TypeInner};

const LONGEST_CHAIN: usize = 16;

/// One `if` of a chain.
struct Link {
    /// What computes its condition.
    before: Block,
    condition: Handle<Expression>,
    accept: Block,
}

pub fn shorten_chains(module: &mut Module) {
    let entries = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    for function in module.functions.iter_mut().map(|(_, function)| function).chain(entries) {
        let mut body = std::mem::take(&mut function.body);
        let mut cutter = Cutter { function, types: &mut module.types, has_cut: false };
        cutter.visit(&mut body);
        if cutter.has_cut {
            // A compiler cannot tell that one of the cut branches returns, where all of them do.
            if let Some(result) =
                function.result.as_ref().filter(|_| !body.last().is_some_and(Statement::is_terminator))
            {
                let zero = function.expressions.append(Expression::ZeroValue(result.ty), Span::UNDEFINED);
                body.push(Statement::Return { value: Some(zero) }, Span::UNDEFINED);
            }
        }
        function.body = body;
    }
}

struct Cutter<'a> {
    function: &'a mut Function,
    types: &'a mut naga::UniqueArena<Type>,
    has_cut: bool,
}

impl Cutter<'_> {
    fn visit(&mut self, block: &mut Block) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            match &mut statement {
                Statement::If { condition, accept, reject } => {
                    let first = Link { before: Block::new(), condition: *condition, accept: std::mem::take(accept) };
                    block.extend_block(self.chain(first, std::mem::take(reject)));
                    continue;
                }
                Statement::Block(inner) => self.visit(inner),
                Statement::Loop { body, continuing, .. } => {
                    [body, continuing].into_iter().for_each(|it| self.visit(it))
                }
                Statement::Switch { cases, .. } => cases.iter_mut().for_each(|case| self.visit(&mut case.body)),
                _ => {}
            }
            block.push(statement, span);
        }
    }

    fn chain(&mut self, first: Link, mut otherwise: Block) -> Block {
        let mut links = vec![first];
        while let Some((Statement::If { condition, accept, reject }, before)) = otherwise.split_last_mut()
            && !before.iter().any(|statement| self.declares(statement))
        {
            let (condition, accept, reject) = (*condition, std::mem::take(accept), std::mem::take(reject));
            let mut before = std::mem::replace(&mut otherwise, reject);
            before.cull(before.len() - 1..);
            links.push(Link { before, condition, accept });
        }
        for link in &mut links {
            self.visit(&mut link.before);
            self.visit(&mut link.accept);
        }
        self.visit(&mut otherwise);
        if links.len() <= LONGEST_CHAIN { nested(links, otherwise) } else { self.cut(links, otherwise) }
    }

    /// Whether it may name a value, which would be out of scope after a cut.
    fn declares(&self, statement: &Statement) -> bool {
        let is_named = |value: Handle<Expression>| self.function.named_expressions.contains_key(&value);
        match statement {
            Statement::Emit(range) => range.clone().any(is_named),
            Statement::Call { result, .. } | Statement::Atomic { result, .. } => result.is_some_and(is_named),
            Statement::WorkGroupUniformLoad { result, .. } => is_named(*result),
            _ => false,
        }
    }

    /// Each piece runs only if the one before it has taken none of its branches.
    fn cut(&mut self, links: Vec<Link>, otherwise: Block) -> Block {
        self.has_cut = true;
        let ty = self.types.insert(Type { name: None, inner: TypeInner::Scalar(naga::Scalar::BOOL) }, Span::UNDEFINED);
        let variable = naga::LocalVariable { name: Some("unmatched".into()), ty, init: None };
        let variable = self.function.local_variables.append(variable, Span::UNDEFINED);
        let expressions = &mut self.function.expressions;
        let pointer = expressions.append(Expression::LocalVariable(variable), Span::UNDEFINED);
        let [clear, set] = [false, true].map(|flag| {
            let value = expressions.append(Expression::Literal(Literal::Bool(flag)), Span::UNDEFINED);
            Block::from_vec(vec![Statement::Store { pointer, value }])
        });
        let mut block = set.clone();
        let mut otherwise = Some(otherwise);
        let mut links = links.into_iter();
        while links.len() > 0 {
            let piece = links.by_ref().take(LONGEST_CHAIN).collect();
            let mut accept = clear.clone();
            accept.extend_block(nested(piece, otherwise.take_if(|_| links.len() == 0).unwrap_or_else(|| set.clone())));
            let condition = expressions.append(Expression::Load { pointer }, Span::UNDEFINED);
            block.push(Statement::Emit(naga::Range::new_from_bounds(condition, condition)), Span::UNDEFINED);
            block.push(Statement::If { condition, accept, reject: Block::new() }, Span::UNDEFINED);
        }
        block
    }
}

fn nested(links: Vec<Link>, otherwise: Block) -> Block {
    links.into_iter().rev().fold(otherwise, |reject, Link { mut before, condition, accept }| {
        before.push(Statement::If { condition, accept, reject }, Span::UNDEFINED);
        before
    })
}
