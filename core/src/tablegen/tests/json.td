class Base<int n> { int N = n; }
def op;
multiclass Pair {
  def _a : Base<1> {
    string Text = "é\t\"/\\";
    bits<2> open;
    bits<2> Copy = open;
    field int Late = !add(N, open);
    dag Tree = (op:$top [1, ?]:$list, Base<2>);
  }
}
defm p : Pair;
def "!first";
