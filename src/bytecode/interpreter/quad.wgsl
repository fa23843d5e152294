// An invocation of a compute stage has 2 x 2 pixels, row by row. Decoding an instruction costs many times what its
// operation does, and they share that.

const PIXELS = 4u;
alias Words = vec4u;
alias Integers = vec4i;
alias Floats = vec4f;
alias Mask = vec4<bool>;

fn of_pixel(words: Words, pixel: u32) -> u32 {
    return select(select(words.x, words.y, pixel == 1), select(words.z, words.w, pixel == 3), pixel >= 2);
}

fn with_pixel(words: Words, pixel: u32, word: u32) -> Words {
    return select(words, Words(word), Words(pixel) == Words(0, 1, 2, 3));
}

fn set_where_active(index: u32, values: Words) {
    var kept = values;
    if !is_quad_active() {
        kept = select(registers[index], values, is_active());
    }
    registers[index] = kept;
}

fn least(words: Words) -> u32 {
    return min(min(words.x, words.y), min(words.z, words.w));
}

fn greatest(words: Words) -> u32 {
    return max(max(words.x, words.y), max(words.z, words.w));
}

fn across_fine(values: Floats) -> Floats {
    return values.yyww - values.xxzz;
}

fn down_fine(values: Floats) -> Floats {
    return values.zwzw - values.xyxy;
}

fn across_coarse(values: Floats) -> Floats {
    return Floats(values.y - values.x);
}

fn down_coarse(values: Floats) -> Floats {
    return Floats(values.z - values.x);
}

fn is_quad_active() -> bool {
    return all_wait_for <= address;
}

// Neighbouring invocations go down a column first, so that a subgroup of any size covers a compact block.
@compute @workgroup_size(WORKGROUP_ROWS, WORKGROUP_COLUMNS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_id) within: vec3u) {
    let first_quad = (workgroup.xy + placement.first_workgroup.xy) * vec2(WORKGROUP_COLUMNS, WORKGROUP_ROWS);
    let corner = 2 * (first_quad + within.yx);
    let x = corner.x + Words(0, 1, 0, 1);
    let y = corner.y + Words(0, 0, 1, 1);
    let size = outputs.size;
    let is_inside = (x < Words(size.x)) & (y < Words(size.y));
    is_discarded = !is_inside;

    let centre_x = Floats(x) + 0.5;
    let centre_y = Floats(y) + 0.5;
    registers[POSITION_REGISTER] = bitcast<Words>(centre_x * placement.scale.x);
    registers[POSITION_REGISTER + 1] = bitcast<Words>(centre_y * placement.scale.y);
    registers[POSITION_REGISTER + 3] = bitcast<Words>(Floats(1));
    registers[FRONT_FACING_REGISTER] = Words(1);
    registers[UV_REGISTER] = bitcast<Words>(centre_x / f32(size.x));
    registers[UV_REGISTER + 1] = bitcast<Words>(centre_y / f32(size.y));

    let is_drawn = Words(run());
    for (var layer = 0u; layer <= OUTPUT_WORDS; layer++) {
        let words = select(registers[FIRST_OUTPUT_REGISTER + layer], is_drawn, layer == OUTPUT_WORDS);
        for (var pixel = 0u; pixel < PIXELS; pixel++) {
            if is_inside[pixel] {
                outputs.words[output_index(vec2(x[pixel], y[pixel]), layer)] = words[pixel];
            }
        }
    }
}
