//! This module reads a glTF accessor of any component type as numbers: plain, normalised or sparse.

use std::sync::Arc;

use gltf::Accessor;
use gltf::accessor::{DataType, Dimensions, Item, Iter};

use super::error::damaged;

/// A small file can read the same accessors again and again, through its morph targets and sets of joints.
const MAX_NUMBERS: usize = 1 << 30;

pub struct Accessors<'a> {
    buffers: &'a [Arc<Vec<u8>>],
    numbers_read: usize,
}

impl<'a> Accessors<'a> {
    pub fn new(buffers: &'a [Arc<Vec<u8>>]) -> Self {
        Self { buffers, numbers_read: 0 }
    }

    /// Returns the first `count` elements, which must have `N` components each.
    pub fn floats<const N: usize>(&mut self, accessor: &Accessor, count: usize) -> Result<Vec<[f32; N]>, String> {
        let elements = self.read::<N>(accessor, count)?;
        Ok(elements.as_chunks::<N>().0.iter().map(|element| element.map(|number| number as f32)).collect())
    }

    pub fn indices(&mut self, accessor: &Accessor) -> Result<Vec<u32>, String> {
        Ok(self.read::<1>(accessor, accessor.count())?.into_iter().map(|index| index as u32).collect())
    }

    fn read<const N: usize>(&mut self, accessor: &Accessor, count: usize) -> Result<Vec<f64>, String> {
        let fault = |complaint: &str| damaged(format!("accessor {} {complaint}", accessor.index()));
        if accessor.dimensions().multiplicity() != N {
            return Err(fault("has the wrong type for its use"));
        } else if accessor.count() < count {
            return Err(fault("has too few elements"));
        } else if u32::try_from(accessor.count()).is_err() {
            return Err(fault("has too many elements"));
        } else if accessor.view().and_then(|view| view.stride()).is_some_and(|stride| stride < accessor.size()) {
            return Err(fault("has elements that overlap"));
        } else if accessor.sparse().is_some_and(|sparse| sparse.count() == 0) {
            return Err(fault("has an empty sparse part"));
        }
        self.numbers_read = self.numbers_read.saturating_add(N.saturating_mul(count));
        if self.numbers_read > MAX_NUMBERS {
            return Err(format!("its meshes read more than the limit of {MAX_NUMBERS} numbers"));
        }
        if count == 0 || accessor.view().is_none() && accessor.sparse().is_none() {
            return Ok(vec![0.0; N * count]);
        }
        let (numbers, greatest) = match accessor.data_type() {
            DataType::I8 => (self.components::<i8>(accessor, count), Some(f64::from(i8::MAX))),
            DataType::U8 => (self.components::<u8>(accessor, count), Some(f64::from(u8::MAX))),
            DataType::I16 => (self.components::<i16>(accessor, count), Some(f64::from(i16::MAX))),
            DataType::U16 => (self.components::<u16>(accessor, count), Some(f64::from(u16::MAX))),
            DataType::U32 => (self.components::<u32>(accessor, count), None),
            DataType::F32 => (self.components::<f32>(accessor, count), None),
        };
        let mut numbers = numbers.ok_or_else(|| fault("reaches past its data"))?;
        if let Some(greatest) = greatest.filter(|_| accessor.normalized()) {
            numbers.iter_mut().for_each(|number| *number = (*number / greatest).max(-1.0));
        }
        Ok(numbers)
    }

    fn components<T: Item + Copy + Into<f64>>(&self, accessor: &Accessor, count: usize) -> Option<Vec<f64>> {
        Some(match accessor.dimensions() {
            Dimensions::Scalar => self.elements::<T>(accessor, count)?.map(T::into).collect(),
            Dimensions::Vec2 => self.elements::<[T; 2]>(accessor, count)?.flatten().map(T::into).collect(),
            Dimensions::Vec3 => self.elements::<[T; 3]>(accessor, count)?.flatten().map(T::into).collect(),
            Dimensions::Vec4 => self.elements::<[T; 4]>(accessor, count)?.flatten().map(T::into).collect(),
            Dimensions::Mat4 => {
                self.elements::<[[T; 4]; 4]>(accessor, count)?.flatten().flatten().map(T::into).collect()
            }
            Dimensions::Mat2 | Dimensions::Mat3 => return None,
        })
    }

    fn elements<T: Item>(&self, accessor: &Accessor, count: usize) -> Option<std::iter::Take<Iter<'a, T>>> {
        let buffers = self.buffers;
        Iter::new(accessor.clone(), |buffer| buffers.get(buffer.index()).map(|bytes| bytes.as_slice()))
            .map(|all| all.take(count))
    }
}
