// An invocation of a fragment stage has one pixel, and the hardware knows its neighbours.

const PIXELS = 1u;
alias Words = u32;
alias Integers = i32;
alias Floats = f32;
alias Mask = bool;

fn of_pixel(words: Words, pixel: u32) -> u32 {
    return words;
}

fn with_pixel(words: Words, pixel: u32, word: u32) -> Words {
    return word;
}

fn set_where_active(index: u32, value: Words) {
    if is_active() {
        registers[index] = value;
    }
}

fn least(words: Words) -> u32 {
    return words;
}

fn greatest(words: Words) -> u32 {
    return words;
}

fn across_fine(value: Floats) -> Floats {
    return dpdxFine(value);
}

fn down_fine(value: Floats) -> Floats {
    return dpdyFine(value);
}

fn across_coarse(value: Floats) -> Floats {
    return dpdxCoarse(value);
}

fn down_coarse(value: Floats) -> Floats {
    return dpdyCoarse(value);
}

fn is_quad_active() -> bool {
    let is_row_active = is_active() & (dpdxFine(f32(is_active())) == 0);
    return is_row_active & (dpdyFine(f32(is_row_active)) == 0);
}
