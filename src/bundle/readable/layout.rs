//! This module makes the structs in uniforms and buffers lie in memory as they do in WGSL.

use anyhow::{Context, Result, bail, ensure};
use naga::TypeInner;

use super::target::Target;
use super::writer::Writer;
use crate::semantics::{Shape, Type};
use crate::syntax::Variable;

const WORD: u32 = 4;
/// A uniform is made of rows of this many bytes.
const ROW: u32 = 16;
const MOST_PADDING: u32 = 64;

pub fn vector_alignment(length: usize) -> u32 {
    WORD * (length as u32).next_power_of_two()
}

impl<'t> Writer<'t> {
    /// Returns the offset of each member of a struct, and then its size.
    pub(super) fn offsets(&self, name: &str) -> Result<Vec<u32>> {
        let Some(TypeInner::Struct { members, span }) = self.structs.get(name) else { bail!("the layout of `{name}`") };
        Ok(members.iter().map(|member| member.offset).chain([*span]).collect())
    }

    pub fn type_of_variable(&self, variable: &'t Variable) -> Result<Type<'t>> {
        let ty = self.semantics.type_of_variable(variable);
        ty.with_context(|| format!("the type of `{}`", self.tree.text_of(variable.name)))
    }

    /// Returns how far apart the elements of an array of `ty` lie.
    pub(super) fn stride(&self, ty: &Type) -> Result<u32> {
        Ok(match ty {
            Type::Numeric(Shape::Vector(length), _) => vector_alignment(*length),
            Type::Numeric(Shape::Matrix { columns, rows }, _) => *columns as u32 * vector_alignment(*rows),
            Type::Array(element, length) => self.stride(element)? * length.unwrap_or(1) as u32,
            Type::Struct { name, .. } => self.offsets(name)?.pop().unwrap_or(0),
            _ => WORD,
        })
    }

    /// Returns the alignment that GLSL gives a type, which is WGSL's without `@align`.
    fn alignment(&self, ty: &Type<'t>) -> Result<u32> {
        Ok(match ty {
            Type::Numeric(Shape::Vector(length) | Shape::Matrix { rows: length, .. }, _) => vector_alignment(*length),
            Type::Array(element, _) => self.alignment(element)?,
            Type::Struct { members, .. } => members.iter().try_fold(WORD, |most, member| {
                anyhow::Ok(most.max(self.alignment(&self.type_of_variable(member)?)?))
            })?,
            _ => WORD,
        })
    }

    /// Returns where the other language starts a member that follows `end`, and how many bytes it then counts.
    fn natural_place(&self, ty: &Type<'t>, end: u32) -> Result<(u32, u32)> {
        let size = match (self.target, ty) {
            (_, Type::Numeric(Shape::Vector(length), _)) => WORD * *length as u32,
            // HLSL leaves the rest of a last row free.
            (Target::Hlsl, Type::Numeric(Shape::Matrix { columns, rows }, _)) => {
                ROW * (*columns as u32 - 1) + WORD * *rows as u32
            }
            (Target::Hlsl, Type::Array(element, _)) => {
                self.stride(ty)? - self.stride(element)? + self.natural_place(element, 0)?.1
            }
            _ => self.stride(ty)?,
        };
        let alignment = match (self.target, ty) {
            (Target::Glsl, _) => self.alignment(ty)?,
            (_, Type::Numeric(Shape::Scalar | Shape::Vector(_), _)) if end % ROW + size <= ROW => WORD,
            _ => ROW,
        };
        Ok((end.next_multiple_of(alignment), size))
    }

    /// Plans the padding of every struct that the engine lays out. Call it before anything is written.
    pub fn keep_layouts(&mut self) -> Result<()> {
        for variable in self.tree.declarations.iter().filter_map(|declaration| declaration.variable()) {
            let is_uniform = matches!(self.address_space(variable), "uniform" | "immediate");
            if is_uniform || self.address_space(variable) == "storage" && self.target == Target::Glsl {
                let ty = self.type_of_variable(variable)?;
                let name = self.tree.text_of(variable.name);
                ensure!(!is_uniform || self.fits_rows(&ty)?, "the layout of the uniform `{name}`");
                self.plan_padding(&ty, 0)?;
            }
        }
        Ok(())
    }

    /// Tells whether each array, struct and column in it has rows of its own, as uniforms need in both languages.
    fn fits_rows(&self, ty: &Type<'t>) -> Result<bool> {
        match ty {
            Type::Numeric(Shape::Matrix { rows, .. }, _) => Ok(*rows > 2),
            Type::Array(element, _) => Ok(self.stride(element)? % ROW == 0 && self.fits_rows(element)?),
            Type::Struct { name, members } => {
                let offsets = self.offsets(name)?;
                for (index, member) in members.iter().enumerate() {
                    let ty = self.type_of_variable(member)?;
                    let is_last = index + 1 == members.len();
                    let room = offsets[index + 1] - offsets[index];
                    let has_rows =
                        offsets[index] % ROW == 0 && (is_last || room >= self.stride(&ty)?.next_multiple_of(ROW));
                    if !self.fits_rows(&ty)? || matches!(ty, Type::Array(..) | Type::Struct { .. }) && !has_rows {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            _ => Ok(true),
        }
    }

    /// `depth` counts the structs and arrays around `ty`. Nothing follows the outermost, so its size does not count.
    fn plan_padding(&mut self, ty: &Type<'t>, depth: usize) -> Result<()> {
        let (name, members) = match ty {
            Type::Array(element, _) => return self.plan_padding(element, depth + 1),
            Type::Struct { name, members } => (*name, *members),
            _ => return Ok(()),
        };
        let offsets = self.offsets(name)?;
        let mut padding = Vec::new();
        let mut end = 0;
        for (member, &offset) in members.iter().zip(&offsets) {
            let ty = self.type_of_variable(member)?;
            self.plan_padding(&ty, depth + 1)?;
            let (natural, size) = self.natural_place(&ty, end)?;
            padding.push(if natural == offset { 0 } else { (offset - end) / WORD });
            end = offset + size;
        }
        let size = offsets[members.len()];
        let natural_size = self.target.either(end, end.next_multiple_of(self.alignment(ty)?));
        padding.push(if depth == 0 || natural_size == size { 0 } else { (size - end) / WORD });
        ensure!(padding.iter().all(|&words| words <= MOST_PADDING), "the gaps in `{name}`");
        if depth > 0 || !self.padding.contains_key(name) {
            self.padding.insert(name, padding);
        }
        Ok(())
    }

    /// Returns the `uniform` of `var<uniform>`, or nothing.
    pub fn address_space(&self, variable: &Variable) -> &'t str {
        variable.address_space.map_or("", |space| self.source_of(space))
    }
}
