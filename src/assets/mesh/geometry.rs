//! This module holds a mesh of triangles, and generates the normals and tangents that a file left out.

use glam::{Mat3, Mat4, Vec3, Vec4};

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Vertex {
    pub position: [f32; 3],
    /// The origin is at the top left of the image.
    pub uv: [f32; 2],
    pub normal: [f32; 3],
    /// `cross(normal, tangent.xyz) * tangent.w` points up the image, as in glTF.
    pub tangent: [f32; 4],
    pub color: [f32; 4],
    /// This is the second set of uvs, which light maps often use.
    pub uv2: [f32; 2],
}

impl Vertex {
    pub fn at(position: [f32; 3]) -> Self {
        Self { position, uv: [0.0; 2], normal: [0.0; 3], tangent: [0.0; 4], color: [1.0; 4], uv2: [0.0; 2] }
    }
}

#[derive(Clone, Copy)]
struct Transform {
    matrix: Mat4,
    for_normals: Mat3,
    mirrors: bool,
}

impl Transform {
    fn new(matrix: Mat4) -> Self {
        let linear = Mat3::from_mat4(matrix);
        Self { matrix, for_normals: linear.inverse_or_zero().transpose(), mirrors: linear.determinant() < 0.0 }
    }

    fn apply(&self, vertex: &mut Vertex) {
        let tangent = Vec4::from(vertex.tangent);
        let handedness = if self.mirrors { -tangent.w } else { tangent.w };
        vertex.position = self.matrix.transform_point3(vertex.position.into()).into();
        vertex.normal = (self.for_normals * Vec3::from(vertex.normal)).normalize_or(Vec3::Y).into();
        vertex.tangent =
            self.matrix.transform_vector3(tangent.truncate()).normalize_or(Vec3::X).extend(handedness).into();
    }
}

#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    /// The corners run anticlockwise, as seen from the front.
    pub triangles: Vec<[u32; 3]>,
}

/// The place and size of the box around some points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub centre: Vec3,
    pub longest_side: f32,
}

impl Bounds {
    /// The built-in shapes have these bounds, from -1 to 1.
    pub const UNIT: Self = Self { centre: Vec3::ZERO, longest_side: 2.0 };

    pub(super) fn of<'a>(vertices: impl IntoIterator<Item = &'a Vertex>) -> Self {
        let points = vertices.into_iter().map(|vertex| Vec3::from(vertex.position)).filter(|point| point.is_finite());
        let widen = |(least, greatest): (Vec3, Vec3), point| (least.min(point), greatest.max(point));
        let (least, greatest) = points.fold((Vec3::MAX, Vec3::MIN), widen);
        Self { centre: (least + greatest) / 2.0, longest_side: (greatest - least).max_element().max(1e-9) }
    }
}

impl Mesh {
    pub fn append(&mut self, other: Self) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(other.vertices);
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|index| index + first)));
    }

    /// Gives each triangle vertices of its own, so that normals come out flat.
    pub fn unweld(&mut self) {
        self.vertices = self.triangles.as_flattened().iter().map(|&index| self.vertices[index as usize]).collect();
        self.triangles =
            (0..self.triangles.len() as u32).map(|triangle| [0, 1, 2].map(|corner| 3 * triangle + corner)).collect();
    }

    pub fn generate_normals(&mut self) {
        for vertex in &mut self.vertices {
            vertex.normal = [0.0; 3];
        }
        self.generate_missing_normals();
    }

    /// Gives each vertex whose normal is zero the mean of its triangles' normals, weighted by area.
    pub fn generate_missing_normals(&mut self) {
        let mut sums = vec![Vec3::ZERO; self.vertices.len()];
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|index| Vec3::from(self.vertices[index as usize].position));
            for &index in triangle {
                sums[index as usize] += (b - a).cross(c - a);
            }
        }
        for (vertex, sum) in self.vertices.iter_mut().zip(sums).filter(|(vertex, _)| vertex.normal == [0.0; 3]) {
            vertex.normal = sum.normalize_or(Vec3::Y).into();
        }
    }

    /// Uses MikkTSpace, which is what normal maps are baked for.
    pub fn generate_tangents(&mut self) {
        for vertex in &mut self.vertices {
            vertex.tangent =
                Vec3::from(vertex.normal).normalize_or(Vec3::Y).any_orthonormal_vector().extend(1.0).into();
        }
        if self.vertices.iter().any(|vertex| vertex.uv != [0.0; 2]) {
            // Where MikkTSpace fails, the arbitrary tangents from above stay.
            let _ = bevy_mikktspace::generate_tangents(self);
        }
    }

    pub fn transform(&mut self, matrix: Mat4) {
        let transform = Transform::new(matrix);
        self.transform_by(|_| transform);
    }

    /// Moves each vertex by a matrix of its own.
    pub fn transform_each(&mut self, matrices: &[Mat4]) {
        self.transform_by(|index| Transform::new(matrices[index]));
    }

    fn transform_by(&mut self, transform_of: impl Fn(usize) -> Transform) {
        for (index, vertex) in self.vertices.iter_mut().enumerate() {
            transform_of(index).apply(vertex);
        }
        // A mirror would turn a triangle's front to the inside.
        for triangle in self.triangles.iter_mut().filter(|triangle| transform_of(triangle[0] as usize).mirrors) {
            triangle.reverse();
        }
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(&self.vertices)
    }

    fn corner(&self, triangle: usize, corner: usize) -> usize {
        self.triangles[triangle][corner] as usize
    }
}

impl bevy_mikktspace::Geometry for Mesh {
    fn num_faces(&self) -> usize {
        self.triangles.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertices[self.corner(face, corner)].position
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertices[self.corner(face, corner)].normal
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let [u, v] = self.vertices[self.corner(face, corner)].uv;
        [u, 1.0 - v]
    }

    fn set_tangent(&mut self, space: Option<bevy_mikktspace::TangentSpace>, face: usize, corner: usize) {
        let index = self.corner(face, corner);
        let vertex = &mut self.vertices[index];
        // A face with no uvs of its own gets a fixed tangent from MikkTSpace, which may lie along its normal.
        let is_usable = |tangent: &[f32; 4]| {
            Vec3::from_slice(tangent).cross(Vec3::from(vertex.normal).normalize_or_zero()).length() > 0.99
        };
        if let Some(tangent) = space.map(|space| space.tangent_encoded()).filter(is_usable) {
            vertex.tangent = tangent;
        }
    }
}
