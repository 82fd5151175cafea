// Pick a record, and then a field, to see where its value is from.

class Operation<string name, int bytes> {
  string Mnemonic = name;
  int Bytes = bytes;
  int Latency = 1;
  bit TouchesMemory = false;
  list<string> Needs = [];
}

class FromMemory<string name, int bytes> : Operation<name # ".m", bytes> {
  let TouchesMemory = true;
  let Latency = !add(3, !logtwo(bytes));
}

// Each `defm` of this makes two records that start with its name.
multiclass BothForms<string name, int width> {
  defvar bytes = !div(width, 8);
  def _r : Operation<name # width, bytes>;
  def _m : FromMemory<name # width, bytes>;
}

foreach width = [16, 32] in {
  defm ADD # width : BothForms<"add", width>;

  // A `let` around a `defm` wins over what the classes say.
  let Needs = ["multiplier"], Latency = 6 in
  defm MUL # width : BothForms<"mul", width>;
}
