//! Generated loops of matrix products and accesses to LDS, with more values than registers, give what they give
//! without the scheduler. `LANEC_SEEDS` says how many to try on each chip.

use std::fmt::Write as _;

use fastrand::Rng;
use lanec::{FileType, OptLevel, Options, Source};

use crate::{lanec, launch, load};

const LANES: u32 = 64;
/// The dwords of LDS and of the buffer that each lane has for itself.
const OWN: usize = 128;

/// A product of integers, which is exact in any order.
struct Product {
    chip: &'static str,
    /// The dwords of a factor, and of the sum.
    factor: usize,
    sum: usize,
    call: &'static str,
}

const WMMA: &str = "wmma.i32.16x16x16.iu8(i1 true, A, i1 false, B, C, i1 false)";

#[rustfmt::skip]
const PRODUCTS: [Product; 6] = [
    Product { chip: "gfx908", factor: 1, sum: 16, call: "mfma.i32.32x32x8i8(A, B, C, i32 0, i32 0, i32 0)" },
    Product { chip: "gfx90a", factor: 1, sum: 4, call: "mfma.i32.16x16x16i8(A, B, C, i32 0, i32 0, i32 0)" },
    Product { chip: "gfx942", factor: 2, sum: 16, call: "mfma.i32.32x32x16.i8(A, B, C, i32 0, i32 0, i32 0)" },
    Product { chip: "gfx950", factor: 4, sum: 16, call: "mfma.i32.32x32x32.i8(A, B, C, i32 0, i32 0, i32 0)" },
    Product { chip: "gfx1100", factor: 4, sum: 8, call: WMMA },
    Product { chip: "gfx1201", factor: 2, sum: 8, call: WMMA },
];

fn dwords(count: usize) -> String {
    if count == 1 { "i32".to_owned() } else { format!("<{count} x i32>") }
}

struct Writer<'p> {
    product: &'p Product,
    rng: Rng,
    text: String,
    count: usize,
    /// What the next statement may read.
    words: Vec<String>,
    factors: Vec<String>,
    sums: Vec<String>,
    block: String,
}

impl Writer<'_> {
    fn value(&mut self, definition: String) -> String {
        self.count += 1;
        writeln!(self.text, "%v{} = {definition}", self.count).unwrap();
        format!("%v{}", self.count)
    }

    fn word(&mut self) -> String {
        self.rng.choice(&self.words).unwrap().clone()
    }

    /// A pointer to so many of the lane's dwords. Most lie close together, so that they often overlap.
    fn place(&mut self, count: usize) -> String {
        let (base, space) = if self.rng.u8(..4) == 0 { ("%row", 1) } else { ("%tile", 3) };
        let reach = if self.rng.bool() { 8 } else { OWN - 16 };
        let index = self.rng.usize(..reach) / count * count;
        let pointer = self.value(format!("getelementptr i32, ptr addrspace({space}) {base}, i32 {index}"));
        format!("ptr addrspace({space}) {pointer}, align 4")
    }

    fn load(&mut self, count: usize) -> String {
        let place = self.place(count);
        self.value(format!("load {}, {place}", dwords(count)))
    }

    fn multiply(&mut self) {
        let Product { factor, sum, call, chip } = *self.product;
        let [a, b] = [(); 2].map(|()| {
            let value = self.rng.choice(&self.factors).unwrap().clone();
            match chip {
                "gfx942" => format!("i64 {}", self.value(format!("bitcast <2 x i32> {value} to i64"))),
                _ => format!("{} {value}", dwords(factor)),
            }
        });
        let at = self.rng.usize(..self.sums.len());
        let call = call
            .replace('A', &a)
            .replace('B', &b)
            .replace('C', &format!("{} {}", dwords(sum), self.sums[at]));
        self.sums[at] = self.value(format!("call {} @llvm.amdgcn.{call}", dwords(sum)));
    }

    fn statement(&mut self, may_branch: bool) {
        let (x, y, sum) = (self.word(), self.word(), dwords(self.product.sum));
        let (at, lane) = (self.rng.usize(..self.sums.len()), self.rng.usize(..self.product.sum));
        let word = match self.rng.u8(..28) {
            0..6 => return self.multiply(),
            6..10 => {
                let factor = self.load(self.product.factor);
                return self.factors.push(factor);
            }
            10..13 => self.load(1),
            13..16 => {
                let place = self.place(1);
                return writeln!(self.text, "store i32 {x}, {place}").unwrap();
            }
            16 => {
                let (factor, place) =
                    (self.rng.choice(&self.factors).unwrap().clone(), self.place(self.product.factor));
                return writeln!(self.text, "store {} {factor}, {place}", dwords(self.product.factor))
                    .unwrap();
            }
            17 => {
                let high = self.value(format!("lshr i32 {x}, 16"));
                let (half, place) = (self.value(format!("trunc i32 {high} to i16")), self.place(1));
                return writeln!(self.text, "store i16 {half}, {place}").unwrap();
            }
            18 => {
                let pattern = [0x111, 0x118, 0x4e, 0x140][self.rng.usize(..4)];
                let call = format!(
                    "update.dpp(i32 {y}, i32 {x}, i32 {pattern}, i32 15, i32 15, i1 {})",
                    self.rng.bool()
                );
                let moved = self.value(format!("call i32 @llvm.amdgcn.{call}"));
                self.value(format!("add i32 {moved}, {y}"))
            }
            19 if self.rng.u8(..4) == 0 => {
                self.value(format!("extractelement {sum} {}, i32 {lane}", self.sums[at]))
            }
            20 => return self.order(),
            21 => self.halves(),
            22 => self.floats(&x, &y),
            23 if may_branch && self.rng.bool() => return self.branch(&x),
            24 => self.value(format!("xor i32 %id, {}", 16 * at + lane)),
            _ => {
                let masked = self.value(format!("and i32 {x}, {}", [0xffff, 0x1234_5678][lane % 2]));
                let shifted = self.value(format!("shl i32 {y}, 16"));
                self.value(format!("{} i32 {masked}, {shifted}", ["or", "add", "mul"][at % 3]))
            }
        };
        self.words.push(word);
    }

    /// Two loads that fill one register, in either order.
    fn halves(&mut self) -> String {
        let mut pair = "poison".to_owned();
        let first = self.rng.usize(..2);
        for lane in [first, 1 - first] {
            let place = self.place(1);
            let half = self.value(format!("load i16, {place}"));
            pair = self.value(format!("insertelement <2 x i16> {pair}, i16 {half}, i32 {lane}"));
        }
        self.value(format!("bitcast <2 x i16> {pair} to i32"))
    }

    /// The same exact arithmetic on two elements.
    fn floats(&mut self, x: &str, y: &str) -> String {
        let (pair, float) = (self.load(2), ["float", "half"][self.rng.usize(..2)]);
        let pair = self.value(format!("and <2 x i32> {pair}, splat (i32 7)"));
        let pair = self.value(format!("uitofp <2 x i32> {pair} to <2 x {float}>"));
        let others = [x, y].map(|word| {
            let small = self.value(format!("and i32 {word}, 3"));
            self.value(format!("uitofp i32 {small} to {float}"))
        });
        let [low, high] = [0, 1].map(|lane| {
            let element = self.value(format!("extractelement <2 x {float}> {pair}, i32 {lane}"));
            let product = self.value(format!("fmul contract {float} {element}, {}", others[0]));
            let addend = &others[self.rng.usize(..2)];
            let sum = self.value(format!("fsub contract {float} {product}, {addend}"));
            self.value(format!("fptosi {float} {sum} to i32"))
        });
        self.value(format!("sub i32 {low}, {high}"))
    }

    /// An `if` that all lanes agree on, around some statements, or one that they do not, around a store.
    fn branch(&mut self, x: &str) {
        let is_uniform = self.rng.bool();
        let taken = self.value(format!("trunc i32 {} to i1", if is_uniform { "%step" } else { x }));
        let (head, arm, join) =
            (self.block.clone(), format!("arm{}", self.count), format!("join{}", self.count));
        writeln!(self.text, "br i1 {taken}, label %{arm}, label %{join}\n{arm}:").unwrap();
        let (words, factors, sums) = (self.words.len(), self.factors.len(), self.sums.clone());
        (0..if is_uniform { self.rng.usize(..40) } else { 0 }).for_each(|_| self.statement(false));
        let place = self.place(1);
        writeln!(self.text, "store i32 {x}, {place}\nbr label %{join}\n{join}:").unwrap();
        self.words.truncate(words);
        self.factors.truncate(factors);
        for (at, old) in sums.into_iter().enumerate() {
            let phi =
                format!("phi {} [ {old}, %{head} ], [ {}, %{arm} ]", dwords(self.product.sum), self.sums[at]);
            self.sums[at] = self.value(phi);
        }
        self.block = join;
    }

    fn order(&mut self) {
        let (mask, size) = ([0, 1, 8, 0x20, 0x100, 0x200, 0x180][self.rng.usize(..7)], self.rng.u8(1..5));
        let statement = match self.rng.u8(..4) {
            0 => "fence syncscope(\"workgroup\") acq_rel".to_owned(),
            1 => format!("call void @llvm.amdgcn.sched.barrier(i32 {mask})"),
            _ => format!("call void @llvm.amdgcn.sched.group.barrier(i32 {mask}, i32 {size}, i32 0)"),
        };
        writeln!(self.text, "{statement}").unwrap();
    }

    /// Adds up the words, and the lanes of the sums.
    fn digest(&mut self) -> String {
        let (sum, mut total) = (dwords(self.product.sum), "0".to_owned());
        for value in self.sums.clone() {
            let word = self.value(format!("call i32 @llvm.vector.reduce.add({sum} {value})"));
            self.words.push(word);
        }
        for word in self.words.clone() {
            let scaled = self.value(format!("mul i32 {total}, 31"));
            total = self.value(format!("add i32 {scaled}, {word}"));
        }
        total
    }
}

fn kernel(product: &Product, seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let (sum, count) = (dwords(product.sum), rng.usize(1..=320 / product.sum));
    let sums = (0..count).map(|at| format!("%sum{at}")).collect();
    let words = vec!["%id".to_owned(), "%step".to_owned(), "%carried".to_owned()];
    let mut w = Writer {
        product,
        rng,
        text: String::new(),
        count: 0,
        words,
        factors: Vec::new(),
        sums,
        block: "body".to_owned(),
    };
    w.factors = vec![w.load(product.factor)];
    (0..w.rng.usize(20..300)).for_each(|_| w.statement(true));
    let (carried, body) = (w.word(), std::mem::take(&mut w.text));
    let latch = w.block.clone();
    let phi = |(at, last): (usize, &String)| {
        format!("%sum{at} = phi {sum} [ zeroinitializer, %entry ], [ {last}, %{latch} ]\n")
    };
    let phis: String = w.sums.iter().enumerate().map(phi).collect();
    // A loop that leaves from its top hands on the sums of the round before.
    let leaves_at_top = w.rng.bool();
    let [at_top, at_end] = match leaves_at_top {
        true => {
            ["call void @llvm.amdgcn.s.barrier()\nbr i1 %again, label %body, label %exit", "br label %loop"]
        }
        false => ["br label %body", "br i1 %again, label %loop, label %exit"],
    };
    if leaves_at_top {
        w.sums = (0..count).map(|at| format!("%sum{at}")).collect();
        w.words = vec!["%carried".to_owned()];
    }
    let (total, waves) = (w.digest(), [0, 0, 2, 4][w.rng.usize(..4)]);
    format!(
        "@tiles = addrspace(3) global [{LANES} x [{OWN} x i32]] poison, align 16
        define amdgpu_kernel void @test(ptr addrspace(1) %data) #0 {{
        entry:
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %row = getelementptr [{OWN} x i32], ptr addrspace(1) %data, i32 %id
          %tile = getelementptr [{OWN} x i32], ptr addrspace(3) @tiles, i32 %id
          call void @llvm.memcpy(ptr addrspace(3) align 4 %tile, ptr addrspace(1) align 4 %row, i32 {bytes}, i1 false)
          %size = call i32 @llvm.amdgcn.workgroup.id.x()
          %rounds = add i32 %size, 3
          br label %loop
        loop:
          %step = phi i32 [ 1, %entry ], [ %next, %{latch} ]
          %carried = phi i32 [ 7, %entry ], [ {carried}, %{latch} ]
          {phis}%next = add i32 %step, 1
          %again = icmp ult i32 %step, %rounds
          {at_top}
        body:
          {body}{at_end}
        exit:
          {exit}
          store i32 {total}, ptr addrspace(1) %row
          ret void
        }}
        attributes #0 = {{ \"amdgpu-flat-work-group-size\"=\"1,{LANES}\" \"amdgpu-waves-per-eu\"=\"{waves}\" }}",
        bytes = 4 * OWN,
        exit = w.text,
    )
}

fn compare(product: &Product) {
    let plain = Options::new().cpu(product.chip).file_type(FileType::Object).opt_level(OptLevel::O0);
    for seed in 0..std::env::var("LANEC_SEEDS").map_or(8, |count| count.parse().unwrap()) {
        let ir = kernel(product, seed);
        let run = |object: &[u8]| {
            let mut rng = Rng::with_seed(seed);
            let mut data: Vec<u32> = (0..LANES as usize * OWN).map(|_| rng.u32(..)).collect();
            let outcome = launch(&mut load(object), LANES, &mut data);
            outcome.unwrap_or_else(|error| panic!("{}, seed {seed}: {error}", product.chip));
            data
        };
        let expected = run(lanec::compile(&Source::new("test.ll", ir.clone()), &plain).unwrap().bytes());
        assert!(run(&lanec(product.chip, &ir)) == expected, "{}, seed {seed}:\n{ir}", product.chip);
    }
}

#[test]
fn with_mfma() {
    PRODUCTS.iter().filter(|product| product.call != WMMA).for_each(compare);
}

#[test]
fn with_wmma() {
    PRODUCTS.iter().filter(|product| product.call == WMMA).for_each(compare);
}
