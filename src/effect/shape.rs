//! The numeric types that a parameter or a host-filled value can have.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    F32,
    F16,
    I32,
    U32,
    Bool,
}

/// A scalar, a vector (one column) or a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub scalar: Scalar,
    pub columns: usize,
    pub rows: usize,
    /// Bytes from one column to the next.
    pub stride: usize,
}

impl Shape {
    pub const fn floats(rows: usize) -> Self {
        Self { scalar: Scalar::F32, columns: 1, rows, stride: 0 }
    }

    pub fn of(ty: &naga::TypeInner) -> Option<Self> {
        let (scalar, columns, rows, stride) = match *ty {
            naga::TypeInner::Scalar(scalar) => (scalar, 1, 1, 0),
            naga::TypeInner::Vector { size, scalar } => (scalar, 1, size as usize, 0),
            naga::TypeInner::Matrix { columns, rows, scalar } => {
                (scalar, columns as usize, rows as usize, naga::proc::Alignment::from(rows) * u32::from(scalar.width))
            }
            _ => return None,
        };
        let scalar = match scalar {
            naga::Scalar::F32 => Scalar::F32,
            naga::Scalar::F16 => Scalar::F16,
            naga::Scalar::I32 => Scalar::I32,
            naga::Scalar::U32 => Scalar::U32,
            naga::Scalar::BOOL => Scalar::Bool,
            _ => return None,
        };
        Some(Self { scalar, columns, rows, stride: stride as usize })
    }

    pub fn components(self) -> usize {
        self.columns * self.rows
    }

    pub fn is_float(self) -> bool {
        matches!(self.scalar, Scalar::F32 | Scalar::F16)
    }

    /// Whether it is a scalar (1) or a vector with a count of components in `sizes`.
    pub fn is_sized(self, sizes: std::ops::RangeInclusive<usize>) -> bool {
        self.columns == 1 && sizes.contains(&self.rows)
    }

    /// The least and the greatest value that one component can hold.
    pub fn limits(self) -> [f64; 2] {
        match self.scalar {
            Scalar::F32 => [f32::MIN.into(), f32::MAX.into()],
            Scalar::F16 => [half::f16::MIN.into(), half::f16::MAX.into()],
            Scalar::I32 => [i32::MIN.into(), i32::MAX.into()],
            Scalar::U32 => [0.0, u32::MAX.into()],
            Scalar::Bool => [0.0, 1.0],
        }
    }

    /// The closest value that fits. A float becomes the shortest decimal that gives the same `f32`.
    pub fn nearest(self, number: f64) -> f64 {
        let [least, greatest] = self.limits();
        let number = if number.is_nan() { 0.0 } else { number.clamp(least, greatest) };
        // Adding zero turns -0 into 0.
        0.0 + if self.is_float() { (number as f32).to_string().parse().unwrap_or(number) } else { number.round() }
    }

    /// The first column, from the start of `bytes`.
    pub fn read(self, bytes: &[u8]) -> Option<Vec<f64>> {
        let number = |index: usize| {
            let word = || Some(u32::from_le_bytes(*bytes.as_chunks().0.get(index)?));
            Some(match self.scalar {
                Scalar::F32 => f32::from_bits(word()?).into(),
                Scalar::F16 => half::f16::from_le_bytes(*bytes.as_chunks().0.get(index)?).into(),
                Scalar::I32 => word()?.cast_signed().into(),
                Scalar::U32 | Scalar::Bool => word()?.into(),
            })
        };
        (0..self.rows).map(number).collect()
    }

    /// Writes `components`, column by column, at the start of `bytes`.
    pub fn write(self, components: &[f64], bytes: &mut [u8]) {
        let width = if self.scalar == Scalar::F16 { 2 } else { 4 };
        for (index, &number) in components.iter().enumerate().take(self.components()) {
            let bits = match self.scalar {
                Scalar::F32 => (number as f32).to_bits(),
                Scalar::F16 => half::f16::from_f64(number).to_bits().into(),
                Scalar::I32 => (number as i32).cast_unsigned(),
                Scalar::U32 | Scalar::Bool => number as u32,
            };
            let at = index / self.rows * self.stride + index % self.rows * width;
            bytes[at..at + width].copy_from_slice(&bits.to_le_bytes()[..width]);
        }
    }
}

impl std::fmt::Display for Shape {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let scalar = format!("{:?}", self.scalar).to_lowercase();
        match (self.columns, self.rows) {
            (1, 1) => f.write_str(&scalar),
            (1, rows) => write!(f, "vec{rows}<{scalar}>"),
            (columns, rows) => write!(f, "mat{columns}x{rows}<{scalar}>"),
        }
    }
}
