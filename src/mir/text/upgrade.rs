//! Reads version 1 of MIR text, in which an intrinsic is a call to a declaration.

use crate::mir::{Builder, Context, Function, Inst, Intrinsic, Op, Type, Users, Value};

pub(super) fn resolve_intrinsics(cx: &Context, f: &mut Function) {
    let users = Users::new(f);
    let is_call = |&inst: &Inst| matches!(f.op(inst), Op::Call(_)) && !f.args(inst).is_empty();
    for call in f.all_insts().filter(is_call).collect::<Vec<_>>() {
        let callee = f.callee(call).and_then(|callee| Intrinsic::named(cx.symbols[callee].name.as_bytes()));
        let Some(intrinsic) = callee else { continue };
        let (defs, args, flags) = (f.defs(call).to_vec(), f.args(call)[1..].to_vec(), f.flags(call));
        let b = &mut Builder::before(f, call);
        match defs[..] {
            [pair] if let Type::Aggregate(id) = b.f.ty(pair) => {
                let fields = (0..2).filter_map(|index| cx.types[id].field(index));
                let results: Vec<Value> = fields.map(|ty| b.f.new_value(ty)).collect();
                b.with(flags).intrinsic(intrinsic, &results, &args);
                replace_pair(b, pair, &results, users.of(pair));
            }
            _ => _ = b.with(flags).intrinsic(intrinsic, &defs, &args),
        }
        f.remove_inst(call);
    }
    f.resolve_aliases();
}

/// Builds the struct only for users that do more than take a field, since legal code has none.
fn replace_pair(b: &mut Builder, pair: Value, results: &[Value], users: &[Inst]) {
    let mut is_needed = false;
    for &user in users {
        match (b.f.op(user), b.f.defs(user)) {
            (Op::ExtractValue(index), &[field])
                if let Some(&result) = results.get(index as usize)
                    && b.f.args(user).len() == 1 =>
            {
                b.f.replace_value(field, result);
                b.f.remove_inst(user);
            }
            _ => is_needed = true,
        }
    }
    if is_needed {
        let whole = b.aggregate(b.f.ty(pair), results);
        b.f.replace_value(pair, whole);
    }
}
