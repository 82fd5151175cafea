// The start of an LLVM back end, on top of LLVM's own classes.
include "llvm/Target/Target.td"

class ToyRegister<bits<16> number> : Register<"r" # number> {
  let Namespace = "Toy";
  let HWEncoding = number;
}

class ToyInstruction<bits<8> opcode, dag outs, dag ins, string syntax> : Instruction {
  field bits<32> Inst = 0;
  let Inst{31-24} = opcode;

  let Namespace = "Toy";
  let Size = 4;
  let OutOperandList = outs;
  let InOperandList = ins;
  let AsmString = syntax;
}

def GPR : RegisterClass<"Toy", [i32], 32, (sequence "R%u", 0, 15)>;

multiclass Binary<bits<7> function, string name, SDNode node> {
  def rr : ToyInstruction<{function, 0}, (outs GPR:$rd), (ins GPR:$ra, GPR:$rb), name # " $rd, $ra, $rb"> {
    bits<4> rd;
    bits<4> ra;
    bits<4> rb;
    let Inst{23-12} = {rd, ra, rb};
    let Pattern = [(set i32:$rd, (node i32:$ra, i32:$rb))];
  }
  def ri : ToyInstruction<{function, 1}, (outs GPR:$rd), (ins GPR:$ra, i32imm:$imm), name # " $rd, $ra, $imm"> {
    bits<4> rd;
    bits<4> ra;
    bits<16> imm;
    let Inst{23-0} = {rd, ra, imm};
    let Pattern = [(set i32:$rd, (node i32:$ra, imm:$imm))];
  }
}

let isCommutable = true in
defm ADD : Binary<1, "add", add>;
defm SUB : Binary<2, "sub", sub>;

foreach n = 0...15 in
  def R # n : ToyRegister<n>;

def ToyInstrInfo : InstrInfo;
def Toy : Target {
  let InstructionSet = ToyInstrInfo;
}
