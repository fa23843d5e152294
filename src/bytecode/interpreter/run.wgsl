// This runs bytecode for the pixels of one invocation. `pixel.wgsl` or `quad.wgsl` says what those are, `mod.rs` adds
// the rest, and `instruction.rs` describes an instruction.
//
// All the pixels of a subgroup go through the same instructions, so that fetching and choosing never diverge, and
// derivatives work. A pixel that has branched ahead waits, and its registers are left alone until the others get there.
//
// Some drivers run every branch for every pixel. So each loop here runs only a few kinds of instruction, and leaves a
// costlier one to the loop around it. Every iteration either moves on towards `last_address` or adds to `steps`.
// wgpu keeps every index in range.

@group(0) @binding(CODE_BINDING) var<storage> code: array<vec4u>;
@group(REPORT_GROUP) @binding(REPORT_BINDING) var<storage, read_write> report: array<atomic<u32>, REPORT_WORDS>;

var<private> registers: array<Words, REGISTERS>;
// This is the result of the last instruction. A GPU keeps it in a register of its own, and the array in memory.
var<private> accumulator: Words;
var<private> address: u32;
var<private> last_address: u32;
var<private> instruction: vec4u;
// Each pixel takes part in the instructions from this address on.
var<private> waits_for: Words;
// All of them do from this one on.
var<private> all_wait_for: u32;
var<private> is_discarded: Mask;
// This many instructions had run when the last branch led to `branched_to`.
var<private> steps: u32;
var<private> branched_to: u32;

fn is_active() -> Mask {
    return waits_for <= Words(address);
}

// A waiting pixel's registers hold unrelated values, which must not reach its neighbours through a derivative.
fn slope(difference: Floats) -> Floats {
    return select(Floats(), difference, is_quad_active());
}

fn is_before(opcode: u32) -> bool {
    return instruction.x < (opcode << OPCODE_SHIFT);
}

fn has(flag: u32) -> bool {
    return (instruction.x & flag) != 0;
}

fn go_to(next: u32) {
    address = next;
    instruction = fetch(next);
}

fn load_table(words: Words) -> Words {
    var values: Words;
    for (var pixel = 0u; pixel < PIXELS; pixel++) {
        let word = of_pixel(words, pixel);
        values = with_pixel(values, pixel, code[word / 4][word % 4]);
    }
    return values;
}

fn load(words: Words) -> Words {
    var values: Words;
    for (var pixel = 0u; pixel < PIXELS; pixel++) {
        values = with_pixel(values, pixel, of_pixel(registers[REGISTERS - 1 - of_pixel(words, pixel)], pixel));
    }
    return values;
}

fn store(words: Words, values: Words) -> Words {
    for (var pixel = 0u; pixel < PIXELS; pixel++) {
        if of_pixel(waits_for, pixel) <= address {
            let register_index = REGISTERS - 1 - of_pixel(words, pixel);
            registers[register_index] = with_pixel(registers[register_index], pixel, of_pixel(values, pixel));
        }
    }
    return values;
}

fn discard_pixels() -> Words {
    is_discarded |= is_active();
    return Words();
}

fn operand(word: u32, is_accumulator: bool, is_register: bool) -> Words {
    var value = select(Words(word), accumulator, is_accumulator);
    if is_register {
        value = registers[word];
    }
    return value;
}

fn a() -> Words {
    return operand(instruction.y, true, has(A_IS_REGISTER));
}

fn b() -> Words {
    return operand(instruction.z, has(B_IS_ACCUMULATOR), has(B_IS_REGISTER));
}

fn c() -> Words {
    return operand(instruction.w, has(C_IS_ACCUMULATOR), has(C_IS_REGISTER));
}

fn destination() -> u32 {
    return instruction.x % DESTINATIONS;
}

fn set_result(value: Words) {
    accumulator = value;
    if has(HAS_DESTINATION) {
        set_where_active(destination(), value);
    }
}

fn run_common_operations() {
    if !(is_before(FIRST_RARE_OPCODE) && address < last_address) {
        return;
    }
    loop {
        set_result(common_operation(instruction.x, a(), b(), c()));
        go_to(address + 1);
        continuing {
            break if !is_before(FIRST_RARE_OPCODE) | (address >= last_address);
        }
    }
}

fn run_branches() {
    loop {
        run_common_operations();
        if (instruction.x >> OPCODE_SHIFT != BRANCH_OPCODE) | (steps >= MAX_STEPS) {
            break;
        }
        let is_taken = comparison(instruction.y, Words(), b(), c()) != Words(instruction.y & IS_NEGATED);
        waits_for = select(waits_for, select(Words(address + 1), Words(destination()), is_taken), is_active());
        all_wait_for = greatest(waits_for);
        steps += min(address - branched_to, MAX_STEPS) + 1;
        // A discarded pixel only helps with derivatives, so nothing is run for its sake.
        let soonest = least(select(waits_for, Words(last_address), is_discarded));
        // NVIDIA's driver 580 miscompiles the minimum of integers here, in a compute stage. Floats hold every address.
        branched_to = u32(subgroupMin(f32(soonest)));
        go_to(branched_to);
    }
}

fn run_rare_operations() {
    loop {
        run_branches();
        if !is_before(READ_OPCODE) | (address >= last_address) {
            break;
        }
        set_result(rare_operation(instruction.x, a(), b(), c()));
        go_to(address + 1);
    }
}

// Reads a texture or a buffer into the first four registers.
fn run_read() {
    let operands = array(a(), b(), c());
    let further = array(registers[0], registers[1], registers[2], registers[3]);
    let at = array(bitcast<Floats>(operands[0]), bitcast<Floats>(operands[1]), bitcast<Floats>(operands[2]));
    // These go from one real pixel to the next, also in a soft frame, so that textures are filtered rightly.
    let across = first_of_each(across_coarse(at[0]), across_coarse(at[1]), across_coarse(at[2]));
    let down = first_of_each(down_coarse(at[0]), down_coarse(at[1]), down_coarse(at[2]));
    // Without derivatives a texture is sampled at its full size, so a bias is the level itself.
    var mode = destination() % READ_MODES;
    mode = select(mode, SAMPLE_LEVEL_MODE, (mode == SAMPLE_BIAS_MODE) & !is_quad_active());
    for (var pixel = 0u; pixel < PIXELS; pixel++) {
        let texel = read_slot(
            destination() / READ_MODES,
            mode,
            vec3(of_pixel(operands[0], pixel), of_pixel(operands[1], pixel), of_pixel(operands[2], pixel)),
            vec4(
                of_pixel(further[0], pixel),
                of_pixel(further[1], pixel),
                of_pixel(further[2], pixel),
                of_pixel(further[3], pixel),
            ),
            across,
            down,
        );
        registers[0] = with_pixel(registers[0], pixel, texel.x);
        registers[1] = with_pixel(registers[1], pixel, texel.y);
        registers[2] = with_pixel(registers[2], pixel, texel.z);
        registers[3] = with_pixel(registers[3], pixel, texel.w);
    }
}

fn first_of_each(x: Floats, y: Floats, z: Floats) -> vec3f {
    let words = array(bitcast<Words>(x), bitcast<Words>(y), bitcast<Words>(z));
    return bitcast<vec3f>(vec3(of_pixel(words[0], 0), of_pixel(words[1], 0), of_pixel(words[2], 0)));
}

// Runs the bytecode, and returns which pixels are to be drawn.
fn run() -> Mask {
    let header = fetch(0);
    last_address = header.y;
    branched_to = header.x;
    go_to(header.x);
    // Once one pixel has been cut short the frame is of no use, and the others end at their first branch.
    let is_stopped = subgroupMax(atomicLoad(&report[BUDGET_WORD])) == 0;
    steps = select(0, MAX_STEPS, is_stopped);
    loop {
        run_rare_operations();
        if !HAS_RESOURCES || (instruction.x >> OPCODE_SHIFT != READ_OPCODE) | (address >= last_address) {
            break;
        }
        run_read();
        go_to(address + 1);
    }
    if address != last_address {
        atomicMax(&report[VERDICT_WORD], select(OUT_OF_STEPS_VERDICT, STOPPED_VERDICT, is_stopped));
        atomicStore(&report[BUDGET_WORD], 0);
        return Mask();
    }
    return !is_discarded;
}
