// One instruction or more of each of RISC-V's base formats, with operands named as in LLVM.
class Base<bits<7> opcode> { bits<32> Inst; let Inst{6-0} = opcode; }
class Upper<bits<7> opcode> : Base<opcode> { bits<5> rd; bits<20> imm20; let Inst{31-7} = {imm20, rd}; }
class Lower<bits<7> opcode, bits<3> funct3> : Base<opcode> { bits<5> rs1; let Inst{19-12} = {rs1, funct3}; }
class R<bits<7> funct7, bits<3> funct3> : Lower<0x33, funct3> {
  bits<5> rd; bits<5> rs2;
  let Inst{31-20, 11-7} = {funct7, rs2, rd};
}
class I<bits<7> opcode, bits<3> funct3> : Lower<opcode, funct3> {
  bits<5> rd; bits<12> imm12;
  let Inst{31-20, 11-7} = {imm12, rd};
}
class B<bits<3> funct3> : Lower<0x63, funct3> {
  bits<5> rs2; bits<12> imm12;
  let Inst{24-20} = rs2;
  let Inst{31, 7, 30-25, 11-8} = imm12;
}
def ADD : R<0, 0>;
def SUB : R<0x20, 0>;
def SRA : R<0x20, 5>;
def ADDI : I<0x13, 0>;
def LW : I<0x03, 2>;
def JALR : I<0x67, 0>;
def SW : Lower<0x23, 2> { bits<5> rs2; bits<12> imm12; let Inst{24-20, 31-25, 11-7} = {rs2, imm12}; }
def BEQ : B<0>;
def BGEU : B<7>;
def LUI : Upper<0x37>;
def JAL : Upper<0x6f> { let Inst{31, 19-12, 20, 30-21} = imm20; }
def ECALL : Base<0x73> { let Inst{31-7} = 0; }
