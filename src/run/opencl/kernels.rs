//! Reads the signatures of a SPIR-V module's kernels, which a driver need not tell.

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{AddressingModel, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::job::KernelStats;
use crate::run::{Error, ErrorKind, Parameter, ParameterKind, Signature};

/// What a parameter of some type takes.
#[derive(Clone)]
struct Type {
    kind: ParameterKind,
    name: Option<String>,
    size: usize,
    align: usize,
}

pub(super) fn signatures(spirv: &[u8]) -> Result<Vec<Signature>, Error> {
    let malformed = |problem: &dyn std::fmt::Display| {
        ErrorKind::Load.because(format!("cannot load the SPIR-V: {problem}"))
    };
    let module = rspirv::dr::load_bytes(spirv).map_err(|error| malformed(&error))?;
    let types = types(&module);
    let names: FxHashMap<Word, &str> = (module.debug_names.iter())
        .filter_map(|it| match &it.operands[..] {
            [Operand::IdRef(id), Operand::LiteralString(name)] => Some((*id, name.as_str())),
            _ => None,
        })
        .collect();
    let functions: FxHashMap<_, _> =
        module.functions.iter().map(|it| (it.def_id(), &it.parameters)).collect();
    let required_groups: FxHashMap<_, _> = module.execution_modes.iter().filter_map(required_group).collect();
    let parameter = |it: &Instruction| {
        let ty = it.result_type.and_then(|id| types.get(&id));
        Parameter {
            kind: ty.map_or(ParameterKind::Opaque, |ty| ty.kind),
            name: it.result_id.and_then(|id| names.get(&id)).map(|&name| name.to_owned()),
            type_name: ty.and_then(|ty| ty.name.clone()),
        }
    };
    let signature = |entry: &Instruction| match &entry.operands[..] {
        [
            Operand::ExecutionModel(ExecutionModel::Kernel),
            Operand::IdRef(id),
            Operand::LiteralString(name),
            ..,
        ] => {
            let parameters =
                functions.get(&Some(*id)).ok_or_else(|| malformed(&format!("`{name}` is missing")))?;
            Ok(Signature {
                stats: KernelStats::named(name),
                parameters: parameters.iter().map(parameter).collect(),
                required_group: required_groups.get(id).copied(),
                // The driver has the last word on these.
                largest_group: u32::MAX,
                uniform_groups: false,
            })
        }
        _ => Err(malformed(&"it has an entry point that is not an OpenCL kernel")),
    };
    module.entry_points.iter().map(signature).collect()
}

fn required_group(mode: &Instruction) -> Option<(Word, [u32; 3])> {
    use Operand::LiteralBit32 as Size;
    match mode.operands[..] {
        [
            Operand::IdRef(id),
            Operand::ExecutionMode(ExecutionMode::LocalSize),
            Size(x @ 1..),
            Size(y @ 1..),
            Size(z @ 1..),
        ] => Some((id, [x, y, z])),
        _ => None,
    }
}

/// Types have OpenCL C's layout. Each is defined before it is used.
fn types(module: &Module) -> FxHashMap<Word, Type> {
    use Operand::{IdRef, LiteralBit32, LiteralBit64};
    let is_narrow =
        module.memory_model.iter().any(|it| it.operands.contains(&AddressingModel::Physical32.into()));
    let pointer_size = if is_narrow { 4 } else { 8 };
    let packed: FxHashSet<Word> = (module.annotations.iter())
        .filter(|it| it.operands.contains(&Decoration::CPacked.into()))
        .filter_map(|it| it.operands.first()?.id_ref_any())
        .collect();
    let (mut types, mut lengths) = (FxHashMap::<Word, Type>::default(), FxHashMap::default());
    for it in &module.types_global_values {
        let Some(id) = it.result_id else { continue };
        if let (Op::Constant, [LiteralBit32(_) | LiteralBit64(_)]) = (it.class.opcode, &it.operands[..]) {
            let length = if let LiteralBit32(narrow) = it.operands[0] {
                narrow.into()
            } else {
                it.operands[0].unwrap_literal_bit64()
            };
            lengths.insert(id, length as usize);
        }
        let ty = || match (it.class.opcode, &it.operands[..]) {
            (Op::TypeInt | Op::TypeFloat, &[LiteralBit32(bits @ (8 | 16 | 32 | 64)), ..]) => {
                let names = if it.class.opcode == Op::TypeInt {
                    ["char", "short", "int", "long"]
                } else {
                    ["float8", "half", "float", "double"]
                };
                Some(Type::value(
                    Some(names[bits.ilog2() as usize - 3].into()),
                    bits as usize / 8,
                    bits as usize / 8,
                ))
            }
            (Op::TypeVector, &[IdRef(element), LiteralBit32(count @ 1..=16)]) => {
                let element = types.get(&element)?;
                let size = element.size.checked_mul(count.next_power_of_two() as usize)?;
                Some(Type::value(element.name.as_ref().map(|name| format!("{name}{count}")), size, size))
            }
            (Op::TypeArray, [IdRef(element), IdRef(length)]) => {
                let element = types.get(element)?;
                Some(Type::value(None, element.size.checked_mul(*lengths.get(length)?)?, element.align))
            }
            (Op::TypeStruct, fields) => {
                let (mut size, mut align) = (0usize, 1);
                for field in fields {
                    let field = types.get(&field.id_ref_any()?)?;
                    let field_align = if packed.contains(&id) { 1 } else { field.align };
                    size = size.checked_next_multiple_of(field_align)?.checked_add(field.size)?;
                    align = align.max(field_align);
                }
                Some(Type::value(None, size.checked_next_multiple_of(align)?, align))
            }
            (Op::TypeImage, _) => {
                Some(Type { kind: ParameterKind::Image, ..Type::value(None, pointer_size, pointer_size) })
            }
            (Op::TypeSampler, _) => {
                Some(Type { kind: ParameterKind::Sampler, ..Type::value(None, pointer_size, pointer_size) })
            }
            (Op::TypePointer, &[Operand::StorageClass(class), IdRef(pointee)]) => {
                let kind = match class {
                    // That is how a struct is passed by value.
                    StorageClass::Function => ParameterKind::Value(types.get(&pointee)?.size),
                    StorageClass::Workgroup => ParameterKind::Local,
                    _ => ParameterKind::Buffer,
                };
                Some(Type { kind, name: None, size: pointer_size, align: pointer_size })
            }
            _ => None,
        };
        if let Some(ty) = ty() {
            types.insert(id, ty);
        }
    }
    types
}

impl Type {
    fn value(name: Option<String>, size: usize, align: usize) -> Self {
        Self { kind: ParameterKind::Value(size), name, size, align }
    }
}
