//! This module adds the code that paints one value of a fragment stage into a storage texture.

use naga::{AddressSpace, BinaryOperator, BuiltIn, Expression, Module, Scalar, ScalarKind, Statement, TypeInner};

use super::layout::PROBE_BINDING;
use super::marked_module::{MarkedModule, part_as_vec4};
use super::site::{SitePart, SiteRole};
use crate::ir::{self, Global, Value, Writer};

/// A pixel at which the value was never computed has this in its first channel.
pub const UNPAINTED: f32 = -3e38;

/// Makes a fragment stage that was extracted from `marked` paint one part of one site's value. Given none, it paints
/// the iterations of all its loops.
pub fn add_painting(module: &mut Module, marked: &MarkedModule, painted: Option<SitePart>) {
    let color_type = ir::add_type(module, ir::vec4(Scalar::F32));
    let color = ir::add_private(module, ir::vec4(Scalar::F32));
    marked.insert_at_sites(module, |writer, site, value| match (painted, value) {
        (Some(wanted), Some(value)) if wanted.site == site => {
            let part = &marked.sites[site].parts[wanted.part];
            let to_floats = |writer: &mut Writer, value| writer.convert(value, ScalarKind::Float);
            let value = part_as_vec4(writer, value, part, color_type, to_floats);
            writer.set(color, value);
        }
        (None, _) if marked.sites[site].role == SiteRole::Round => {
            let count = writer.get(color);
            let one = splat(writer, 1.0);
            let count = writer.binary(count, BinaryOperator::Add, one);
            writer.set(color, count);
        }
        _ => {}
    });
    paint_at_the_end(module, color, if painted.is_some() { UNPAINTED } else { 0.0 });
}

fn splat(writer: &mut Writer, number: f32) -> Value {
    let value = writer.emit(Expression::Literal(naga::Literal::F32(number)));
    writer.splat4(value)
}

/// Starts `color` at `initial`, and stores it at the fragment's pixel in the end. A discarded fragment paints nothing.
fn paint_at_the_end(module: &mut Module, color: Global, initial: f32) {
    let class =
        naga::ImageClass::Storage { format: naga::StorageFormat::Rgba32Float, access: naga::StorageAccess::STORE };
    let image = TypeInner::Image { dim: naga::ImageDimension::D2, arrayed: false, class };
    let image = ir::add_global(module, image, AddressSpace::Handle, Some(PROBE_BINDING));
    let position_type = ir::add_type(module, ir::vec4(Scalar::F32));
    ir::wrap_entry_point(module, 0, |wrapper| {
        let initial = splat(&mut wrapper.writer, initial);
        wrapper.writer.set(color, initial);
        let result = wrapper.call();
        let vector = wrapper.builtin(BuiltIn::Position { invariant: false }, position_type);
        let writer = &mut wrapper.writer;
        let pattern = naga::SwizzleComponent::XYZW;
        let pixel = writer.emit(Expression::Swizzle { size: naga::VectorSize::Bi, vector, pattern });
        let coordinate = writer.convert(pixel, ScalarKind::Sint);
        let image = writer.emit(Expression::GlobalVariable(image));
        let value = writer.get(color);
        writer.push(Statement::ImageStore { image, coordinate, array_index: None, value });
        result
    });
}
