// A 16-bit instruction set. Each def with a field `bits<N> Inst`
// is drawn as a word. Pick one and type its operands to encode it.
// The Decode tab goes the other way.

class Instruction<bits<4> opcode, string syntax> {
  bits<16> Inst;
  string AsmString = syntax;

  let Inst{3-0} = opcode;
}

// A field that gets no value, such as `rd`, is an operand.
class Arithmetic<bits<3> function, string name>
    : Instruction<0b0001, name # " $rd, $ra, $rb"> {
  bits<3> rd;
  bits<3> ra;
  bits<3> rb;

  let Inst{15-13} = function;
  let Inst{12-10} = rb;
  let Inst{9-7} = ra;
  let Inst{6-4} = rd;
}

class Immediate<bits<4> opcode, string syntax>
    : Instruction<opcode, syntax> {
  bits<3> rd;
  bits<3> ra;
  bits<6> imm;

  let Inst{15-10} = imm;
  let Inst{9-7} = ra;
  let Inst{6-4} = rd;
}

// The offset is scattered, so that `ra` and `rb` stay where they
// always are. It is even, and so its bit 0 needs no place.
class Branch<bits<4> opcode, string name>
    : Instruction<opcode, name # " $ra, $rb, $offset"> {
  bits<3> ra;
  bits<3> rb;
  bits<7> offset;

  let Inst{15} = offset{6};
  let Inst{14-13} = offset{2-1};
  let Inst{12-10} = rb;
  let Inst{9-7} = ra;
  let Inst{6-4} = offset{5-3};
}

def BEQ : Branch<0b1000, "beq">;
def BNE : Branch<0b1001, "bne">;

defvar functions = ["add", "sub", "and", "or", "xor"];
foreach i = !range(functions) in
  def !toupper(functions[i]) : Arithmetic<i, functions[i]>;

def ADDI : Immediate<0b0010, "addi $rd, $ra, $imm">;
def LOAD : Immediate<0b0100, "load $rd, $imm($ra)">;

// A special case of ADDI. Give LOAD this opcode to see a clash.
let rd = 0, ra = 0, imm = 0 in
def NOP : Immediate<0b0010, "nop">;

// An operand may be given as a def with a `HWEncoding`: try R5.
class Register<bits<3> number> {
  bits<3> HWEncoding = number;
}
foreach n = 0...7 in
  def R # n : Register<n>;
