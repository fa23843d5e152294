//! This module defines each operation once: its WGSL for the interpreter, and its Rust for folding on the host.
//!
//! An operation has three operands. `a`, `b` and `c` are their values as floats, `ua`, `ub` and `uc` as unsigned
//! integers, and `ib` and `ic` as signed ones. The first operand is never a number itself, so most operations with two
//! take `b` and `c`. A function of one float takes `x`, which is `a * b + c`, and so saves an instruction before it.
//! A `bool` is 0 or 1. In the WGSL each has a component for every pixel of an invocation.

/// A result, as the word that a register would hold.
trait ToWord {
    fn to_word(self) -> Option<u32>;
}

impl ToWord for f32 {
    fn to_word(self) -> Option<u32> {
        Some(self.to_bits())
    }
}

impl ToWord for u32 {
    fn to_word(self) -> Option<u32> {
        Some(self)
    }
}

impl ToWord for i32 {
    fn to_word(self) -> Option<u32> {
        Some(self.cast_unsigned())
    }
}

impl ToWord for bool {
    fn to_word(self) -> Option<u32> {
        Some(self.into())
    }
}

/// The host does not work this operation out.
struct OnDevice;

impl ToWord for OnDevice {
    fn to_word(self) -> Option<u32> {
        None
    }
}

macro_rules! operations {
    (
        |$a:ident, $b:ident, $c:ident, $x:ident, $ua:ident, $ub:ident, $uc:ident, $ib:ident, $ic:ident|
        $($name:ident, $frequency:literal, $wgsl:literal, $on_host:expr;)*
    ) => {
        /// Its number is its opcode.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Operation {
            $($name,)*
        }

        impl Operation {
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            /// Returns roughly how many of a thousand instructions have it. The interpreter finds common ones first.
            pub fn frequency(self) -> u32 {
                match self {
                    $(Self::$name => $frequency,)*
                }
            }

            pub fn wgsl(self) -> &'static str {
                match self {
                    $(Self::$name => $wgsl,)*
                }
            }

            /// Returns `None` for an operation that only the device can do.
            pub fn evaluate(self, operands: [u32; 3]) -> Option<u32> {
                let [$ua, $ub, $uc] = operands;
                let [$a, $b, $c] = operands.map(f32::from_bits);
                let [_, $ib, $ic] = operands.map(u32::cast_signed);
                let $x = $a * $b + $c;
                match self {
                    $(Self::$name => $on_host.to_word(),)*
                }
            }
        }
    };
}

operations! {
    |a, b, c, x, ua, ub, uc, ib, ic|
    // These are cheap enough to work out for every instruction, as some drivers do.
    MultiplyAdd, 520, "x", x;
    SubtractProduct, 20, "fma(-a, b, c)", c - a * b;
    MultiplySubtract, 10, "fma(a, b, -c)", a * b - c;
    Move, 40, "ub", ub;
    Minimum, 30, "min(a + b, c)", (a + b).min(c);
    Maximum, 40, "max(a + b, c)", (a + b).max(c);
    Absolute, 20, "abs(x)", x.abs();
    AbsoluteAdd, 20, "abs(a + b) + c", (a + b).abs() + c;
    Length, 30, "sqrt(a * a + b * b + c * c)", (a * a + b * b + c * c).sqrt();
    Floor, 15, "floor(x)", x.floor();
    Fract, 20, "fract(x)", x - x.floor();
    Modulo, 10, "a - c * floor(a * b)", a - c * (a * b).floor();
    Saturate, 10, "saturate(x)", clamp(x, 0.0, 1.0);
    Mix, 20, "mix(b, c, a)", b * (1.0 - a) + c * a;
    Divide, 8, "b / c", b / c;
    DivideAdd, 4, "a / b + c", a / b + c;
    SquareRoot, 5, "sqrt(x)", x.sqrt();
    InverseSquareRoot, 5, "inverseSqrt(x)", x.sqrt().recip();
    Select, 20, "select(uc, ub, ua != Words())", if ua != 0 { ub } else { uc };
    Less, 12, "Words(b < c)", b < c;
    MultiplyAddInt, 15, "ua * ub + uc", ua.wrapping_mul(ub).wrapping_add(uc);
    FromInt, 4, "Floats(ib)", ib as f32;

    // These are common too.
    Sine, 30, "sin(x)", x.sin();
    Cosine, 20, "cos(x)", x.cos();
    Exp, 4, "exp(x)", x.exp();
    Power, 4, "pow(b, c)", (c * b.log2()).exp2();
    Clamp, 4, "clamp(a, b, c)", clamp(a, b, c);
    SmoothStep, 6, "smoothstep(Floats(0), Floats(1), (a - b) / c)", smooth_step((a - b) / c);
    Step, 3, "step(b, c)", f32::from(b <= c);
    Sign, 2, "sign(x)", f32::from(x > 0.0) - f32::from(x < 0.0);
    And, 3, "ub & uc", ub & uc;
    Xor, 2, "ub ^ uc", ub ^ uc;
    ShiftRight, 2, "ub >> (uc & Words(31))", ub.wrapping_shr(uc);

    // These are rare.
    LessEqual, 4, "Words(b <= c)", b <= c;
    Equal, 2, "Words(b == c)", b == c;
    LessInt, 8, "Words(ib < ic)", ib < ic;
    LessUint, 1, "Words(ub < uc)", ub < uc;
    EqualBits, 8, "Words(ub == uc)", ub == uc;
    Or, 3, "ub | uc", ub | uc;
    ToInt, 3, "Integers(x)", x as i32;
    ToUint, 1, "Words(x)", x as u32;
    FromUint, 2, "Floats(ub)", ub as f32;
    Round, 2, "round(x)", x.round_ties_even();
    Ceil, 1, "ceil(x)", x.ceil();
    Trunc, 1, "trunc(x)", x.trunc();
    Remainder, 1, "b % c", b % c;
    Exp2, 2, "exp2(x)", x.exp2();
    Log, 2, "log(x)", x.ln();
    Log2, 1, "log2(x)", x.log2();
    Tan, 1, "tan(x)", x.tan();
    Atan2, 4, "atan2(b, c)", b.atan2(c);
    Atan, 1, "atan(x)", x.atan();
    Asin, 1, "asin(x)", x.asin();
    Acos, 1, "acos(x)", x.acos();
    Sinh, 1, "sinh(x)", x.sinh();
    Cosh, 1, "cosh(x)", x.cosh();
    Tanh, 1, "tanh(x)", x.tanh();
    MinimumInt, 1, "min(ib, ic)", ib.min(ic);
    MaximumInt, 1, "max(ib, ic)", ib.max(ic);
    MinimumUint, 3, "min(ub, uc)", ub.min(uc);
    MaximumUint, 1, "max(ub, uc)", ub.max(uc);
    DivideInt, 1, "ib / ic", ib.checked_div(ic).unwrap_or(ib);
    DivideUint, 1, "ub / uc", ub.checked_div(uc).unwrap_or(ub);
    RemainderInt, 1, "ib % ic", ib.checked_rem(ic).unwrap_or(0);
    RemainderUint, 1, "ub % uc", ub.checked_rem(uc).unwrap_or(0);
    ShiftLeft, 1, "ub << (uc & Words(31))", ub.wrapping_shl(uc);
    ShiftRightInt, 1, "ib >> (uc & Words(31))", ib.wrapping_shr(uc);
    CountOneBits, 1, "countOneBits(ub)", ub.count_ones();
    ReverseBits, 1, "reverseBits(ub)", ub.reverse_bits();
    CountLeadingZeros, 1, "countLeadingZeros(ub)", ub.leading_zeros();

    // From here on, the result is no function of the operands alone.
    LoadTable, 3, "load_table(ub + uc)", OnDevice;
    Load, 4, "load(ub + uc)", OnDevice;
    DpdxFine, 1, "slope(across_fine(b)) / placement.scale.x", OnDevice;
    DpdyFine, 1, "slope(down_fine(b)) / placement.scale.y", OnDevice;
    DpdxCoarse, 1, "slope(across_coarse(b)) / placement.scale.x", OnDevice;
    DpdyCoarse, 1, "slope(down_coarse(b)) / placement.scale.y", OnDevice;
    Store, 3, "store(ub + uc, ua)", OnDevice;
    Discard, 1, "discard_pixels()", OnDevice;
}

impl Operation {
    pub fn is_cheap(self) -> bool {
        self <= Self::FromInt
    }

    pub fn is_common(self) -> bool {
        self < Self::LessEqual
    }

    /// Returns whether it is `x` or a function of that alone.
    pub fn takes_x(self) -> bool {
        self == Self::MultiplyAdd || self.wgsl().ends_with("(x)")
    }

    /// Returns whether a branch can do it, in place of reading its result.
    pub fn is_comparison(self) -> bool {
        self == Self::Less || (Self::LessEqual..=Self::EqualBits).contains(&self)
    }

    /// Returns whether the host's result can stand in for the device's. A hash would turn the smallest difference in
    /// these into another number altogether.
    pub fn can_run_on_host(self) -> bool {
        self < Self::LoadTable && !matches!(self, Self::Sine | Self::Cosine | Self::Divide)
    }

    /// Returns whether it gives the same result wherever it is done, and does nothing else.
    pub fn is_pure(self) -> bool {
        self < Self::Load
    }

    /// Such an operation has no result.
    pub fn has_side_effect(self) -> bool {
        self >= Self::Store
    }
}

/// Unlike [`f32::clamp`], this takes any limits, and makes a NaN the lower one, as GPUs do.
fn clamp(value: f32, low: f32, high: f32) -> f32 {
    value.max(low).min(high)
}

fn smooth_step(share: f32) -> f32 {
    let t = clamp(share, 0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
