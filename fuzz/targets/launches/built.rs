//! A kernel whose every choice is a byte of the input: any branches, over a few registers and every memory.

use opscope_core::kernel::*;

const REGISTERS: usize = 6;
const BLOCKS: usize = 12;
const MEMORY_BYTES: u32 = 1024;

const OPS: [Op; 12] = {
    use Op::*;
    [Add, Add, Sub, Mul, And, Xor, Shl, UShr, URem, SDiv, UMin, SMulHigh]
};

struct Chooser<'a> {
    b: Builder,
    choices: std::slice::Iter<'a, u8>,
    registers: [Reg; REGISTERS],
}

impl Chooser<'_> {
    fn byte(&mut self) -> u32 {
        self.choices.next().map_or(0, |&byte| byte.into())
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.byte() as usize % items.len()]
    }

    fn value(&mut self) -> Value {
        match self.byte() {
            byte @ ..128 => self.registers[byte as usize % REGISTERS].into(),
            byte @ ..160 => {
                use Builtin::*;
                self.b.builtin([LocalIndex, LocalId(0), GroupId(0), GroupSize(0)][byte as usize % 4])
            }
            byte => byte.wrapping_sub(164).into(),
        }
    }

    fn address(&mut self, index: Value, width: Width) -> Address {
        let space = self.pick(&[Space::Shared, Space::Local, Space::Buffer(1.into())]);
        Address::new(space, self.b.mul(index, width.bytes())).plus(self.byte() / 16 * width.bytes())
    }

    fn statement(&mut self) {
        let (dst, x, y) = (self.pick(&{ self.registers }), self.value(), self.value());
        let width = self.pick(&[Width::B32, Width::B32, Width::B32, Width::B8]);
        let result = match self.byte() % 20 {
            0 | 1 => x,
            2 => {
                let address = self.address(x, width);
                self.b.load(width, address)
            }
            3 => {
                let address = self.address(x, width);
                return self.b.store(width, address, y);
            }
            4 => return self.b.push(Inst::Barrier),
            5 => self.b.shuffle(x, y, Some((!0u32).into())),
            6 => self.b.warp(WarpOp::Reduce(Op::Add), x, None),
            7 => {
                let condition = self.b.ult(x, y);
                self.b.select(condition, x, dst)
            }
            op => self.b.op(OPS[op as usize - 8], &[x, y]),
        };
        self.b.set(dst, result);
    }
}

pub fn kernel(choices: &[u8]) -> (Kernel, Launch) {
    let mut b = Builder::new("built", BadAccess::Ignore);
    b.allocate_shared(MEMORY_BYTES, 4);
    b.allocate_local(64, 4);
    let registers = [(); REGISTERS].map(|()| b.reg(Type::B32));
    let blocks = [(); BLOCKS + 1].map(|()| b.block());
    let mut it = Chooser { b, choices: choices.iter(), registers };
    let size = it.byte() + 1;
    for &block in &blocks[..BLOCKS] {
        it.b.fall_into(block);
        (0..it.byte() % 6).for_each(|_| it.statement());
        if let compare @ 1.. = it.byte() as usize % 4 {
            let (args, target) = ([it.value(), it.value()], it.pick(&blocks));
            let condition = it.b.op([Op::ULt, Op::Ne, Op::SLe][compare - 1], &args);
            it.b.jump_if(condition, target);
        }
    }
    let mut b = it.b;
    b.fall_into(blocks[BLOCKS]);
    let (group, index) = (b.builtin(Builtin::GroupId(0)), b.builtin(Builtin::LocalIndex));
    let first = b.mul(group, size);
    let place = b.add(first, index);
    let results = Address::buffer(0, b.mul(place, 4 * REGISTERS as u32));
    registers.into_iter().zip(0..).for_each(|(register, at)| b.store(Width::B32, results.plus(4 * at), register));
    let results = Buffer::from_words("results", vec![0; 2 * size as usize * REGISTERS]);
    let buffers = vec![results, Buffer::from_words("data", 0..MEMORY_BYTES / 4)];
    (b.finish().expect("it is well typed"), Launch::new([2, 1, 1], [size, 1, 1], buffers))
}
