// Each mistake here is reported at its cause, with the chain that led there.

class Vector<int width, int lanes> {
  int Lanes = lanes;
  int LaneWidth = !div(width, lanes);
  bits<3> Code = !div(width, 64);
}

multiclass Family<int width> {
  foreach lanes = [2, 4] in
    def x # lanes : Vector<width, lanes>;
}

defm V128 : Family<128>;

// 512 / 64 does not fit in three bits.
defm V512 : Family<512>;

def Empty : Vector<64, 0>;

def Pair : Vector<64, 2> {
  let Lane = 2;
}
