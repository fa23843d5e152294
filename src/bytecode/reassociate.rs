//! This module regroups arithmetic as drivers do, once it is known how often each value is read. A hash magnifies the
//! last bit, so a preview that rounds in other places than the exact build shows other noise.

use naga::FastHashSet;

use super::graph::{Graph, Kind, Value};
use super::operation::Operation;

const NO_ADDEND: u32 = (-0.0_f32).to_bits();

/// `readers` says how often each value is read.
pub fn reassociate(graph: &mut Graph, readers: &[u32]) {
    let takes_x = |value: &Value| matches!(graph[*value].kind, Kind::Computed(operation) if operation.takes_x());
    let values: Vec<_> = graph.values().filter(|value| readers[value.index()] > 0).filter(takes_x).collect();
    for &value in &values {
        gather_constants(graph, value, readers);
    }
    round_shared_products(graph, &values);
}

fn has_addend(graph: &Graph, value: Value) -> bool {
    graph.constant(graph[value].operands[2]) != Some(NO_ADDEND)
}

/// Turns `(x * 2 + 3) * 4 + 5` into `x * 8 + 17`.
fn gather_constants(graph: &mut Graph, value: Value, readers: &[u32]) {
    let [inner, factor, addend] = graph[value].operands;
    let [x, inner_factor, inner_addend] = graph[inner].operands;
    if graph[inner].kind != Kind::Computed(Operation::MultiplyAdd) {
        return;
    }
    let constants = [factor, inner_factor, inner_addend, addend].map(|operand| graph.float_constant(operand));
    let [Some(scale), Some(inner_scale), Some(inner_offset), offset] = constants else { return };
    let is_sum = has_addend(graph, inner);
    let is_worth_it = if scale == 1.0 {
        is_sum && offset.is_some() && has_addend(graph, value)
    } else {
        !is_sum || readers[inner.index()] == 1
    };
    let [scale, inner_offset] = [inner_scale * scale, inner_offset * scale];
    if !(is_worth_it && scale.is_normal() && inner_offset.is_finite()) {
        return;
    }

    let factor = graph.add_float(scale);
    match offset {
        _ if !is_sum => graph[value].operands = [x, factor, addend],
        Some(offset) => graph[value].operands = [x, factor, graph.add_float(inner_offset + offset)],
        None => {
            graph[inner].operands = [x, factor, graph.add_float(inner_offset)];
            graph[value].operands[1] = graph.add_float(1.0);
        }
    }
}

/// A product is fused into a sum only if nothing needs it alone.
fn round_shared_products(graph: &mut Graph, values: &[Value]) {
    // Equal constants may be different values by now, so what a value is stands for it.
    let factors = |graph: &Graph, value: Value| {
        let [a, b, _] = graph[value].operands;
        (a, graph[b].kind, graph[b].operands)
    };
    let is_inexact = |value: &&Value| graph.float_constant(graph[**value].operands[1]).is_none_or(|it| it.abs() != 1.0);
    let (sums, products): (Vec<Value>, Vec<Value>) =
        values.iter().filter(is_inexact).partition(|&&value| has_addend(graph, value));
    let products: FastHashSet<_> = products.into_iter().map(|value| factors(graph, value)).collect();
    let [one, no_addend] = [1.0, -0.0].map(|number| graph.add_float(number));
    let mut product_before = vec![None; graph.value_count()];
    for sum in sums {
        if products.contains(&factors(graph, sum)) {
            let [a, b, c] = graph[sum].operands;
            let product = graph.add(Kind::Computed(Operation::MultiplyAdd), [a, b, no_addend], graph.block_of(sum));
            graph[sum].operands = [product, one, c];
            product_before[sum.index()] = Some(product);
        }
    }
    for block in graph.blocks.iter_mut().filter(|it| it.body.iter().any(|it| product_before[it.index()].is_some())) {
        block.body =
            block.body.iter().flat_map(|&value| product_before[value.index()].into_iter().chain([value])).collect();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytecode::builder::Builder;
    use crate::bytecode::dead_code::count_readers;

    /// Returns the outputs as sums of products, after `build` has made them from the inputs `x` and `y`.
    fn regrouped(build: impl FnOnce(&mut Builder, [Value; 2]) -> Vec<Value>) -> Vec<String> {
        let mut builder = Builder::new();
        let inputs = [0, 1].map(|register| builder.here(Kind::Input(register), [Value::UNUSED; 3]));
        builder.graph.outputs = build(&mut builder, inputs);
        let mut graph = builder.graph;
        let readers = count_readers(&graph);
        reassociate(&mut graph, &readers);
        graph.outputs.iter().map(|&output| text(&graph, output)).collect()
    }

    fn text(graph: &Graph, value: Value) -> String {
        match graph[value].kind {
            Kind::Input(register) => ["x", "y"][usize::from(register)].into(),
            Kind::Constant(bits) => f32::from_bits(bits).to_string(),
            _ => {
                let [a, b, c] = graph[value].operands.map(|operand| text(graph, operand));
                format!("({a} * {b} + {c})").replace(" * 1 ", " ").replace(" + -0", "")
            }
        }
    }

    fn linear(builder: &mut Builder, x: Value, scale: f32, offset: f32) -> Value {
        let [scale, offset] = [scale, offset].map(|number| builder.float(number));
        let product = builder.multiply(x, scale);
        builder.add(product, offset)
    }

    #[test]
    fn constants_are_gathered_unless_their_sum_is_needed_too() {
        let with_inner_sum = |is_needed: bool| {
            regrouped(|builder, [x, _]| {
                let inner = linear(builder, x, 2.0, 3.0);
                [linear(builder, inner, 4.0, 5.0)].into_iter().chain(is_needed.then_some(inner)).collect()
            })
        };
        assert_eq!(with_inner_sum(false), ["(x * 8 + 17)"]);
        assert_eq!(with_inner_sum(true), ["((x * 2 + 3) * 4 + 5)", "(x * 2 + 3)"]);

        let with_variable_addend = regrouped(|builder, [x, y]| {
            let sum = linear(builder, x, 1.0, 3.0);
            let product = linear(builder, sum, 4.0, 0.0);
            vec![builder.add(product, y)]
        });
        assert_eq!(with_variable_addend, ["((x * 4 + 12) + y)"]);
    }

    #[test]
    fn a_product_that_is_needed_alone_is_rounded_before_its_sums() {
        let neighbours = regrouped(|builder, [x, _]| {
            let next = linear(builder, x, 1.0, 1.0);
            [x, next].map(|cell| linear(builder, cell, 3.0, 0.0)).into()
        });
        assert_eq!(neighbours, ["(x * 3)", "((x * 3) + 3)"]);
    }
}
