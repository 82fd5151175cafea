//! Maths functions: their C signatures, and the libraries that define their vector versions.

use super::{Isa, Length, Name};
use alloc::{format, string::String, vec::Vec};

/// Signatures, in which `T` is the precision and `F` the name, with the functions that have them.
const SIGNATURES: &[(&str, &str)] = &[
    (
        "T F(T x)",
        "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erf erfc exp exp10 exp10m1 \
         exp2 exp2m1 expm1 fabs floor lgamma log log10 log10p1 log1p log2 log2p1 logb logp1 nearbyint rint round \
         rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma trunc",
    ),
    ("T F(T x, T y)", "copysign fdim fmax fmin fmod hypot nextafter pow remainder"),
    ("T F(T y, T x)", "atan2 atan2pi"),
    ("T F(T x, T y, T z)", "fma"),
    ("int F(T x)", "ilogb"),
    ("T F(T x, int exponent)", "ldexp"),
    ("T F(T x, T *whole)", "modf"),
    ("void F(T x, T *sine, T *cosine)", "sincos sincospi"),
];

/// The glibc release that added each function to libmvec.
const GLIBC_X86: &[(&str, &str)] = &[
    ("2.22", "cos exp log pow sin sincos"),
    ("2.35", "acos acosh asin asinh atan atan2 atanh cbrt cosh erf erfc exp10 exp2 expm1 hypot log10 log1p log2"),
    ("2.35", "sinh tan tanh"),
];
const GLIBC_AARCH64: &[(&str, &str)] = &[
    ("2.38", "cos exp log sin"),
    ("2.39", "acos asin atan atan2 exp10 exp2 expm1 log10 log1p log2 tan"),
    ("2.40", "acosh asinh atanh cbrt cosh erf erfc hypot pow sinh tanh"),
    ("2.41", "cospi logp1 sinpi tanpi"),
    ("2.42", "acospi asinpi atan2pi atanpi"),
];

/// What LLVM 22 expects of both SLEEF and Arm Performance Libraries.
const SLEEF_AND_ARMPL: &str = "acos acosh asin asinh atan atan2 atanh cbrt copysign cos cosh cospi erf erfc exp exp10 \
    exp2 expm1 fdim fma fmax fmin fmod hypot ilogb ldexp lgamma log log10 log1p log2 modf nextafter pow sin sincos \
    sincospi sinh sinpi sqrt tan tanh tgamma";

/// What SLEEF has besides, and the functions that it has `_finite` aliases for.
const SLEEF_ALONE: &str = "ceil fabs floor remainder rint round trunc";
const SLEEF_FINITE: &str =
    "acos acosh asin atan2 atanh cosh exp exp10 exp2 fmod hypot lgamma log log10 modf pow remainder sinh sqrt tgamma";

/// Libraries that have names of their own, by how those start.
const BY_PREFIX: &[(&str, &str)] = &[
    ("__svml_", "Intel's SVML: link with `-lsvml`."),
    ("amd_vr", "AMD's AOCL-LibM: link with `-lamdlibm`."),
    ("armpl_", "Arm Performance Libraries: link with `-lamath`."),
    ("Sleef_", "SLEEF: link with `-lsleef`."),
    ("_simd_", "Apple's libsystem_m, which every macOS program links with."),
];

fn lists(functions: &str, stem: &str) -> bool {
    functions.split(' ').any(|function| function == stem)
}

/// A function of the C maths library.
pub struct Function {
    /// The name of its `double` version.
    stem: &'static str,
    is_float: bool,
    /// Whether it is an alias for `-ffinite-math-only`, such as `__exp_finite`.
    is_finite: bool,
    template: &'static str,
}

impl Function {
    /// Recognises `sin`, `sinf`, `__exp_finite` and `llvm.sin.f32`.
    pub fn named(scalar_name: &str) -> Option<Self> {
        let finite = scalar_name.strip_prefix("__").and_then(|rest| rest.strip_suffix("_finite"));
        let with_stem = |wanted: &str, is_float| {
            SIGNATURES.iter().find_map(|&(template, functions)| {
                let stem = functions.split(' ').find(|&stem| stem == wanted)?;
                Some(Self { stem, is_float, is_finite: finite.is_some(), template })
            })
        };
        if let Some(intrinsic) = scalar_name.strip_prefix("llvm.") {
            return match intrinsic.trim_end_matches(".i32").split_once('.')? {
                (stem, precision @ ("f32" | "f64")) => with_stem(stem, precision == "f32"),
                _ => None,
            };
        }
        let plain = finite.unwrap_or(scalar_name);
        with_stem(plain, false).or_else(|| with_stem(plain.strip_suffix('f')?, true))
    }

    fn c_name(&self) -> String {
        format!("{}{}", self.stem, if self.is_float { "f" } else { "" })
    }

    fn bytes(&self) -> u32 {
        if self.is_float { 4 } else { 8 }
    }

    /// Its C declaration.
    pub fn signature(&self) -> String {
        self.template.replace('T', if self.is_float { "float" } else { "double" }).replace('F', &self.c_name())
    }

    /// The symbol that fills one register of `isa`, with `pointer` as the token of each pointer parameter.
    fn usual_symbol(&self, isa: Isa, masked: bool, pointer: &str) -> String {
        let register = isa.x86_register_bytes(true).unwrap_or(16);
        let lanes = if isa == Isa::Sve { Length::Scalable } else { Length::Fixed(register / self.bytes()) };
        let parameters: String =
            self.template.split(',').map(|p| if p.contains('*') { pointer } else { "v" }).collect();
        let scalar = if self.is_finite { format!("__{}_finite", self.c_name()) } else { self.c_name() };
        format!("_ZGV{}{}{}{parameters}_{scalar}", isa.token(), if masked { 'M' } else { 'N' }, lanes.token())
    }

    /// A sentence for each library that usually defines the symbol of `name`, or one like it.
    pub fn libraries(&self, name: &Name) -> Vec<String> {
        let name = name.callee();
        let symbol = name.vector_name();
        if name.spans.redirection.is_some() && !name.text.starts_with(symbol) {
            return self.vendor(symbol).into_iter().map(String::from).collect();
        }
        let is_arm = matches!(name.isa, Isa::Advsimd | Isa::Sve);
        if !is_arm && name.isa.x86_register_bytes(true).is_none() {
            return Vec::new();
        }
        let has_armpl = is_arm && !self.is_finite && lists(SLEEF_AND_ARMPL, self.stem);
        let armpl = "Arm Performance Libraries (`-lamath`) has this function too; LLVM calls it as `armpl_...`.";
        [self.glibc(&name, is_arm), self.sleef(&name), has_armpl.then(|| armpl.into())].into_iter().flatten().collect()
    }

    fn sleef(&self, name: &Name) -> Option<String> {
        let functions: &[&str] = if self.is_finite { &[SLEEF_FINITE] } else { &[SLEEF_AND_ARMPL, SLEEF_ALONE] };
        let masked = name.masked && matches!(name.isa, Isa::Avx512 | Isa::Sve);
        let usual = self.usual_symbol(name.isa, masked, &format!("l{}", self.bytes()));
        (functions.iter().any(|functions| lists(functions, self.stem)))
            .then(|| offer("SLEEF, built with its GNU ABI names", "-lsleefgnuabi", &usual, name.vector_name()))
    }

    fn glibc(&self, name: &Name, is_arm: bool) -> Option<String> {
        if self.is_finite {
            let advice = "glibc dropped its vector `_finite` aliases in 2.31: recompile with today's headers.";
            return (!is_arm && lists("exp log pow", self.stem)).then(|| advice.into());
        }
        let releases = if is_arm { GLIBC_AARCH64 } else { GLIBC_X86 };
        let (mut release, _) = *releases.iter().find(|(_, functions)| lists(functions, self.stem))?;
        let mut usual = self.usual_symbol(name.isa, name.isa == Isa::Sve, "v");
        // Versions for half a register of floats came with 2.39.
        if name.isa == Isa::Advsimd && self.is_float && name.vlen == Length::Fixed(2) {
            usual = usual.replace("N4", "N2");
            release = release.max("2.39");
        }
        let machine = if is_arm { "AArch64" } else { "x86-64" };
        let library = format!("glibc's libmvec, from {release} on {machine} (musl has none)");
        Some(offer(&library, "-lmvec -lm", &usual, name.vector_name()))
    }

    fn vendor(&self, symbol: &str) -> Option<&'static str> {
        if symbol == format!("v{}", self.c_name()) {
            return Some("Apple's Accelerate: link with `-framework Accelerate`.");
        }
        if symbol == format!("__{}{}", self.stem, if self.is_float { "f4" } else { "d2" }) {
            return Some("IBM's MASS, for POWER: link with its SIMD library, such as `-lmass_simdp9`.");
        }
        BY_PREFIX.iter().find(|(prefix, _)| symbol.starts_with(prefix)).map(|&(_, library)| library)
    }
}

fn offer(library: &str, flags: &str, usual: &str, symbol: &str) -> String {
    if usual == symbol {
        format!("{library}: link with `{flags}`.")
    } else {
        format!("{library}: its usual version is `{usual}`, not this one.")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vfabi::demangle;

    #[test]
    fn knows_each_spelling_of_a_function() {
        let signature = |name| Function::named(name).map(|function| function.signature());
        assert_eq!(signature("erf").unwrap(), "double erf(double x)");
        assert_eq!(signature("modff").unwrap(), "float modff(float x, float *whole)");
        assert_eq!(signature("__powf_finite").unwrap(), "float powf(float x, float y)");
        assert_eq!(signature("llvm.ldexp.f64.i32").unwrap(), "double ldexp(double x, int exponent)");
        assert_eq!(signature("foo"), None);
    }

    #[test]
    fn names_the_library_of_this_very_symbol() {
        for (text, words) in [
            ("_ZGVdN8v_cosf", "from 2.22 on x86-64 (musl has none): link with `-lmvec -lm`"),
            ("_ZGVeN8vv_hypot", "from 2.35 on x86-64 (musl has none): link"),
            ("_ZGVdM8v_cosf", "usual version is `_ZGVdN8v_cosf`"),
            ("_ZGVbN2vl8l8_sincos", "usual version is `_ZGVbN2vvv_sincos`"),
            ("_ZGVnN2v_expf", "from 2.39 on AArch64 (musl has none): link"),
            ("_ZGVeM16v_ceilf", "link with `-lsleefgnuabi`"),
            ("_ZGVbN2vl8___modf_finite", "link with `-lsleefgnuabi`"),
            ("_ZGVsMxv_tgamma", "link with `-lsleefgnuabi`"),
            ("_ZGV_LLVM_N2v_llvm.sin.f64(_ZGVnN2v_sin)", "from 2.38 on AArch64 (musl has none): link"),
            ("_ZGV_LLVM_N4v_sinf(__svml_sinf4)", "SVML"),
            ("_ZGV_LLVM_N4v_sinf(__sinf4)", "MASS"),
            ("_ZGVbN2v___exp_finite", "2.31"),
        ] {
            let name = demangle(text).unwrap();
            let libraries = Function::named(name.scalar_name()).unwrap().libraries(&name);
            assert!(libraries[0].contains(words), "{text}: {libraries:?}");
        }
    }
}
