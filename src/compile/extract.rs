//! Copies one entry point, and only what it uses, into a module of its own.
//!
//! The copy has no names, hashes without its spans, and numbers everything by first use, so two texts that mean the same
//! give equal copies. It can also lift the numbers out into a uniform buffer: then two texts that differ
//! only in their numbers give equal copies too.

use std::collections::HashMap;

use naga::valid::ModuleInfo;
use naga::{AddressSpace, Expression, Function, GlobalVariable, Handle, Module, Span, Type, TypeInner};

use super::body::Body;
use crate::ir::{self, operands};

/// The group and binding of the buffer of lifted numbers. An effect's own resources go in group 0.
pub const NUMBERS_BINDING: naga::ResourceBinding = naga::ResourceBinding { group: 1, binding: 0 };
/// Fills the 16 KiB that every back end allows a uniform. Further numbers stay in the code.
pub const MAX_NUMBERS: usize = 4096;
/// The buffer starts with this many zeros.
pub const RESERVED_NUMBERS: usize = 1;

/// What the stages of one pipeline have in common.
#[derive(Debug, Default)]
pub struct Shared {
    /// The name of the variable at each binding of group 0, and the stages that use it.
    pub resources: indexmap::IndexMap<String, wgpu::ShaderStages>,
    /// The bits of each lifted number; `None` leaves them in the code.
    pub numbers: Option<Vec<u32>>,
    /// The index there of each float, and the text that it came from.
    pub floats: Vec<(usize, std::ops::Range<usize>)>,
    /// Lavapipe bakes the values of uniforms that steer branches into the code, anew at each draw: that
    /// stalls frames, leaks, and can crash. Mixing each with a zero that it cannot foresee stops it.
    pub disguise_uniforms: bool,
}

/// A construct that the capabilities we validate with should have ruled out.
#[derive(Debug)]
pub struct Unsupported;

pub fn entry_point(from: &Module, info: &ModuleInfo, index: usize, shared: &mut Shared) -> Result<Module, Unsupported> {
    let mut copier = Copier {
        from,
        info,
        zero: None,
        stage: wgpu_naga_bridge::map_naga_stage(from.entry_points[index].stage),
        to: Module::default(),
        shared,
        types: HashMap::new(),
        globals: HashMap::new(),
        functions: HashMap::new(),
        constants: HashMap::new(),
        global_expressions: HashMap::new(),
        global_slots: HashMap::new(),
        numbers: None,
        late_initialisers: Vec::new(),
    };
    for (kind, &ty) in &from.special_types.predeclared_types {
        // Some back ends spell out the members of these, so they keep their names.
        let mut copy = from.types[ty].clone();
        if let TypeInner::Struct { members, .. } = &mut copy.inner {
            members.iter_mut().for_each(|member| member.ty = copier.ty(member.ty));
        }
        let copy = copier.to.types.insert(copy, Span::UNDEFINED);
        copier.types.insert(ty, copy);
        copier.to.special_types.predeclared_types.insert(kind.clone(), copy);
    }
    let entry = &from.entry_points[index];
    let mut body = Body::new(&mut copier, &entry.function, info.get_entry_point(index))?;
    body.initialise_globals()?;
    let function = body.finish();
    copier.to.entry_points.push(naga::EntryPoint {
        name: "main".into(),
        stage: entry.stage,
        early_depth_test: entry.early_depth_test,
        workgroup_size: entry.workgroup_size,
        workgroup_size_overrides: None,
        function,
        mesh_info: None,
        task_payload: None,
        incoming_ray_payload: None,
    });
    Ok(copier.to)
}

type Copies<T> = HashMap<Handle<T>, Handle<T>>;

/// Copies what lives at module scope, each thing once.
pub(super) struct Copier<'a> {
    pub from: &'a Module,
    info: &'a ModuleInfo,
    stage: wgpu::ShaderStages,
    pub to: Module,
    pub shared: &'a mut Shared,
    types: Copies<Type>,
    globals: Copies<GlobalVariable>,
    functions: Copies<Function>,
    constants: Copies<naga::Constant>,
    global_expressions: Copies<Expression>,
    /// Where each number of a constant went.
    pub global_slots: HashMap<Handle<Expression>, u32>,
    numbers: Option<Handle<GlobalVariable>>,
    /// The private variable that disguises uniforms, once one is read.
    pub zero: Option<Handle<GlobalVariable>>,
    /// Private variables whose initialisers are lifted, which the entry point must store instead.
    pub late_initialisers: Vec<(Handle<GlobalVariable>, Handle<Expression>)>,
}

impl Copier<'_> {
    pub fn ty(&mut self, handle: Handle<Type>) -> Handle<Type> {
        if let Some(&copy) = self.types.get(&handle) {
            return copy;
        }
        let mut inner = self.from.types[handle].inner.clone();
        // The copy has no overrides, and by now each has its value.
        if let TypeInner::Array { size, .. } = &mut inner
            && let Ok(naga::proc::IndexableLength::Known(length)) = size.resolve(self.from.to_ctx())
        {
            *size = std::num::NonZeroU32::new(length).map_or(*size, naga::ArraySize::Constant);
        }
        match &mut inner {
            TypeInner::Pointer { base, .. } | TypeInner::Array { base, .. } | TypeInner::BindingArray { base, .. } => {
                *base = self.ty(*base)
            }
            TypeInner::Struct { members, .. } => {
                members.iter_mut().for_each(|member| (member.name, member.ty) = (None, self.ty(member.ty)))
            }
            _ => {}
        }
        let copy = ir::add_type(&mut self.to, inner);
        self.types.insert(handle, copy);
        copy
    }

    /// Whether a constant of this type is a value to tune, rather than a table that is cheaper left in the code.
    pub fn is_small(&self, ty: Handle<Type>) -> bool {
        self.from.types[ty].inner.size(self.from.to_ctx()) <= 256
    }

    pub fn global(&mut self, handle: Handle<GlobalVariable>) -> Result<Handle<GlobalVariable>, Unsupported> {
        if let Some(&copy) = self.globals.get(&handle) {
            return Ok(copy);
        }
        let mut variable = self.from.global_variables[handle].clone();
        let name = variable.name.take().unwrap_or_default();
        let late = variable.init.take_if(|_| self.shared.numbers.is_some() && self.is_small(variable.ty));
        variable.ty = self.ty(variable.ty);
        variable.init = variable.init.map(|init| self.global_expression(init)).transpose()?;
        if let Some(binding) = &mut variable.binding {
            let entry = self.shared.resources.entry(name);
            *binding = naga::ResourceBinding { group: 0, binding: entry.index() as u32 };
            *entry.or_insert(self.stage) |= self.stage;
        }
        let copy = self.to.global_variables.append(variable, Span::UNDEFINED);
        self.late_initialisers.extend(late.map(|init| (copy, init)));
        self.globals.insert(handle, copy);
        Ok(copy)
    }

    pub fn function(&mut self, handle: Handle<Function>) -> Result<Handle<Function>, Unsupported> {
        if let Some(&copy) = self.functions.get(&handle) {
            return Ok(copy);
        }
        let (from, info) = (self.from, self.info);
        let function = Body::new(self, &from.functions[handle], &info[handle])?.finish();
        let copy = self.to.functions.append(function, Span::UNDEFINED);
        self.functions.insert(handle, copy);
        Ok(copy)
    }

    pub fn constant(&mut self, handle: Handle<naga::Constant>) -> Result<Handle<naga::Constant>, Unsupported> {
        if let Some(&copy) = self.constants.get(&handle) {
            return Ok(copy);
        }
        let naga::Constant { ty, init, .. } = self.from.constants[handle];
        let constant = naga::Constant { name: None, ty: self.ty(ty), init: self.global_expression(init)? };
        let copy = self.to.constants.append(constant, Span::UNDEFINED);
        self.constants.insert(handle, copy);
        Ok(copy)
    }

    fn global_expression(&mut self, handle: Handle<Expression>) -> Result<Handle<Expression>, Unsupported> {
        if let Some(&copy) = self.global_expressions.get(&handle) {
            return Ok(copy);
        }
        let mut expression = self.from.global_expressions[handle].clone();
        if let Expression::Constant(constant) = expression {
            return self.global_expression(self.from.constants[constant].init);
        }
        self.retype(&mut expression);
        for operand in operands::of_expression(&mut expression).ok_or(Unsupported)? {
            *operand = self.global_expression(*operand)?;
        }
        let copy = self.to.global_expressions.append(expression, Span::UNDEFINED);
        self.global_expressions.insert(handle, copy);
        Ok(copy)
    }

    /// Points the type that `expression` names, if any, at its copy.
    pub fn retype(&mut self, expression: &mut Expression) {
        if let Some(ty) = operands::named_type(expression) {
            *ty = self.ty(*ty);
        }
    }

    /// The uniform that holds the lifted numbers, four to an element.
    pub fn numbers(&mut self) -> Handle<GlobalVariable> {
        if let Some(numbers) = self.numbers {
            return numbers;
        }
        let base =
            ir::add_type(&mut self.to, TypeInner::Vector { size: naga::VectorSize::Quad, scalar: naga::Scalar::U32 });
        let size = naga::ArraySize::Constant(const { std::num::NonZeroU32::new(MAX_NUMBERS as u32 / 4).unwrap() });
        let numbers = ir::add_global(
            &mut self.to,
            TypeInner::Array { base, size, stride: 16 },
            AddressSpace::Uniform,
            Some(NUMBERS_BINDING),
        );
        *self.numbers.insert(numbers)
    }

    pub fn zero(&mut self) -> Handle<GlobalVariable> {
        let zero = self.zero.unwrap_or_else(|| {
            ir::add_global(&mut self.to, TypeInner::Scalar(naga::Scalar::U32), AddressSpace::Private, None)
        });
        *self.zero.insert(zero)
    }
}
