//! Function bodies, in any instruction set.
//!
//! An instruction is `results = opcode flags operands, blocks`; a phi too lists its inputs first
//! and then the blocks that they come from.

use rustc_hash::FxHashMap;

use super::writer::Labels;
use super::{Reader, Syntax, Writer};
use crate::mir::{Block, Const, Fault, Function, Inst, Loc, Position, Reg, RegSet, Value};

pub(super) fn write<I: Syntax>(f: &Function<I>, w: &mut Writer) {
    let mut body =
        BodyWriter { f, values: Labels::new("%", w.numbers_by_id), blocks: Labels::new("bb.", false) };
    // Labels are handed out in the order of definition, not of first use.
    for block in f.blocks() {
        body.blocks.of(block, f.block_name(block));
    }
    for &value in f.params().iter().chain(f.all_insts().flat_map(|inst| f.defs(inst))) {
        if f.as_reg(value).is_none() {
            body.values.of(value, f.value_name(value));
        }
    }

    w.put("body ").write(&f.symbol).put("(").list(f.params(), |w, &param| body.def(param, w));
    w.put(") ").write(&f.info).put("{\n");
    for block in f.blocks() {
        body.block(block, w);
        w.put(":");
        if f.live_ins[block] != RegSet::default() {
            w.put(" live_in(").list(f.live_ins[block].iter(), write_reg::<I>).put(")");
        }
        w.put("\n");
        f.insts(block).for_each(|inst| body.inst(inst, w));
    }
    w.put("}\n");
}

fn write_reg<I: Syntax>(w: &mut Writer, reg: Reg) {
    w.put("$").put(I::reg_name(reg));
}

struct BodyWriter<'f, I: Syntax> {
    f: &'f Function<I>,
    values: Labels<'f, Value>,
    blocks: Labels<'f, Block>,
}

impl<I: Syntax> BodyWriter<'_, I> {
    fn inst(&mut self, inst: Inst, w: &mut Writer) {
        let f = self.f;
        let (defs, args, targets) = (f.defs(inst), f.args(inst), f.targets(inst));
        w.put("  ").list(defs, |w, &def| self.def(def, w)).put(if defs.is_empty() { "" } else { " = " });
        w.write(&f.op(inst)).flags(&f.flags(inst));
        w.put(if args.is_empty() && targets.is_empty() { "" } else { " " });
        w.list(args, |w, &arg| self.operand(arg, w));
        w.put(if args.is_empty() || targets.is_empty() { "" } else { ", " });
        w.list(targets, |w, &target| self.block(target, w)).put("\n");
    }

    fn block(&mut self, block: Block, w: &mut Writer) {
        if w.numbers_by_id {
            w.put(self.f.block_title(block).escape_debug());
        } else {
            w.put(self.blocks.of(block, self.f.block_name(block)));
        }
    }

    fn def(&mut self, value: Value, w: &mut Writer) {
        self.operand(value, w);
        if self.f.as_reg(value).is_none() {
            w.put(": ").write(&self.f.ty(value));
        }
    }

    fn operand(&mut self, value: Value, w: &mut Writer) {
        let (f, value) = (self.f, self.f.resolve(value));
        if let Some(reg) = f.as_reg(value) {
            write_reg::<I>(w, reg);
        } else if let Some(constant) = f.as_const(value) {
            self.constant(f.ty(value), constant, w);
        } else {
            w.put(self.values.of(value, f.value_name(value)));
        }
    }

    fn constant(&mut self, ty: I::Type, constant: &Const, w: &mut Writer) {
        w.write(&ty).put(" ");
        match constant {
            Const::Undef => _ = w.put("undef"),
            Const::Zero => _ = w.put("zero"),
            Const::Bits(bits) => I::write_bits(ty, *bits, w),
            Const::Composite(parts) => _ = w.put("[").list(parts, |w, &part| self.operand(part, w)).put("]"),
            Const::Address { symbol, offset } => _ = w.write(symbol).property("offset", offset),
            Const::BlockAddress(block) => self.block(*block, w),
        }
    }
}

pub(super) fn read<I: Syntax>(r: &mut Reader) -> Result<Function<I>, Fault> {
    let start = r.loc();
    let f = Function::new(r.expect_word("body")?.read()?);
    let mut body = BodyReader { f, values: FxHashMap::default(), blocks: FxHashMap::default() };
    r.expect("(")?.list(")", |r| body.value(r, Function::add_param))?;
    body.f.info = r.read()?;
    r.expect("{")?.end_line()?;

    // The first reading declares blocks and results, so that the second knows every operand.
    let first_line = r.loc();
    let mut results = Vec::new();
    while !r.at("}") && !r.is_done() {
        if r.at("bb.") {
            body.declare_block(r)?;
        } else if r.at("%") || r.at("$") {
            results.push((r.list("=", |r| body.result(r))?, r.loc()));
        }
        r.skip_line();
    }
    r.rewind(first_line);

    let mut results = results.into_iter();
    while !r.eat("}") {
        let block = body.block_line(r)?;
        while !r.at("bb.") && !r.at("}") {
            let loc = r.loc();
            let declared = (r.at("%") || r.at("$")).then(|| results.next()).flatten();
            let (defs, opcode) = declared.unwrap_or((Vec::new(), loc));
            r.rewind(opcode);
            let inst = body.inst(r, &defs, loc)?;
            body.f.place(inst, Position::End(block));
        }
    }
    r.end_line()?;
    if body.blocks.is_empty() {
        return Err(Fault::invalid("a function body needs at least one block", start));
    }
    Ok(body.f)
}

struct BodyReader<'a, I: Syntax> {
    f: Function<I>,
    values: FxHashMap<&'a str, Value>,
    blocks: FxHashMap<&'a str, Block>,
}

impl<'a, I: Syntax> BodyReader<'a, I> {
    fn declare_block(&mut self, r: &mut Reader<'a>) -> Result<(), Fault> {
        let (loc, label) = (r.loc(), r.label("bb.")?);
        let block = self.f.append_block();
        self.f.set_block_name(block, &label.name);
        match self.blocks.insert(label.key, block) {
            Some(_) => Err(Fault::invalid(format_args!("`bb.{}` is defined twice", label.key), loc)),
            None => Ok(()),
        }
    }

    /// Reads `%name: type`.
    fn value(
        &mut self,
        r: &mut Reader<'a>,
        make: fn(&mut Function<I>, I::Type) -> Value,
    ) -> Result<Value, Fault> {
        let (loc, label) = (r.loc(), r.label("%")?);
        let value = make(&mut self.f, r.expect(":")?.read()?);
        self.f.set_value_name(value, &label.name);
        match self.values.insert(label.key, value) {
            Some(_) => Err(Fault::invalid(format_args!("`%{}` is defined twice", label.key), loc)),
            None => Ok(value),
        }
    }

    fn result(&mut self, r: &mut Reader<'a>) -> Result<Value, Fault> {
        if r.at("$") { self.operand(r) } else { self.value(r, Function::new_value) }
    }

    fn block_line(&mut self, r: &mut Reader<'a>) -> Result<Block, Fault> {
        let block = self.block(r)?;
        if r.expect(":")?.eat_word("live_in") {
            for (reg, _) in r.expect("(")?.list(")", read_reg::<I>)? {
                self.f.live_ins[block].insert(reg);
            }
        }
        r.end_line()?;
        Ok(block)
    }

    fn block(&mut self, r: &mut Reader<'a>) -> Result<Block, Fault> {
        let (loc, key) = (r.loc(), r.label("bb.")?.key);
        self.blocks
            .get(key)
            .copied()
            .ok_or_else(|| Fault::invalid(format_args!("`bb.{key}` is not defined"), loc))
    }

    fn inst(&mut self, r: &mut Reader<'a>, defs: &[Value], loc: Loc) -> Result<Inst, Fault> {
        if u8::try_from(defs.len()).is_err() {
            return Err(Fault::limit("the number of results", u8::MAX.into(), loc));
        }
        let (op, flags) = (r.read()?, r.flags());
        let (mut args, mut targets) = (Vec::new(), Vec::new());
        while !r.at_line_end() {
            if args.len() + targets.len() > 0 {
                r.expect(",")?;
            }
            if r.at("bb.") { targets.push(self.block(r)?) } else { args.push(self.operand(r)?) }
        }
        r.end_line()?;
        let inst = self.f.new_inst(op, defs, &args, loc);
        self.f.set_flags(inst, flags);
        self.f.set_targets(inst, &targets);
        Ok(inst)
    }

    fn operand(&mut self, r: &mut Reader<'a>) -> Result<Value, Fault> {
        if r.at("$") {
            read_reg::<I>(r).map(|(reg, ty)| self.f.reg(ty, reg))
        } else if r.at("%") {
            let (loc, key) = (r.loc(), r.label("%")?.key);
            let value = self.values.get(key).copied();
            value.ok_or_else(|| Fault::invalid(format_args!("`%{key}` is not defined"), loc))
        } else {
            self.constant(r)
        }
    }

    fn constant(&mut self, r: &mut Reader<'a>) -> Result<Value, Fault> {
        let (loc, ty) = (r.loc(), r.read()?);
        let constant = if r.eat_word("undef") {
            Const::Undef
        } else if r.eat_word("zero") {
            Const::Zero
        } else if r.eat("[") {
            Const::Composite(r.list("]", |r| r.nested(|r| self.constant(r)))?.into())
        } else if r.at("@") {
            Const::Address { symbol: r.read()?, offset: r.property("offset")? }
        } else if r.at("bb.") {
            Const::BlockAddress(self.block(r)?)
        } else {
            Const::Bits(I::read_bits(ty, r)?)
        };
        if !I::admits(&r.cx, &self.f, ty, &constant) {
            return Err(Fault::invalid("this constant does not fit its type", loc));
        }
        Ok(self.f.constant(ty, constant))
    }
}

fn read_reg<I: Syntax>(r: &mut Reader) -> Result<(Reg, I::Type), Fault> {
    r.expect("$")?.word_as("a register", I::reg_named)
}
