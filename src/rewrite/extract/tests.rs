use naga::{Module, ShaderStage};

use super::{Extraction, LiftedNumbers, MAX_NUMBERS, entry_point};
use crate::rewrite::testing::{fragment, parse, validate};

/// Returns the bytes that a pipeline's key is hashed from, once the copy has proved valid.
fn key_bytes(module: &Module, extraction: &mut Extraction) -> Vec<u8> {
    let copy = entry_point(module, &validate(module), module.entry_points.len() - 1, extraction).unwrap();
    validate(&copy);
    postcard::to_stdvec(&copy).unwrap()
}

fn exact(declarations: &str, body: &str) -> Vec<u8> {
    key_bytes(&fragment(declarations, body), &mut Extraction::default())
}

fn lifted(declarations: &str, body: &str) -> (Vec<u8>, Vec<u32>) {
    let mut extraction = Extraction { lifted: Some(LiftedNumbers::default()), ..Extraction::default() };
    let key = key_bytes(&fragment(declarations, body), &mut extraction);
    (key, extraction.lifted.unwrap().bits)
}

#[test]
fn texts_that_mean_the_same_have_equal_keys() {
    let plain = exact("fn twice(v: f32) -> f32 { return v * 2.0; }", "x = twice(x);");
    let spellings = [
        ("// A comment.\nfn doubled(value: f32) -> f32 {\n return value * 2.; }", "x = doubled( x );"),
        ("const TWO = 1.0 + 1.0; fn twice(v: f32) -> f32 { return v * TWO; }", "x = twice(x);"),
        ("fn twice(v: f32) -> f32 { let result = v * 2.0; return result; }", "x = twice(x);"),
        (
            "var<private> idle: i32; fn unused() { idle = 1; } fn twice(v: f32) -> f32 { return v * 2.0; }",
            "x = twice(x);",
        ),
    ];
    for (declarations, body) in spellings {
        assert!(exact(declarations, body) == plain, "{declarations}");
    }
}

#[test]
fn another_number_or_operator_changes_the_exact_key() {
    assert!(exact("", "x *= 2.0;") != exact("", "x *= 3.0;"));
    assert!(exact("", "x *= 2.0;") != exact("", "x += 2.0;"));
}

#[test]
fn lifted_keys_differ_only_with_the_code() {
    let with = |global: &str, local: &str, factor: &str| {
        lifted(&format!("var<private> g = {global};"), &format!("var l = {local}; x = x * {factor} + g + l;"))
    };
    let (key, numbers) = with("1.5", "2.5", "3.5");
    assert_eq!(numbers, [0.0, 2.5, 3.5, 1.5].map(f32::to_bits));
    let (edited_key, edited_numbers) = with("-4.0", "(1.0 / 4.0)", "7.0");
    assert_eq!(edited_numbers, [0.0, 0.25, 7.0, -4.0].map(f32::to_bits));
    assert!(edited_key == key);
    assert!(with("1.5", "2.5", "x").0 != key);
}

#[test]
fn small_whole_exponents_and_large_tables_stay_in_the_code() {
    assert_eq!(lifted("", "x = pow(x, 2.0);").1, [0]);
    assert_eq!(lifted("", "x = pow(x, 2.5);").1, [0, 2.5_f32.to_bits()]);
    let table = |length| format!("var<private> table = array({});", "0.5,".repeat(length));
    assert_eq!(lifted(&table(64), "x = table[i32(x)];").1.len(), 1 + 64);
    assert_eq!(lifted(&table(65), "x = table[i32(x)];").1, [0]);
}

#[test]
fn numbers_past_the_buffer_stay_in_the_code() {
    let filling = "x += 0.5;".repeat(MAX_NUMBERS);
    let (key, numbers) = lifted("", &format!("{filling} x += 1.0;"));
    assert_eq!(numbers.len(), MAX_NUMBERS);
    assert!(lifted("", &format!("{filling} x += 2.0;")).0 != key);
}

#[test]
fn stages_share_bindings_that_are_numbered_by_first_use() {
    let module = parse(
        "@group(2) @binding(7) var<uniform> tint: vec4f;
        @group(0) @binding(3) var<uniform> unused: vec4f;
        @group(1) @binding(5) var<uniform> corner: vec4f;
        @vertex fn place() -> @builtin(position) vec4f { return corner; }
        @fragment fn shade() -> @location(0) vec4f { return tint * corner; }",
    );
    let mut extraction = Extraction { disguises_uniforms: true, ..Extraction::default() };
    for index in 0..2 {
        validate(&entry_point(&module, &validate(&module), index, &mut extraction).unwrap());
    }
    assert!(extraction.resources.keys().eq(["corner", "tint"]));
    assert_eq!(extraction.resources["corner"], [ShaderStage::Vertex, ShaderStage::Fragment]);
    assert_eq!(extraction.resources["tint"], [ShaderStage::Fragment]);
}
