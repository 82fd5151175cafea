//! Reads the C or C++ declaration of a scalar function, with the type sizes of 64-bit Linux.

use super::limits::MAX_PROTOTYPE_BYTES;
use alloc::{format, string::String, vec::Vec};

/// A function's declaration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prototype {
    pub name: String,
    pub result: Type,
    pub parameters: Vec<Declared>,
}

/// A type with the name that was declared to have it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declared {
    pub ty: Type,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type {
    base: Value,
    pointers: usize,
    pub is_reference: bool,
    /// As it is written before a name.
    pub spelling: String,
}

/// What a type is to a calling convention. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Void,
    Signed(u32),
    Unsigned(u32),
    Float(u32),
    /// The size is that of one component.
    Complex(u32),
    Pointer,
    /// A structure or union.
    Record,
    /// A name that is defined elsewhere.
    Unknown,
}

impl Value {
    pub fn size(self) -> Option<u32> {
        match self {
            Self::Signed(bytes) | Self::Unsigned(bytes) | Self::Float(bytes) => Some(bytes),
            Self::Complex(bytes) => Some(2 * bytes),
            Self::Pointer => Some(8),
            Self::Void | Self::Record | Self::Unknown => None,
        }
    }
}

impl Type {
    /// What is passed. A reference is a pointer.
    pub fn value(&self) -> Value {
        if self.is_reference { Value::Pointer } else { self.referent() }
    }

    /// The type without its reference.
    pub fn referent(&self) -> Value {
        if self.pointers > 0 { Value::Pointer } else { self.base }
    }

    /// What the type, without its reference, points to.
    pub fn pointee(&self) -> Option<Value> {
        (self.pointers > 0).then_some(if self.pointers > 1 { Value::Pointer } else { self.base })
    }

    /// A declaration of `name` with this type.
    pub fn declare(&self, name: &str) -> String {
        let gap = if self.spelling.ends_with(['*', '&']) { "" } else { " " };
        format!("{}{gap}{name}", self.spelling)
    }
}

/// What a parameter is called when nobody has named it.
pub fn default_name(index: usize) -> String {
    format!("p{index}")
}

const QUALIFIERS: &str = "const volatile restrict __restrict __restrict__";
const SPECIFIERS: &str = "extern static inline __inline __inline__ constexpr register";
const TAGS: &str = "struct union class enum";
const TYPE_WORDS: &str = "void bool _Bool char short int long signed unsigned float double _Complex complex __int128";

fn is_one_of(words: &str, token: &str) -> bool {
    words.split(' ').any(|word| word == token)
}

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | ':' | '$')
}

impl Prototype {
    /// Reads a declaration. Attributes, comments and a body are passed over.
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.len() > MAX_PROTOTYPE_BYTES {
            return Err(format!("the signature is over the limit of {MAX_PROTOTYPE_BYTES} bytes"));
        }
        let tokens = without_attributes(&tokens(text));
        let open = tokens.iter().position(|&token| token == "(");
        let open = open.ok_or("expected a declaration, such as `float f(float x, int *p)`")?;
        let list_len = group_len(&tokens[open..]).ok_or("the parameter list has no `)`")?;
        let head = declaration(&tokens[..open])?;
        if head.name.is_empty() {
            return Err("expected a return type and a name before the `(`".into());
        }
        let mut parameters = Vec::new();
        let list = &tokens[open + 1..open + list_len - 1];
        if !matches!(list, [] | ["void"]) {
            let mut depth = 0;
            for item in list.split(|&token| {
                depth += nesting(token);
                depth == 0 && token == ","
            }) {
                let mut parameter = declaration(item)?;
                if parameter.ty.value() == Value::Void {
                    return Err("a parameter cannot be `void`".into());
                }
                if parameter.name.is_empty() {
                    parameter.name = default_name(parameters.len());
                }
                parameters.push(parameter);
            }
        }
        Ok(Self { name: head.name, result: head.ty, parameters })
    }

    /// The declaration as C.
    pub fn spelling(&self) -> String {
        let parameters: Vec<_> = self.parameters.iter().map(|p| p.ty.declare(&p.name)).collect();
        format!("{}({});", self.result.declare(&self.name), parameter_list(&parameters))
    }
}

/// What stands in the parentheses of a C declaration.
pub fn parameter_list(parameters: &[String]) -> String {
    if parameters.is_empty() { "void".into() } else { parameters.join(", ") }
}

/// Words and single signs, without comments and strings. A word takes in its template arguments.
fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start_matches('\u{feff}').trim_start();
    while let Some(first) = rest.chars().next() {
        let skipped = [("/*", "*/"), ("//", "\n"), ("#", "\n"), ("\"", "\""), ("[[", "]]")]
            .into_iter()
            .find_map(|(open, close)| Some(rest.strip_prefix(open)?.split_once(close).unwrap_or_default().1));
        let after = skipped.unwrap_or_else(|| {
            let mut len = rest.find(|c| !is_word_char(c)).unwrap_or(rest.len());
            if len > 0 && rest[len..].starts_with('<') {
                len = rest.find('>').map_or(len, |close| close + 1);
            }
            let (token, after) = rest.split_at(len.max(first.len_utf8()));
            tokens.push(token);
            after
        });
        rest = after.trim_start();
    }
    tokens
}

fn nesting(token: &str) -> i32 {
    i32::from(token == "(" || token == "[") - i32::from(token == ")" || token == "]")
}

/// How many tokens the bracket at the start encloses, both ends included.
fn group_len(tokens: &[&str]) -> Option<usize> {
    let mut depth = 0;
    let close = tokens.iter().position(|token| {
        depth += nesting(token);
        depth == 0
    });
    close.map(|close| close + 1)
}

fn without_attributes<'a>(mut tokens: &[&'a str]) -> Vec<&'a str> {
    let mut kept = Vec::new();
    while let [token, rest @ ..] = tokens {
        tokens = rest;
        if is_one_of("__attribute__ __declspec", token) {
            tokens = &rest[group_len(rest).unwrap_or(rest.len())..];
        } else if !is_one_of(SPECIFIERS, token) {
            kept.push(*token);
        }
    }
    kept
}

/// A type and perhaps a name, such as `const float *x` or `int a[]`.
fn declaration(tokens: &[&str]) -> Result<Declared, String> {
    let tokens = tokens.split(|&token| token == "=").next().unwrap_or_default();
    let (tokens, is_array) = match tokens.iter().position(|&token| token == "[") {
        Some(open) if group_len(&tokens[open..]) == Some(tokens.len() - open) => (&tokens[..open], true),
        _ => (tokens, false),
    };
    let is_word = |token: &str| token.starts_with(is_word_char);
    if let Some(odd) = tokens.iter().find(|&&token| !is_word(token) && token != "*" && token != "&") {
        return Err(format!("cannot read `{odd}` here: write a pointer to an array or function as `void *`"));
    }
    let is_type_word = |token: &str| is_word(token) && !is_one_of(QUALIFIERS, token) && !is_one_of(TAGS, token);
    let (name, tokens) = match tokens.split_last() {
        Some((&last, before))
            if is_type_word(last) && !is_one_of(TYPE_WORDS, last) && before.iter().any(|token| is_type_word(token)) =>
        {
            (last, before)
        }
        _ => ("", tokens),
    };
    let words: Vec<_> =
        tokens.iter().copied().filter(|token| is_word(token) && !is_one_of(QUALIFIERS, token)).collect();
    if words.is_empty() {
        return Err("expected a type".into());
    }
    let spelling = (tokens.join(" ") + if is_array { " *" } else { "" }).replace("* ", "*").replace("& &", "&&");
    let pointers = tokens.iter().filter(|&&token| token == "*").count() + usize::from(is_array);
    let ty = Type { base: base_type(&words), pointers, is_reference: tokens.contains(&"&"), spelling };
    Ok(Declared { ty, name: name.into() })
}

fn base_type(words: &[&str]) -> Value {
    let has = |word| words.contains(&word);
    if is_one_of(TAGS, words[0]) {
        return if has("enum") { Value::Signed(4) } else { Value::Record };
    }
    if !words.iter().all(|word| is_one_of(TYPE_WORDS, word)) {
        return if let [name] = words { named_type(name.trim_start_matches("std::")) } else { Value::Unknown };
    }
    let sizes = [("char", 1), ("short", 2), ("float", 4), ("__int128", 16), ("double", 8), ("long", 8)];
    let size = sizes.into_iter().find(|&(word, _)| has(word)).map(|(_, bytes)| bytes);
    let size = if has("long") && has("double") { Some(16) } else { size };
    match size.unwrap_or(4) {
        _ if has("void") => Value::Void,
        _ if has("bool") || has("_Bool") => Value::Unsigned(1),
        _ if has("_Complex") || has("complex") => Value::Complex(size.unwrap_or(8)),
        bytes if has("float") || has("double") => Value::Float(bytes),
        // The sign of a plain `char` shows only in AArch64 and RISC-V types, and there it has none.
        bytes if has("unsigned") || words == ["char"] => Value::Unsigned(bytes),
        bytes => Value::Signed(bytes),
    }
}

fn named_type(name: &str) -> Value {
    match name {
        "int8_t" => Value::Signed(1),
        "int16_t" => Value::Signed(2),
        "int32_t" => Value::Signed(4),
        "int64_t" | "ssize_t" | "ptrdiff_t" | "intptr_t" => Value::Signed(8),
        "uint8_t" => Value::Unsigned(1),
        "uint16_t" => Value::Unsigned(2),
        "uint32_t" => Value::Unsigned(4),
        "uint64_t" | "size_t" | "uintptr_t" => Value::Unsigned(8),
        "_Float16" | "__fp16" | "float16_t" => Value::Float(2),
        "_Float32" | "float32_t" => Value::Float(4),
        "_Float64" | "float64_t" => Value::Float(8),
        "complex<float>" => Value::Complex(4),
        "complex<double>" => Value::Complex(8),
        _ => Value::Unknown,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_declarations_as_people_paste_them() {
        let text = "extern \"C\" __attribute__((const)) unsigned long f(const float x[4], long double /* y */,\
                    struct v s, real&, std::complex<float> z, size_t n = 2) noexcept { return 0; }";
        let prototype = Prototype::parse(text).unwrap();
        assert_eq!(
            prototype.spelling(),
            "unsigned long f(const float *x, long double p1, struct v s, real &p3, std::complex<float> z, size_t n);"
        );
        let values: Vec<_> = prototype.parameters.iter().map(|parameter| parameter.ty.referent()).collect();
        use Value::*;
        assert_eq!(values, [Pointer, Float(16), Record, Unknown, Complex(4), Unsigned(8)]);
    }

    #[test]
    fn refuses_what_it_cannot_read() {
        for (text, words) in [
            ("float", "expected a declaration"),
            ("f(int)", "expected a return type"),
            ("int f(int", "no `)`"),
            ("int f(int,)", "expected a type"),
            ("int f(int a[2][3])", "cannot read `[`"),
            ("int f(void x)", "cannot be `void`"),
        ] {
            assert!(Prototype::parse(text).unwrap_err().contains(words), "{text}");
        }
    }
}
