// Bang operators at work. Point at one to read what it does.

// A class with a computed field serves as a function, and may call itself.
class Gcd<int a, int b> {
  int value = !if(!eq(b, 0), a, Gcd<b, !sub(a, !mul(b, !div(a, b)))>.value);
}

def Numbers {
  list<int> Odd = !filter(n, !range(10), !and(n, 1));
  list<int> Squares = !foreach(n, Odd, !mul(n, n));
  int Sum = !foldl(0, Squares, sum, n, !add(sum, n));
  list<int> LastThree = Squares[4...2];
  int Common = Gcd<84, 36>.value;
  bits<8> Reversed = 0b11010000{0...7};
}

def Strings {
  string Name = "v4f32";
  bit IsVector = !match(Name, "^v[0-9]+[if][0-9]+$");
  string Element = !substr(Name, !find(Name, "f"));
  string Shouted = !toupper(!interleave(["load", Name], "_"));
  string Size = !cond(!lt(!size(Name), 4): "short", true: "long");
}

def ins;
class Class;
def GPR : Class;
def FPR : Class;

def Dags {
  dag Joined = !con((ins GPR:$a), (ins GPR:$b, 7:$imm));
  dag Floating = !setdagarg(Joined, "b", FPR);
  list<Class> Classes = !instances<Class>();
}

assert !eq(Numbers.Sum, 165), "the odd squares below 100 add up to 165";
