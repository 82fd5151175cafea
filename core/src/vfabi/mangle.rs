//! A name as fields that can be edited, written as JSON, and mangled again.

use super::{Isa, Kind, Length, Name, demangle, name::PREFIX};
use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};
use serde::{Deserialize, Serialize};

/// The fields of a name. The optional ones hold what the values alone would lose, so that any name comes back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fields {
    /// The instruction set.
    pub isa: Isa,
    /// The character of an unknown instruction set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub isa_letter: Option<char>,
    /// Whether the function takes a mask.
    pub masked: bool,
    /// The number of lanes.
    pub vlen: Length,
    /// How the length was written, if with leading zeros.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vlen_spelling: Option<String>,
    /// The parameters.
    pub parameters: Vec<ParameterFields>,
    /// The name of the scalar function.
    pub scalar_name: String,
    /// The symbol of the vector function.
    #[serde(default)]
    pub vector_name: String,
    /// Whether `vector_name` stands in parentheses. If this is missing, it does unless it is the name itself.
    pub redirected: Option<bool>,
}

/// The fields of one parameter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ParameterFields {
    /// How it varies.
    pub kind: Kind,
    /// The step or position. If this is missing, a constant step is 1.
    pub step_or_position: Option<i64>,
    /// The alignment in bytes, or 0.
    #[serde(default)]
    pub alignment: u64,
    /// How it was written, if not as compilers write it today. It is ignored once it contradicts the values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spelling: Option<String>,
}

impl From<&Name<'_>> for Fields {
    fn from(name: &Name) -> Self {
        let parameters = name.parameters().map(|parameter| {
            let (kind, alignment) = (parameter.kind, parameter.alignment);
            let step_or_position = Some(parameter.step_or_position);
            let fields = ParameterFields { kind, step_or_position, alignment, spelling: None };
            let written = name.slice(parameter.span.to(parameter.alignment_span));
            let is_usual = written == kind.token() || written == fields.usual_spelling();
            ParameterFields { spelling: (!is_usual).then(|| written.into()), ..fields }
        });
        let vlen = name.slice(name.spans.vlen);
        Self {
            isa: name.isa,
            isa_letter: name.slice(name.spans.isa).chars().next().filter(|_| name.isa == Isa::Unknown),
            masked: name.masked,
            vlen: name.vlen,
            vlen_spelling: vlen.starts_with('0').then(|| vlen.into()),
            parameters: parameters.collect(),
            scalar_name: name.scalar_name().into(),
            vector_name: name.vector_name().into(),
            redirected: Some(name.spans.redirection.is_some()),
        }
    }
}

impl Fields {
    /// The name with these fields, or why there is none.
    pub fn mangle(&self) -> Result<String, String> {
        let reads_back = |text: &str| demangle(text).is_ok_and(|name| self.describes(&name));
        if self.redirected.is_none() && reads_back(&self.vector_name) {
            return Ok(self.vector_name.clone());
        }
        self.check()?;
        let as_spelt = self.write(true);
        if reads_back(&as_spelt) {
            return Ok(as_spelt);
        }
        let usual = self.write(false);
        match demangle(&usual) {
            Ok(name) if self.describes(&name) => Ok(usual),
            Ok(_) => Err(format!("`{usual}` would be read as other fields")),
            Err(fault) => Err(format!("`{usual}` is not a valid name: {}", fault.diagnostic(&usual).message)),
        }
    }

    /// Refuses what the written name would not show clearly.
    fn check(&self) -> Result<(), String> {
        if self.isa == Isa::Unknown && self.isa_letter.is_none() {
            return Err("an unknown instruction set needs its `isa_letter`".into());
        }
        if self.redirected == Some(false) && !self.vector_name.is_empty() && !self.vector_name.starts_with(PREFIX) {
            return Err(format!("the vector name `{}` needs `redirected` to be true", self.vector_name));
        }
        if self.scalar_name.contains('(') {
            return Err("a scalar name cannot contain `(`".into());
        }
        for (index, parameter) in self.parameters.iter().enumerate() {
            let problem = match parameter.step_or_position {
                Some(number) if parameter.kind == Kind::Vector && number != 0 => "is a vector, which has no step",
                Some(..0) if !parameter.kind.has_step() => "has a negative position",
                None if parameter.kind.has_position() => "needs the position of the parameter that holds its step",
                _ => continue,
            };
            return Err(format!("parameter {index} (from 0) {problem}"));
        }
        Ok(())
    }

    fn describes(&self, name: &Name) -> bool {
        let ours = self.parameters.iter().map(|p| (p.kind, p.number(), p.alignment));
        (self.isa, self.masked, self.vlen, &*self.scalar_name) == (name.isa, name.masked, name.vlen, name.scalar_name())
            && ours.eq(name.parameters().map(|p| (p.kind, p.step_or_position, p.alignment)))
    }

    fn write(&self, as_spelt: bool) -> String {
        let spelling = |written: &Option<String>| written.clone().filter(|_| as_spelt);
        let mut text = format!("{PREFIX}{}", self.isa.token());
        text.extend(self.isa_letter.filter(|_| self.isa == Isa::Unknown));
        text.push(if self.masked { 'M' } else { 'N' });
        text += &spelling(&self.vlen_spelling).unwrap_or_else(|| self.vlen.token());
        text.extend(self.parameters.iter().map(|p| spelling(&p.spelling).unwrap_or_else(|| p.usual_spelling())));
        text.extend(["_", &self.scalar_name]);
        if self.redirected.unwrap_or(!self.vector_name.is_empty()) {
            text.extend(["(", &self.vector_name, ")"]);
        }
        text
    }
}

impl Length {
    pub(super) fn token(self) -> String {
        match self {
            Self::Scalable => "x".into(),
            Self::Fixed(lanes) => lanes.to_string(),
        }
    }
}

impl ParameterFields {
    fn number(&self) -> i64 {
        self.step_or_position.unwrap_or(self.kind.has_step().into())
    }

    fn usual_spelling(&self) -> String {
        let (token, number) = (self.kind.token(), self.number());
        let is_implied = !self.kind.has_position() && number == i64::from(self.kind.has_step());
        let text = match number {
            _ if is_implied => token.into(),
            ..0 => format!("{token}n{}", number.unsigned_abs()),
            _ => format!("{token}{number}"),
        };
        if self.alignment == 0 { text } else { format!("{text}a{}", self.alignment) }
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// A name from the whole grammar, odd spellings included. Most are valid.
    pub fn random_name(rng: &mut fastrand::Rng) -> String {
        let mut pick = |choices: &'static str| rng.choice(choices.split(' ').collect::<Vec<_>>()).unwrap();
        let mut text = [PREFIX, pick("b c d e n s r _LLVM_ q _"), pick("M N"), pick("1 2 3 4 16 08 x")].concat();
        for _ in 0..pick("0 1 1 2 3 7").parse().unwrap() {
            text += pick("v v u u0 u5 l l1 l8 ln ln1 l-2 ln0 l007 R R8 Ln3 U4294967295 s1 ls0 Rs2 Ls1 Us03");
            text += pick("    a1 a16 a064");
        }
        text + "_" + pick("f sin sincosf _Z1fPdRi llvm.pow.f32 _ZGVbN2v_f é") + pick("  (g) (_ZGVbN2v_sin) (a(b))")
    }

    fn mangle(json: &str) -> Result<String, String> {
        serde_json::from_str::<Fields>(json).map_err(|error| error.to_string())?.mangle()
    }

    #[test]
    fn mangling_what_was_demangled_gives_the_name_back() {
        let mut rng = fastrand::Rng::with_seed(7);
        let mut valid = 0;
        for _ in 0..1500 {
            let text = random_name(&mut rng);
            if let Ok(name) = demangle(&text) {
                valid += 1;
                assert_eq!(mangle(&serde_json::to_string(&Fields::from(&name)).unwrap()).unwrap(), text);
            }
        }
        assert!(valid > 1200, "{valid}");
    }

    #[test]
    fn edited_values_win_over_the_old_spelling() {
        let mut fields = Fields::from(&demangle("_ZGVbN04l-2_f").unwrap());
        fields.vlen = Length::Fixed(8);
        fields.parameters[0].step_or_position = Some(-1);
        assert_eq!(fields.mangle().unwrap(), "_ZGVbN8ln1_f");
    }

    #[test]
    fn short_json_is_enough() {
        let with = |parameter: &str, more: &str| {
            let head = r#""isa": "sve", "masked": true, "vlen": "scalable", "scalar_name": "f""#;
            mangle(&format!(r#"{{{head}, "parameters": [{{"kind": {parameter}}}]{more}}}"#))
        };
        assert_eq!(with(r#""linear""#, "").unwrap(), "_ZGVsMxl_f");
        assert_eq!(with(r#""linear""#, r#", "vector_name": "_ZGVsMxl1_f""#).unwrap(), "_ZGVsMxl1_f");
        assert_eq!(with(r#""vector""#, r#", "vector_name": "g""#).unwrap(), "_ZGVsMxv_f(g)");
        assert!(with(r#""vector""#, r#", "vector_name": "g", "redirected": false"#).unwrap_err().contains("be true"));
        assert!(with(r#""linear_pos""#, "").unwrap_err().contains("needs the position"));
        assert!(with(r#""vector", "step_or_position": 2"#, "").unwrap_err().contains("has no step"));
        assert!(with(r#""vector", "alignment": 3"#, "").unwrap_err().contains("power of two"));
        assert!(with(r#""vector", "align": 4"#, "").unwrap_err().contains("unknown field"));
    }
}
