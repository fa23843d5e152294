//! Describes the numeric types that a parameter or a host-filled value can have.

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
    /// Each column starts this many bytes after the one before.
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

    /// Tells whether it is a scalar or a vector whose number of components is in `sizes`.
    pub fn is_sized(self, sizes: std::ops::RangeInclusive<usize>) -> bool {
        self.columns == 1 && sizes.contains(&self.rows)
    }

    /// Returns the least and the greatest value that one component can hold.
    pub fn limits(self) -> [f64; 2] {
        match self.scalar {
            Scalar::F32 => [f32::MIN.into(), f32::MAX.into()],
            Scalar::F16 => [half::f16::MIN.into(), half::f16::MAX.into()],
            Scalar::I32 => [i32::MIN.into(), i32::MAX.into()],
            Scalar::U32 => [0.0, u32::MAX.into()],
            Scalar::Bool => [0.0, 1.0],
        }
    }

    /// Returns the closest value that fits. A float becomes the shortest decimal that gives the same `f32`.
    pub fn nearest(self, number: f64) -> f64 {
        let [least, greatest] = self.limits();
        let number = if number.is_nan() { 0.0 } else { number.clamp(least, greatest) };
        let nearest =
            if self.is_float() { (number as f32).to_string().parse().unwrap_or(number) } else { number.round() };
        // Adding zero turns -0 into 0.
        nearest + 0.0
    }

    /// Reads the first column from the start of `bytes`.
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

#[cfg(test)]
mod tests {
    use super::*;

    fn single(scalar: Scalar) -> Shape {
        Shape { scalar, ..Shape::floats(1) }
    }

    #[test]
    fn the_nearest_value_fits_the_type() {
        assert_eq!(single(Scalar::F32).nearest(0.1 + 0.2), 0.3);
        assert_eq!(single(Scalar::F32).nearest(f64::NAN), 0.0);
        assert_eq!(single(Scalar::F16).nearest(1e9), 65504.0);
        assert_eq!(single(Scalar::U32).nearest(-3.0), 0.0);
        assert_eq!(single(Scalar::I32).nearest(-2.6), -3.0);
        assert!(single(Scalar::I32).nearest(-0.2).is_sign_positive());
    }

    #[test]
    fn the_columns_of_a_mat3_are_padded_to_four_floats() {
        let three = naga::VectorSize::Tri;
        let shape = Shape::of(&naga::TypeInner::Matrix { columns: three, rows: three, scalar: naga::Scalar::F32 });
        let mut floats = [-1_f32; 12];
        shape.unwrap().write(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0], bytemuck::cast_slice_mut(&mut floats));
        assert_eq!(floats, [1.0, 2.0, 3.0, -1.0, 4.0, 5.0, 6.0, -1.0, 7.0, 8.0, 9.0, -1.0]);
    }

    #[test]
    fn each_scalar_type_has_its_own_bytes() {
        let cases: [(Scalar, f64, &[u8]); 4] = [
            (Scalar::F32, -2.0, &[0, 0, 0, 0xc0]),
            (Scalar::F16, -2.0, &[0, 0xc0]),
            (Scalar::I32, -2.0, &[0xfe, 0xff, 0xff, 0xff]),
            (Scalar::U32, 258.0, &[2, 1, 0, 0]),
        ];
        for (scalar, number, expected) in cases {
            let mut bytes = vec![0; expected.len()];
            single(scalar).write(&[number], &mut bytes);
            assert_eq!(bytes, expected);
            assert_eq!(single(scalar).read(expected), Some(vec![number]));
            assert_eq!(single(scalar).read(&expected[1..]), None);
        }
    }
}
