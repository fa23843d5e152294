//! The arithmetic of WGSL's built-in functions, which GLSL shares. A matrix's numbers go column by column.

/// A function that works on each component by itself.
pub fn scalar(name: &str, arguments: &[f64]) -> Option<f64> {
    Some(match (name, arguments) {
        ("abs", [x]) => x.abs(),
        ("sign", [x]) => f64::from(*x > 0.0) - f64::from(*x < 0.0),
        ("min", [a, b]) => a.min(*b),
        ("max", [a, b]) => a.max(*b),
        ("clamp", [x, low, high]) => x.max(*low).min(*high),
        ("acos", [x]) => x.acos(),
        ("acosh", [x]) => x.acosh(),
        ("asin", [x]) => x.asin(),
        ("asinh", [x]) => x.asinh(),
        ("atan", [x]) => x.atan(),
        ("atanh", [x]) => x.atanh(),
        ("atan2", [y, x]) => y.atan2(*x),
        ("ceil", [x]) => x.ceil(),
        ("cos", [x]) => x.cos(),
        ("cosh", [x]) => x.cosh(),
        ("degrees", [x]) => x.to_degrees(),
        ("exp", [x]) => x.exp(),
        ("exp2", [x]) => x.exp2(),
        ("floor", [x]) => x.floor(),
        ("fma", [a, b, c]) => a.mul_add(*b, *c),
        ("fract", [x]) => x - x.floor(),
        ("inverseSqrt", [x]) => x.sqrt().recip(),
        ("log", [x]) => x.ln(),
        ("log2", [x]) => x.log2(),
        ("mix", [a, b, share]) => a * (1.0 - share) + b * share,
        ("pow", [x, y]) => x.powf(*y),
        ("quantizeToF16", [x]) => half::f16::from_f64(*x).into(),
        ("radians", [x]) => x.to_radians(),
        ("round", [x]) => x.round_ties_even(),
        ("saturate", [x]) => x.clamp(0.0, 1.0),
        ("sin", [x]) => x.sin(),
        ("sinh", [x]) => x.sinh(),
        ("smoothstep", [low, high, x]) if low != high => {
            let share = ((x - low) / (high - low)).clamp(0.0, 1.0);
            share * share * (3.0 - 2.0 * share)
        }
        ("sqrt", [x]) => x.sqrt(),
        ("step", [edge, x]) => f64::from(edge <= x),
        ("tan", [x]) => x.tan(),
        ("tanh", [x]) => x.tanh(),
        ("trunc", [x]) => x.trunc(),
        _ => return None,
    })
}

/// A function of whole vectors.
pub fn geometric(name: &str, arguments: &[&[f64]]) -> Option<Vec<f64>> {
    let weighted = |a: &[f64], a_weight: f64, b: &[f64], b_weight: f64| -> Vec<f64> {
        a.iter().zip(b).map(|(a, b)| a * a_weight + b * b_weight).collect()
    };
    let scaled = |vector: &[f64], factor: f64| -> Vec<f64> { vector.iter().map(|x| x * factor).collect() };
    let length = |vector: &[f64]| dot(vector, vector).sqrt();
    Some(match (name, arguments) {
        ("length", [vector]) => vec![length(vector)],
        ("distance", [a, b]) => vec![length(&weighted(a, 1.0, b, -1.0))],
        ("normalize", [vector]) => scaled(vector, length(vector).recip()),
        ("cross", [a, b]) if a.len() == 3 && b.len() == 3 => {
            [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]).into()
        }
        ("faceForward", [vector, a, b]) => scaled(vector, if dot(a, b) < 0.0 { 1.0 } else { -1.0 }),
        ("reflect", [incident, normal]) => weighted(incident, 1.0, normal, -2.0 * dot(normal, incident)),
        ("refract", [incident, normal, [ratio]]) => {
            let cosine = dot(normal, incident);
            let k = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
            if k < 0.0 {
                vec![0.0; incident.len()]
            } else {
                weighted(incident, *ratio, normal, -(ratio * cosine + k.sqrt()))
            }
        }
        _ => return None,
    })
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn transposed(matrix: &[f64], columns: usize) -> Vec<f64> {
    let rows = matrix.len() / columns;
    (0..rows).flat_map(|row| matrix.iter().skip(row).step_by(rows)).copied().collect()
}

/// `left` has `inner` columns, and `right` as many rows. A vector is a row on the left, and a column on the right.
pub fn product(left: &[f64], right: &[f64], inner: usize) -> Vec<f64> {
    let rows = transposed(left, inner);
    right.chunks(inner).flat_map(|column| rows.chunks(inner).map(|row| dot(row, column))).collect()
}

/// Expands along the first column, which is exact for whole numbers.
pub fn determinant(numbers: &[f64], side: usize) -> f64 {
    if side == 1 {
        return numbers[0];
    }
    let term = |row: usize| {
        let minor: Vec<f64> = (side..numbers.len()).filter(|at| at % side != row).map(|at| numbers[at]).collect();
        let sign = if row.is_multiple_of(2) { 1.0 } else { -1.0 };
        sign * numbers[row] * determinant(&minor, side - 1)
    };
    (0..side).map(term).sum()
}
