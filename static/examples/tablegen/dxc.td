// The older TableGen of DirectXShaderCompiler. Switch the dialect to see what LLVM 22 makes of it.

class Overload<string type> {
  string Type = type;
}

// `##` pastes as `#` does.
foreach width = [16, 32] in
  def float##width : Overload<"f" # width>;

// The variable of a `!foreach` is a field of a def that exists for that purpose.
class Variables {
  string name;
}
def Each : Variables;

class Family<list<string> names> {
  list<string> Names = !foreach(Each.name, names, !strconcat("dx.op.", Each.name));
}
def Trigonometry : Family<["sin", "cos"]>;

// A name that is computed from an argument does not get the `defm`'s name in front.
multiclass Unary<string name> {
  def Op # name : Overload<"f32">;
  def _half : Overload<"f16">;
}
defm Root : Unary<"Sqrt">;
