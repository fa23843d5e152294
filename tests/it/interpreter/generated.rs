//! This module writes random shaders with every kind of control flow, variable and pointer.
//!
//! Each float is a small multiple of a quarter, so no operation rounds, and any correct build draws the same bytes.

const PRELUDE: &str = "
struct Params {
    level: f32, // @default(1.5)
    count: i32, // @default(2)
    tint: vec3f, // @default(0.25, 0.5, 1)
}
@group(0) @binding(0) var<uniform> params: Params;
struct Pair { number: f32, vector: vec3f }
const TABLE = array(1.5, -2.0, 0.25, 3.0, -0.75);
var<private> total = 1.0;
var<private> shared_list: array<f32, 4>;
fn tame(x: f32) -> f32 { return fract(floor(x * 4) / 64) * 16 - 8; }
fn tame3(x: vec3f) -> vec3f { return fract(floor(x * 4) / 64) * 16 - 8; }
";

const LOCALS: &str = "
    var a = x; var b = v.y; var i = n; var j = 1; var u = v; var w = vec3f(x, 1, -2);
    var pair = Pair(2, v.zxy); var list: array<f32, 4>; var m = mat2x2f(1, x, -1, 0.5);
";

const FUNCTIONS: usize = 3;

struct Writer {
    random: fastrand::Rng,
    /// The functions with lower numbers than this can be called.
    function: usize,
    loops: usize,
}

pub fn shader(seed: u64) -> String {
    let mut writer = Writer { random: fastrand::Rng::with_seed(seed), function: 0, loops: 0 };
    let mut text = PRELUDE.to_owned();
    for function in 0..FUNCTIONS {
        writer.function = function;
        let body = writer.statements(5, 2);
        text += &format!(
            "fn f{function}(x: f32, v: vec3f, n: i32, out: ptr<function, vec3f>) -> f32 {{{LOCALS}{body}
    *out = tame3(*out + u + 2 * w + pair.vector);
    return tame(a + 2 * b + f32(i % 8 + j % 4) + pair.number + list[n & 3] + m[0].y + m[1].x);
}}\n"
        );
    }
    text + &format!(
        "@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {{
    var out = vec3f(at.xy, 0);
    let result = f{}(at.x - 8, tame3(at.yxy * 1.5), i32(at.x + at.y), &out);
    return vec4f(fract((out + vec3f(result, total, shared_list[1] + shared_list[2])) / 16), 1);
}}\n",
        FUNCTIONS - 1
    )
}

impl Writer {
    /// Picks a pattern, and fills its holes: `$f` with a float, `$v` a vector, `$i` an integer and `$b` a condition.
    fn fill(&mut self, patterns: &[&str], depth: usize) -> String {
        let mut pieces = patterns[self.random.usize(..patterns.len())].split('$');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (hole, rest) = piece.split_at(1);
            text += &match hole {
                "f" => self.float(depth),
                "v" => self.vector(depth),
                "i" => self.integer(depth),
                "b" => self.condition(depth),
                "s" => self.statements(2, depth),
                "l" => self.loop_body(depth),
                "n" => self.random.usize(..self.function).to_string(),
                _ => unreachable!("{hole} is no hole"),
            };
            text += rest;
        }
        text
    }

    fn expression(&mut self, leaves: &[&str], operations: &[&str], depth: usize) -> String {
        if depth == 0 || self.random.u8(..4) == 0 { self.fill(leaves, 0) } else { self.fill(operations, depth - 1) }
    }

    fn float(&mut self, depth: usize) -> String {
        let leaves = [
            "a",
            "b",
            "x",
            "u.z",
            "w.x",
            "total",
            "pair.number",
            "params.level",
            "list[1]",
            "(*out).y",
            "1f",
            "0f",
            "(-2.5f)",
        ];
        let operations = [
            "($f + $f)",
            "($f - $f)",
            "(-$f)",
            "tame($f * $f + $f)",
            "tame($f - $f * $f)",
            "tame($f * $f - $f)",
            "tame($f / 2)",
            "min($f, $f)",
            "max($f, abs($f - $f))",
            "floor($f)",
            "step($f, $f)",
            "select($f, $f, $b)",
            "tame(dot($v, $v) + $f)",
            "$v[(n + $i) & 1]",
            "TABLE[u32(n + $i) % 5]",
            "list[(n + $i) & 3]",
            "shared_list[(n + $i) & 3]",
            "m[(n + $i) & 1].x",
            "f32($i % 8)",
            "f32($b)",
        ];
        self.expression(&leaves, &operations, depth)
    }

    fn vector(&mut self, depth: usize) -> String {
        let leaves =
            ["u", "w", "v", "w.zxy", "u.yyx", "pair.vector", "params.tint", "vec3f(1, 0, -2)", "vec3f(2, 3, 0.5)"];
        let operations = [
            "($v + $v)",
            "($v - $f)",
            "tame3($v * $v + $v)",
            "tame3($v * $f)",
            "tame3(cross($v, $v))",
            "abs($v - $v)",
            "max($v, $v).yzx",
            "vec3f($f, $f, $f)",
            "select($v, $v, $v < $v)",
            "tame3(vec3f(m * $v.xy, $f))",
            "tame3(mix($v, $v, 0.25))",
        ];
        self.expression(&leaves, &operations, depth)
    }

    fn integer(&mut self, depth: usize) -> String {
        let operations =
            ["($i + $i)", "($i - $i)", "($i * $i)", "($i ^ $i)", "($i / 3)", "($i >> 1)", "i32($f)", "max($i, $i)"];
        self.expression(&["i", "j", "n", "params.count", "3i", "0i"], &operations, depth)
    }

    fn condition(&mut self, depth: usize) -> String {
        let leaves =
            ["(a < b)", "(x >= 0)", "(u.x != w.y)", "((n & 1) == 0)", "(i <= j)", "(params.level > 1)", "true"];
        let operations =
            ["($f > $f)", "($f <= $f)", "($i < $i)", "($i != $i)", "($b && $b)", "($b || $b)", "(!$b)", "any($v < $v)"];
        self.expression(&leaves, &operations, depth)
    }

    fn loop_body(&mut self, depth: usize) -> String {
        self.loops += 1;
        let body = self.statements(3, depth);
        self.loops -= 1;
        body
    }

    fn statements(&mut self, most: usize, depth: usize) -> String {
        (0..self.random.usize(most / 2..=most)).map(|_| self.statement(depth) + "\n").collect()
    }

    fn statement(&mut self, depth: usize) -> String {
        let mut simple = vec![
            "a = tame($f);",
            "b = tame(b + $f);",
            "i = $i;",
            "j += 1;",
            "u = tame3($v);",
            "w = tame3(w + $v);",
            "u = u.yzx;",
            "{ let old = a; a = b; b = old; }",
            "w[(n + $i) & 1] = tame($f);",
            "pair = Pair(tame($f), tame3($v));",
            "list[(n + $i) & 3] = tame($f);",
            "shared_list[(n + $i) & 3] = tame($f);",
            "total = tame(total + $f);",
            "m[(n + $i) & 1] = tame3($v).xy;",
            "*out = tame3($v);",
            "if $b { a = b; } else { u.x = a; }",
            "if $b && x > 2 { return tame($f); }",
        ];
        if self.loops > 0 {
            simple.extend(["if $b { break; }", "if $b { continue; }"].repeat(2));
        }
        if self.function > 0 {
            simple.extend(["a = f$n(tame($f), tame3($v), $i, &w);", "b = f$n(a, u, j, out);"].repeat(2));
        }
        let nested = [
            "if $b {\n$s}",
            "if $b {\n$s} else {\n$s}",
            "for (var k = 0; k < 3; k++) { j += k;\n$l}",
            "for (var k = n & 3; k > 0; k--) { var fresh: f32; fresh += a; b = fresh;\n$l}",
            "{ var k = 0; loop {\n$l continuing { k++; break if k > 2 || $b; } } }",
            "switch $i & 3 { case 0, 2 {\n$s} default {\n$s} case 1 { if $b { break; }\n$s} }",
        ];
        if depth > 0 && self.random.u8(..5) < 3 { self.fill(&nested, depth - 1) } else { self.fill(&simple, 2) }
    }
}
