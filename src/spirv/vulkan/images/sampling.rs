//! OpenCL's samplers, computed as its specification defines them in "Image Addressing and Filtering".
//!
//! Vulkan's own take coordinates in texels only for 1D and 2D images, need not filter `float` formats, and fix the type of
//! their border. A literal sampler leaves only its own case after folding.

use super::{Access, Texel};
use crate::lower::maths::Primitives;
use crate::lower::maths::formula::{Formula, Term};
use crate::mir::{Builder, Flags, Op, Value};
use crate::spirv::sampler::{ADDRESSING, CLAMP, LINEAR, MIRRORED_REPEAT, NONE, NORMALISED, REPEAT};

/// `CL_R`, `CL_RG`, `CL_RGB`, `CL_LUMINANCE` and `CL_sRGB`, whose border is opaque.
const ORDERS_WITHOUT_ALPHA: [i64; 5] = [0x10b0, 0x10b2, 0x10b4, 0x10b9, 0x10bf];

/// One coordinate of a texel.
#[derive(Clone, Copy)]
struct Index<'f> {
    inside: Term<'f>,
    is_border: Term<'f>,
}

struct Sampler<'a, 'b, 'm, 'f> {
    access: &'a mut Access<'b, 'm>,
    addressing: Term<'f>,
    layer: Option<Term<'f>>,
    border: Term<'f>,
}

pub(super) fn sample(access: &mut Access, b: &mut Builder, bits: Value, place: Value) -> Value {
    let (descriptor, sizes) = (access.image.descriptor, access.sizes(b, None));
    let formula = Formula::at(b, Primitives::empty());
    let bits = formula.term(bits);
    let mut axes: Vec<(Term, Term)> = formula.term(place).lanes().zip(formula.term(sizes).lanes()).collect();
    let is_float = axes[0].0.ty().float_kind().is_some();
    let layer = axes.pop_if(|_| descriptor.is_arrayed).map(|(layer, count)| {
        let number = if is_float { whole(rounded(Op::FRint, layer)) } else { layer };
        number.min(count - 1).max(0)
    });
    let border = border(access, formula.term(access.image.format));
    let mut sampler = Sampler { access, addressing: bits & ADDRESSING, layer, border };
    if is_float {
        axes.iter_mut().for_each(|(x, size)| *x = sampler.in_texels(*x, *size, bits.has(NORMALISED)));
    }

    let nearest = |&(x, size)| sampler.index(if is_float { whole(rounded(Op::FFloor, x)) } else { x }, size);
    let nearest: Vec<Index> = axes.iter().map(nearest).collect();
    let texel = sampler.fetch(&nearest);
    if !is_float || descriptor.texel != Texel::Float {
        return texel.value;
    }
    let [texel] = bits.has(LINEAR).when([texel], || [sampler.interpolate(&axes, &mut Vec::new())]);
    texel.value
}

/// OpenCL leaves infinite and NaN coordinates undefined.
fn rounded(op: Op, x: Term) -> Term {
    x.build(|b| b.with(Flags::NNAN | Flags::NINF | Flags::NSZ).unary(op, x.value))
}

fn whole(x: Term) -> Term {
    x.limit(f64::from(1 << 30)).to_word()
}

fn border<'f>(access: &Access, format: Term<'f>) -> Term<'f> {
    let lane = access.texel_type().lane();
    let [zero, one] = [0, 1].map(|number| match access.image.descriptor.texel {
        Texel::Float => format.build(|b| b.f.float(lane, number.into())),
        _ => format.like(i64::from(number)),
    });
    if access.image.descriptor.is_depth {
        return Term::gather([one; 4]);
    }
    let alpha = ORDERS_WITHOUT_ALPHA
        .iter()
        .fold(zero, |alpha, &order| alpha.unless((format & 0xffff).eq(order), one));
    Term::gather([zero, zero, zero, alpha])
}

impl<'f> Sampler<'_, '_, '_, 'f> {
    fn in_texels(&self, x: Term<'f>, size: Term<'f>, is_normalised: Term<'f>) -> Term<'f> {
        let (repeated, mirrored) =
            (x - rounded(Op::FFloor, x), (x - rounded(Op::FRint, x * 0.5) * 2.0).abs());
        let x = x
            .unless(self.addressing.eq(REPEAT), repeated)
            .unless(self.addressing.eq(MIRRORED_REPEAT), mirrored);
        x.unless(is_normalised, x * size.to_float(x))
    }

    /// Where the image repeats, `number` is at most one size off.
    fn index(&self, number: Term<'f>, size: Term<'f>) -> Index<'f> {
        let wrapped = number.unless(number.lt(0), number + size).unless(number.ge(size), number - size);
        let clamped = number.min(size - 1).max(0);
        Index {
            inside: clamped
                .unless(self.addressing.eq(REPEAT), wrapped)
                .unless(self.addressing.eq(NONE), number),
            is_border: self.addressing.eq(CLAMP) & clamped.ne(number),
        }
    }

    fn fetch(&mut self, indices: &[Index<'f>]) -> Term<'f> {
        let place = Term::gather(indices.iter().map(|index| index.inside).chain(self.layer));
        let texel = place.build(|b| self.access.fetch(b, place.value, None));
        let is_border = indices[1..].iter().fold(indices[0].is_border, |any, index| any | index.is_border);
        texel.unless(is_border, self.border)
    }

    /// Blends along the axes that `chosen` has no index for yet.
    fn interpolate(&mut self, axes: &[(Term<'f>, Term<'f>)], chosen: &mut Vec<Index<'f>>) -> Term<'f> {
        let Some(&(x, size)) = axes.get(chosen.len()) else { return self.fetch(chosen) };
        let floor = rounded(Op::FFloor, x - 0.5);
        let [low, high] = [0, 1].map(|step| {
            // A neighbour past the edge may have no weight, but it must be a number.
            let index = self.index(whole(floor) + step, size);
            chosen.push(Index { inside: index.inside.min(size - 1).max(0), ..index });
            let texel = self.interpolate(axes, chosen);
            chosen.pop();
            texel
        });
        let weight = x - 0.5 - floor;
        high.mad(Term::gather([weight; 4]), low * Term::gather([1.0 - weight; 4]))
    }
}
