// This is the interpreter. `interpreter.rs` adds its constants, the functions that choose an operation, its resources
// and its entry point, and `instruction.rs` describes an instruction.
//
// All the pixels of a subgroup go through the same instructions, so that fetching and choosing never diverge, and
// derivatives work. A pixel that has branched ahead waits, and its registers are left alone until the others get there.
//
// Some drivers run every branch for every pixel. So each loop here runs only a few kinds of instruction, and leaves a
// costlier one to the loop around it. Every iteration either moves on towards `last_address` or adds to `steps`.
// wgpu keeps every index in range.

@group(0) @binding(CODE_BINDING) var<storage> code: array<vec4u>;
@group(REPORT_GROUP) @binding(REPORT_BINDING) var<storage, read_write> report: array<atomic<u32>, REPORT_WORDS>;

var<private> registers: array<u32, REGISTERS>;
var<private> address: u32;
var<private> last_address: u32;
var<private> instruction: vec4u;
// This pixel takes part in the instructions from this address on.
var<private> waits_for: u32;
var<private> is_discarded: bool;
// This many instructions had run when the last branch led to `branched_to`.
var<private> steps: u32;
var<private> branched_to: u32;

fn is_active() -> bool {
    return waits_for <= address;
}

// A waiting pixel's registers hold unrelated values, which must not reach its neighbours through a derivative.
fn is_quad_active() -> bool {
    let is_row_active = is_active() & (dpdxFine(f32(is_active())) == 0);
    return is_row_active & (dpdyFine(f32(is_row_active)) == 0);
}

fn slope(derivative: f32) -> f32 {
    return select(0, derivative, is_quad_active());
}

// Without derivatives a texture is sampled at its full size, so a bias is the level itself.
fn read_mode() -> u32 {
    let mode = destination() % READ_MODES;
    return select(mode, SAMPLE_LEVEL_MODE, (mode == SAMPLE_BIAS_MODE) & !is_quad_active());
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

fn load_table(word: u32) -> u32 {
    return code[word / 4][word % 4];
}

fn store(word: u32, value: u32) -> u32 {
    if is_active() {
        registers[REGISTERS - 1 - word] = value;
    }
    return 0;
}

fn discard_pixel() -> u32 {
    is_discarded |= is_active();
    return 0;
}

fn operand(word: u32, is_register: u32) -> u32 {
    var value = word;
    if has(is_register) {
        value = registers[word];
    }
    return value;
}

fn a() -> u32 {
    return registers[instruction.y];
}

fn b() -> u32 {
    return operand(instruction.z, B_IS_REGISTER);
}

fn c() -> u32 {
    return operand(instruction.w, C_IS_REGISTER);
}

fn destination() -> u32 {
    return instruction.x % DESTINATIONS;
}

fn set_result(value: u32) {
    if is_active() {
        registers[destination()] = value;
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
        let is_taken = (comparison(instruction.y, 0, b(), c()) != 0) != has(IS_NEGATED);
        if is_active() {
            waits_for = select(address + 1, destination(), is_taken);
        }
        steps += min(address - branched_to, MAX_STEPS) + 1;
        // A discarded pixel only helps with derivatives, so nothing is run for its sake.
        branched_to = subgroupMin(select(waits_for, last_address, is_discarded));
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

// Runs the bytecode, and returns whether the pixel is to be drawn.
fn run() -> bool {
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
        let texel = read_slot(destination() / READ_MODES, read_mode(), vec3(a(), b(), c()));
        registers[0] = texel.x;
        registers[1] = texel.y;
        registers[2] = texel.z;
        registers[3] = texel.w;
        go_to(address + 1);
    }
    if address != last_address {
        atomicMax(&report[VERDICT_WORD], select(OUT_OF_STEPS_VERDICT, STOPPED_VERDICT, is_stopped));
        atomicStore(&report[BUDGET_WORD], 0);
        return false;
    }
    return !is_discarded;
}
