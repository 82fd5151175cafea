//! The matrices that a warp holds between its lanes: `ldmatrix`, `mma`, `wmma` and their kin.
//!
//! All are cut into tiles of 8 rows. Four adjacent lanes share a row of a tile, with one register each of A or of
//! the transpose of B, or two numbers each of the sum. `wmma` leaves its layout open, so it gets the same one.

use super::{
    Lowering,
    bits::count_ones,
    formats::{is_float, narrow, widen},
    instruction::{Instr, Lowered, is_signed},
    integer::saturating,
    memory::{advanced, width},
    word::Word,
};
use crate::{
    kernel::{self as ir, Address, Op, Rounding, WarpOp, Width},
    ptx::{Type, syntax::Operand},
};
use alloc::{vec, vec::Vec};

/// The product of an M by K and a K by N matrix.
#[derive(Clone, Copy)]
struct Shape {
    m: u32,
    n: u32,
    k: u32,
}

impl Shape {
    /// Takes a modifier such as `.m16n8k16`.
    fn take(i: &mut Instr) -> Lowered<Self> {
        let shape = i.take_with(|word| {
            let (m, rest) = word.strip_prefix('m')?.split_once('n')?;
            let (n, k) = rest.split_once('k')?;
            Some(Self { m: m.parse().ok()?, n: n.parse().ok()?, k: k.parse().ok()? })
        });
        let is_known =
            |shape: &Self| [shape.m, shape.n].iter().all(|size| matches!(size, 8 | 16 | 32)) && shape.k <= 256;
        shape.filter(is_known).map_or_else(|| i.unsupported(), Ok)
    }

    /// How many tiles lie along K, for factors of a type.
    fn depth(self, ty: Type) -> u32 {
        self.k / (4 * per_register(ty))
    }

    /// How many numbers of the sum each lane holds.
    fn sums(self) -> u32 {
        self.m * self.n / 32
    }
}

fn register_type(ty: Type) -> Type {
    if ty.bits() == 64 { Type::B64 } else { Type::B32 }
}

fn per_register(ty: Type) -> u32 {
    (32 / ty.bits()).max(1)
}

/// A value in one of the four lanes that share a row.
fn from_row<'a>(value: Word<'a>, row: Word<'a>, quarter: u32) -> Word<'a> {
    value.shuffle(row * 4 + quarter, Some(row.like(u64::MAX)))
}

/// How a product is accumulated.
struct Product {
    factors: [Type; 2],
    rounding: Rounding,
    /// What stands for multiplication between single bits.
    bit_op: Op,
}

impl Product {
    /// `sum` plus the dot product of the numbers in two registers.
    fn accumulate<'a>(&self, sum: Word<'a>, registers: [Word<'a>; 2]) -> Word<'a> {
        let first = self.factors[0];
        if first == Type::B1 {
            return sum + count_ones(registers[0].binary(self.bit_op, registers[1]));
        }
        (0..per_register(first)).fold(sum, |sum, index| {
            let [a, b] = [0, 1].map(|side| {
                let ty = self.factors[side];
                widen(registers[side].part(index, ty.bits(), is_signed(ty)), ty)
            });
            if is_float(first) { a.rounded(Op::Fma, self.rounding, &[b, sum]) } else { sum + a * b }
        })
    }
}

impl<'a> Lowering<'a> {
    /// This lane's row within a tile, and its place among the four lanes that share it.
    fn row_and_quarter(&self) -> (Word<'a>, Word<'a>) {
        let lane = self.code.lane();
        (lane >> 2, lane & 3)
    }

    /// Waits for the whole warp, so that its lanes may use memory for each other.
    fn gather_warp(&self) {
        self.code.word(true).warp(WarpOp::Ballot, Some(self.code.word(u32::MAX)));
    }

    pub(super) fn matrix_access(&mut self, i: &mut Instr) -> Lowered {
        i.ignore(&["sync", "aligned", "m8n8", "b16"]);
        let (code, is_load, is_transposed) = (self.code, i.opcode == "ldmatrix", i.take("trans"));
        let count = i.required(&[("x1", 1), ("x2", 2), ("x4", 4)])?;
        let own = self.address(i.operand(usize::from(is_load))?, i.space())?;
        let own = code.word(own.offset) + own.displacement;
        let (row, quarter) = self.row_and_quarter();
        // Lane `8 * matrix + row` has the address of that row.
        let at = |matrix: u32, row: Word<'a>, bytes: Word<'a>| {
            let start = own.shuffle(row + 8 * matrix, Some(code.word(u32::MAX)));
            Address::new(ir::Space::Shared, (start + bytes).value)
        };
        let pieces = |matrix| match is_transposed {
            true => [0, 1].map(|half| at(matrix, quarter * 2 + half, row * 2)).to_vec(),
            false => vec![at(matrix, row, quarter * 4)],
        };
        let (width, bits) = if is_transposed { (Width::B16, 16) } else { (Width::B32, 32) };
        let matrices: Vec<_> = (0..count).map(pieces).collect();
        if is_load {
            let load = |pieces: &Vec<Address>| pieces.iter().map(|&piece| code.load(width, piece)).collect::<Vec<_>>();
            let values: Vec<_> = matrices.iter().map(|pieces| Word::join(&load(pieces), bits)).collect();
            return self.write_vector(i.operand(0)?, Type::B32, &values);
        }
        for (pieces, value) in matrices.into_iter().zip(self.read_vector(i.operand(1)?, Type::B32, count as usize)?) {
            pieces
                .into_iter()
                .zip(0..)
                .for_each(|(piece, index)| code.store(width, piece, value.part(index, bits, false)));
        }
        self.gather_warp();
        Ok(())
    }

    pub(super) fn movmatrix(&mut self, i: &mut Instr) -> Lowered {
        i.ignore(&["sync", "aligned", "m8n8", "trans", "b16"]);
        let (a, (row, quarter)) = (self.source(i, 1, Type::B32)?, self.row_and_quarter());
        let halves = [0, 1]
            .map(|half| a.shuffle((quarter * 2 + half) * 4 + (row >> 1), Some(a.like(u64::MAX))) >> ((row & 1) * 16));
        self.result(i, Type::B32, Word::join(&halves, 16))
    }

    /// The first `count` registers of a fragment. `wmma` may give it more than it needs.
    fn fragment(&mut self, operand: Operand, ty: Type, count: u32) -> Lowered<Vec<Word<'a>>> {
        let scalars = self.scalars(operand);
        let Some(needed) = scalars.get(..count as usize) else { return self.bad_operand(operand) };
        needed.iter().map(|&scalar| self.read(scalar, register_type(ty))).collect()
    }

    /// The numbers of a fragment of the sum.
    fn sums(&mut self, operand: Operand, ty: Type, shape: Shape) -> Lowered<Vec<Word<'a>>> {
        let registers = self.fragment(operand, ty, shape.sums() / per_register(ty))?;
        let numbers =
            |register: Word<'a>| (0..per_register(ty)).map(move |index| register.part(index, ty.bits(), false));
        Ok(registers.into_iter().flat_map(numbers).collect())
    }

    /// Packs numbers into the registers of a fragment, and repeats them if it has more.
    fn write_fragment(&mut self, operand: Operand, ty: Type, numbers: &[Word<'a>]) -> Lowered {
        let registers: Vec<_> = numbers.chunks(per_register(ty) as usize).map(|it| Word::join(it, ty.bits())).collect();
        let repeated: Vec<_> = registers.into_iter().cycle().take(self.scalars(operand).len()).collect();
        self.write_vector(operand, register_type(ty), &repeated)
    }

    pub(super) fn mma(&mut self, i: &mut Instr) -> Lowered {
        i.ignore(&["sync", "aligned", "row", "col"]);
        let shape = Shape::take(i)?;
        let types = [i.ty()?, i.ty()?, i.ty()?, i.ty()?];
        self.multiply_matrices(i, shape, types)
    }

    fn multiply_matrices(
        &mut self,
        i: &mut Instr,
        shape: Shape,
        [d_type, a_type, b_type, c_type]: [Type; 4],
    ) -> Lowered {
        let bit_op = i.choice(&[("xor", Op::Xor), ("and", Op::And)]).unwrap_or(Op::And);
        let product = Product { factors: [a_type, b_type], rounding: i.rounding(), bit_op };
        let saturates = !is_float(d_type) && i.take("satfinite");
        i.take("popc");
        // What is left selects sparse or scaled forms, with other operands.
        i.finish()?;
        let (depth, [a_tiles, b_tiles]) = (shape.depth(a_type), [shape.m / 8, shape.n / 8]);
        if depth == 0 || a_type.bits() != b_type.bits() || c_type.bits() < 16 || d_type.bits() < 16 {
            return i.unsupported();
        }
        let a = self.fragment(i.operand(1)?, a_type, a_tiles * depth)?;
        let b = self.fragment(i.operand(2)?, b_type, b_tiles * depth)?;
        let c = self.sums(i.operand(3)?, c_type, shape)?;

        let (row, quarter) = self.row_and_quarter();
        let whole_row = |registers: &[Word<'a>], tiles: u32, tile: u32, row: Word<'a>| -> Vec<_> {
            (0..4 * depth).map(|at| from_row(registers[(at / 4 * tiles + tile) as usize], row, at % 4)).collect()
        };
        let rows: Vec<_> = (0..a_tiles).map(|tile| whole_row(&a, a_tiles, tile, row)).collect();
        let columns: Vec<_> = (0..2 * b_tiles).map(|at| whole_row(&b, b_tiles, at / 2, quarter * 2 + at % 2)).collect();
        let element = |(index, &addend): (usize, &Word<'a>)| {
            let (row, column) = (&rows[index / 2 % rows.len()], &columns[index / 2 / rows.len() * 2 + index % 2]);
            let start = if saturates { addend.like(0) } else { widen(addend, c_type) };
            let sum = row.iter().zip(column).fold(start, |sum, (&a, &b)| product.accumulate(sum, [a, b]));
            if saturates {
                saturating(Op::Add, d_type, sum, addend)
            } else {
                narrow(sum, d_type, Rounding::Nearest.into())
            }
        };
        let d: Vec<_> = c.iter().enumerate().map(element).collect();
        self.write_fragment(i.operand(0)?, d_type, &d)
    }

    pub(super) fn wmma(&mut self, i: &mut Instr) -> Lowered {
        i.ignore(&["sync", "aligned"]);
        let shape = Shape::take(i)?;
        if !i.take("mma") {
            return self.wmma_access(i, shape);
        }
        i.ignore(&["row", "col"]);
        // Factors that go unnamed are halves.
        let types = match (i.ty()?, i.ty()?, i.take_with(Type::named)) {
            (d, c, None) => [d, Type::F16, Type::F16, c],
            (d, a, Some(b)) => [d, a, b, i.ty()?],
        };
        self.multiply_matrices(i, shape, types)
    }

    fn wmma_access(&mut self, i: &mut Instr, shape: Shape) -> Lowered {
        let (code, ty, is_load) = (self.code, i.ty()?, i.required(&[("load", true), ("store", false)])?);
        let (matrix, is_row_major) =
            (i.take_one_of(&["a", "b", "c", "d"]), i.required(&[("row", true), ("col", false)])?);
        let is_factor = matches!(matrix, Some("a" | "b"));
        // B is handled as its transpose.
        let (rows, columns, is_row_major) = match matrix {
            Some("a") => (shape.m, shape.k, is_row_major),
            Some("b") => (shape.n, shape.k, !is_row_major),
            _ => (shape.m, shape.n, is_row_major),
        };

        let start = self.address(i.operand(usize::from(is_load))?, i.space())?;
        let stride = match i.operands.get(2) {
            Some(&stride) => self.read(stride, Type::U32)?,
            None => code.word(if is_row_major { columns } else { rows }),
        };
        // A lane holds a run of numbers in each tile. Those smaller than a byte are moved a register at a time.
        let run = if is_factor { per_register(ty) } else { 2 };
        let (moved, step) = if ty.bits() < 8 { (Type::B32, run) } else { (ty, 1) };
        let (row, quarter) = self.row_and_quarter();
        let tiles = (0..columns / (4 * run)).flat_map(|across| (0..rows / 8).map(move |down| (down, across)));
        let places =
            tiles.flat_map(|tile| (0..run / step).map(move |index| (tile, index))).map(|((down, across), index)| {
                let (row, column) = (row + 8 * down, (quarter + 4 * across) * run + index);
                let element = if is_row_major { row * stride + column } else { column * stride + row };
                advanced(
                    start,
                    if ty.bits() < 8 { element >> (8 / ty.bits()).ilog2() } else { element * (ty.bits() / 8) },
                )
            });
        let places: Vec<_> = places.collect();
        if places.is_empty() || (!is_load && ty.bits() < 16) {
            return i.unsupported();
        }
        self.gather_warp();
        if is_load {
            let numbers: Vec<_> = places.into_iter().map(|place| code.load(width(moved.bits()), place)).collect();
            return self.write_fragment(i.operand(0)?, moved, &numbers);
        }
        let numbers = self.sums(i.operand(1)?, ty, shape)?;
        places.into_iter().zip(numbers).for_each(|(place, number)| code.store(width(ty.bits()), place, number));
        self.gather_warp();
        Ok(())
    }
}
