//! Gives the textures that hold an ordinary picture the type `texture_2d`.

use std::borrow::Cow;

use naga::{
    Expression, ImageClass, ImageDimension, ImageQuery, Literal, Module, Scalar, ScalarKind, Statement, TypeInner,
    VectorSize,
};

use crate::ir::{self, Editor, Value};

fn is_external(ty: &TypeInner) -> bool {
    matches!(ty, TypeInner::Image { class: ImageClass::External, .. })
}

fn is_1d(ty: &TypeInner) -> bool {
    matches!(ty, TypeInner::Image { dim: ImageDimension::D1, .. })
}

/// A `texture_external` is a browser's video frame, which is an ordinary texture here.
pub fn replace_external(module: &mut Module) {
    if !module.types.iter().any(|(_, ty)| is_external(&ty.inner)) {
        return;
    }
    ir::edit_functions(module, |editor| {
        for (handle, mut expression) in editor.expressions() {
            if let Expression::ImageLoad { image, level, .. } = &mut expression
                && is_external(editor.type_of(*image))
            {
                *level = Some(editor.splat(Literal::I32(0), None));
                editor.replace(handle, expression);
            }
        }
    });
    ir::replace_types(module, |_, ty, _| {
        if let TypeInner::Image { class: class @ ImageClass::External, .. } = &mut ty.inner {
            *class = ImageClass::Sampled { kind: ScalarKind::Float, multi: false };
        }
    });
}

/// A real `texture_1d` can have no mipmaps, cannot be drawn into, and is missing from OpenGL ES.
/// So it becomes the first row of a `texture_2d`, which any image, buffer or sound can fill.
pub fn widen_1d_textures(module: &mut Cow<Module>) {
    if !module.types.iter().any(|(_, ty)| is_1d(&ty.inner)) {
        return;
    }
    let module = module.to_mut();
    ir::edit_functions(module, |editor| {
        for (handle, mut expression) in editor.expressions() {
            match &mut expression {
                Expression::ImageSample { image, coordinate, .. } | Expression::ImageLoad { image, coordinate, .. }
                    if is_1d(editor.type_of(*image)) =>
                {
                    *coordinate = in_first_row(editor, *image, *coordinate);
                }
                Expression::ImageQuery { image, query: ImageQuery::Size { .. } } if is_1d(editor.type_of(*image)) => {
                    expression = Expression::AccessIndex { base: editor.add(expression.clone()), index: 0 };
                }
                _ => continue,
            }
            editor.replace(handle, expression);
        }
        let mut body = std::mem::take(&mut editor.function.body);
        ir::visit_mut(&mut body, &mut |statement, _| {
            if let Statement::ImageStore { image, coordinate, .. } = statement
                && is_1d(editor.type_of(*image))
            {
                *coordinate = in_first_row(editor, *image, *coordinate);
            }
        });
        editor.function.body = body;
    });
    ir::replace_types(module, |_, ty, _| {
        if let TypeInner::Image { dim: dim @ ImageDimension::D1, .. } = &mut ty.inner {
            *dim = ImageDimension::D2;
        }
    });
}

fn in_first_row(editor: &mut Editor, image: Value, x: Value) -> Value {
    let scalar = editor.type_of(x).scalar().unwrap_or(Scalar::F32);
    let y = if scalar == Scalar::F32 {
        // The row's centre is half a texel down.
        let size = editor.add(Expression::ImageQuery { image, query: ImageQuery::Size { level: None } });
        let height = editor.add(Expression::AccessIndex { base: size, index: 1 });
        let height = editor.convert(height, Scalar::F32);
        let half = editor.splat(Literal::F32(0.5), None);
        editor.binary(half, naga::BinaryOperator::Divide, height)
    } else {
        let ty = ir::add_type(editor.module, TypeInner::Scalar(scalar));
        editor.add(Expression::ZeroValue(ty))
    };
    let ty = ir::add_type(editor.module, TypeInner::Vector { size: VectorSize::Bi, scalar });
    editor.add(Expression::Compose { ty, components: vec![x, y] })
}
