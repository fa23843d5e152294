//! This module writes the interpreter's functions that choose an operation and do it.

use std::fmt::Write;

use crate::bytecode::instruction::OPCODE_SHIFT;
use crate::bytecode::operation::Operation;

/// Writes a function that does one of the operations that it `has`, by the opcode at the top of its first argument.
/// It spells out `fma`, since a driver would not fuse a product that other operations need alone.
pub fn write_chooser(text: &mut String, name: &str, has: impl Fn(Operation) -> bool) {
    let operations: Vec<_> = Operation::ALL.iter().copied().filter(|&operation| has(operation)).collect();
    let _ = writeln!(
        text,
        "fn {name}(word: u32, ua: Words, ub: Words, uc: Words) -> Words {{
            let a = bitcast<Floats>(ua);
            let b = bitcast<Floats>(ub);
            let c = bitcast<Floats>(uc);
            let ib = bitcast<Integers>(ub);
            let ic = bitcast<Integers>(uc);
            let x = fma(a, b, c);
            var result: Words;
            {}
            return result;
        }}",
        choice_among(&operations),
    );
}

/// Returns a tree of `if`s that halves the likelihood at each step. GPUs run that faster than a `switch`.
fn choice_among(operations: &[Operation]) -> String {
    if let [only] = operations {
        return format!("result = bitcast<Words>({});\n", only.wgsl());
    }
    let frequency = |operations: &[Operation]| operations.iter().map(|operation| operation.frequency()).sum::<u32>();
    let imbalance = |&split: &usize| frequency(&operations[..split]).abs_diff(frequency(&operations[split..]));
    let (below, above) = operations.split_at((1..operations.len()).min_by_key(imbalance).unwrap_or(1));
    let bound = (above[0] as u32) << OPCODE_SHIFT;
    format!("if word < {bound}u {{\n{}}} else {{\n{}}}\n", choice_among(below), choice_among(above))
}
