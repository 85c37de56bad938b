//! What a SPIR-V binary declares, and how large each entry point is.

use rspirv::binary::{Assemble, ParseState};
use rspirv::dr::{self, Function, Instruction, Operand};
use rspirv::spirv::{Op, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::report::{EntryPoint, SpirvModule};

pub(super) fn describe(binary: &[u8], only: Option<&str>) -> Result<SpirvModule, ParseState> {
    let module = dr::load_bytes(binary)?;
    let (major, minor) = module.header.as_ref().map(dr::ModuleHeader::version).unwrap_or_default();
    let functions: FxHashMap<Word, Size> =
        module.functions.iter().filter_map(|f| Some((f.def_id()?, Size::of(f)))).collect();
    let entry_point = |inst: &Instruction| {
        let [Operand::ExecutionModel(model), Operand::IdRef(id), Operand::LiteralString(name), ..] =
            &inst.operands[..]
        else {
            return None;
        };
        let reached = only.is_none_or(|only| only == name).then(|| reachable(*id, &functions))?;
        Some(EntryPoint {
            name: name.clone(),
            execution_model: format!("{model:?}"),
            functions: reached.len(),
            blocks: reached.iter().map(|size| size.blocks).sum(),
            instructions: reached.iter().map(|size| size.instructions).sum(),
            bytes: reached.iter().map(|size| size.bytes).sum(),
        })
    };
    let first_operands = |insts: &[Instruction]| {
        let name = |inst: &Instruction| match inst.operands.first()? {
            Operand::LiteralString(name) => Some(name.clone()),
            other => Some(other.to_string()),
        };
        insts.iter().filter_map(name).collect()
    };
    Ok(SpirvModule {
        spirv_version: format!("{major}.{minor}"),
        bytes: binary.len(),
        instructions: module.all_inst_iter().count(),
        functions: functions.len(),
        capabilities: first_operands(&module.capabilities),
        extensions: first_operands(&module.extensions),
        entry_points: module.entry_points.iter().filter_map(entry_point).collect(),
    })
}

/// Of one function.
struct Size {
    blocks: usize,
    instructions: usize,
    bytes: usize,
    callees: Vec<Word>,
}

impl Size {
    fn of(f: &Function) -> Self {
        let calls = f.all_inst_iter().filter(|inst| inst.class.opcode == Op::FunctionCall);
        Self {
            blocks: f.blocks.len(),
            instructions: f.all_inst_iter().count(),
            bytes: f.assemble().len() * size_of::<Word>(),
            callees: calls.filter_map(|call| call.operands.first()?.id_ref_any()).collect(),
        }
    }
}

fn reachable(entry: Word, functions: &FxHashMap<Word, Size>) -> Vec<&Size> {
    let (mut reached, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![entry]);
    while let Some(id) = pending.pop() {
        if let Some(size) = functions.get(&id).filter(|_| seen.insert(id)) {
            pending.extend(&size.callees);
            reached.push(size);
        }
    }
    reached
}
