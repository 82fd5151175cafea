//! The vector function's signature, from the scalar one: by GCC's rules on x86, Arm's on AArch64, LLVM's elsewhere.

use super::{
    Isa, Kind, Length, Name,
    limits::MAX_SIGNATURE_LANES,
    prototype::{Prototype, Type, Value, parameter_list},
};
use alloc::{format, string::String, vec::Vec};

/// A declaration, with what it leaves unsaid.
#[derive(Debug)]
pub struct Signature {
    pub code: String,
    pub remarks: Vec<&'static str>,
}

/// The signature for a declaration that fits the name, or why none can be given.
pub fn vector_signature(name: &Name, prototype: &Prototype) -> Result<Signature, String> {
    let mut writer = Writer { name, prototype, remarks: Vec::new() };
    let code = match (name.isa, name.vlen) {
        (Isa::Unknown, _) => return Err("the instruction set is unknown, and so is its calling convention".into()),
        (Isa::Llvm, _) | (Isa::Rvv, Length::Fixed(_)) => writer.llvm_ir()?,
        (Isa::Rvv, Length::Scalable) => writer.rvv()?,
        (Isa::Sve, _) => writer.sve()?,
        (isa, Length::Scalable) => return Err(format!("{} has no scalable vectors", isa.title())),
        (isa, Length::Fixed(lanes)) if !lanes.is_power_of_two() || lanes > MAX_SIGNATURE_LANES => {
            return Err(format!("for {} the lanes must be a power of two up to {MAX_SIGNATURE_LANES}", isa.title()));
        }
        (Isa::Advsimd, Length::Fixed(lanes)) => writer.advsimd(lanes)?,
        (_, Length::Fixed(lanes)) => writer.x86(lanes)?,
    };
    Ok(Signature { code, remarks: writer.remarks })
}

/// A number or a pointer: what a lane can hold.
#[derive(Clone, Copy)]
struct Lane {
    /// `float`, `int` or `uint`, as in the names of Arm's and RISC-V's types.
    class: &'static str,
    bytes: u32,
}

impl Lane {
    const POINTER: Self = Self { class: "uint", bytes: 8 };

    fn of(value: Value) -> Option<Self> {
        match value {
            Value::Signed(bytes @ ..=8) => Some(Self { class: "int", bytes }),
            Value::Unsigned(bytes @ ..=8) => Some(Self { class: "uint", bytes }),
            Value::Float(bytes @ ..=8) => Some(Self { class: "float", bytes }),
            Value::Pointer => Some(Self::POINTER),
            _ => None,
        }
    }

    fn of_type(ty: &Type) -> Result<Self, String> {
        known(ty, ty.value())?;
        Self::of(ty.value()).ok_or_else(|| format!("opscope knows no vector of `{}` for this ISA", ty.spelling))
    }

    fn is_float(self) -> bool {
        self.class == "float"
    }

    fn stem(self) -> String {
        format!("{}{}", self.class, self.bytes * 8)
    }
}

fn known(ty: &Type, value: Value) -> Result<Value, String> {
    if value == Value::Unknown {
        return Err(format!("`{}` is not a known type: write what it stands for, or `struct` before it", ty.spelling));
    }
    Ok(value)
}

/// On AArch64, the element and how many of them make one value. Other values are passed by address.
fn arm_by_value(value: Value) -> Option<(Lane, u32)> {
    match value {
        Value::Complex(bytes) => Lane::of(Value::Float(bytes)).map(|lane| (lane, 2)),
        _ => Lane::of(value).map(|lane| (lane, 1)),
    }
}

/// The C type of a vector, and how many arguments of that type it takes.
type Mapped = (String, u32);

struct Writer<'a> {
    name: &'a Name<'a>,
    prototype: &'a Prototype,
    remarks: Vec<&'static str>,
}

impl<'a> Writer<'a> {
    fn remark(&mut self, applies: bool, remark: &'static str) {
        if applies && !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }

    fn result(&self) -> Option<&'a Type> {
        Some(&self.prototype.result).filter(|ty| ty.value() != Value::Void)
    }

    /// The result, as a vector, and then the parameters.
    fn typed(&self) -> impl Iterator<Item = (Kind, &'a Type)> + use<'a> {
        let parameters = self.name.parameters().zip(&self.prototype.parameters);
        let result = self.result().map(|ty| (Kind::Vector, ty));
        result.into_iter().chain(parameters.map(|(parameter, declared)| (parameter.kind, &declared.ty)))
    }

    /// The result, if there is one, and then the parameters that have a value of their own in each lane.
    fn vectors(&self) -> impl Iterator<Item = &'a Type> + use<'a> {
        self.typed().filter(|&(kind, _)| kind == Kind::Vector).map(|(_, ty)| ty)
    }

    /// Writes the C declaration. A result that is not `returned` becomes the first parameter.
    fn declare(
        &mut self,
        returned: bool,
        mask: Option<Mapped>,
        map: &dyn Fn(&mut Self, &Type) -> Result<Mapped, String>,
    ) -> Result<String, String> {
        let mut list = Vec::new();
        let spread = |(ty, count): Mapped, name: &'a str| {
            (0..count).map(move |part| if count == 1 { format!("{ty} {name}") } else { format!("{ty} {name}_{part}") })
        };
        let mut result = String::from("void");
        match self.result().map(|ty| map(self, ty)).transpose()? {
            Some(vector) if !returned => list.extend(spread(vector, "result")),
            Some((ty, 1)) => result = ty,
            Some((ty, count)) => {
                self.remark(
                    true,
                    "The result fills several registers. GCC returns it in memory, as it does a structure.",
                );
                result = format!("struct {{ {ty} part[{count}]; }}");
            }
            None => {}
        }
        for (parameter, declared) in self.name.parameters().zip(&self.prototype.parameters) {
            if parameter.kind.is_passed_as_vector() {
                self.remark(
                    declared.ty.value() == Value::Pointer,
                    "A vector of pointers or references holds addresses.",
                );
                list.extend(spread(map(self, &declared.ty)?, &declared.name));
            } else {
                list.push(declared.ty.declare(&declared.name));
            }
        }
        list.extend(mask.into_iter().flat_map(|mask| spread(mask, "mask")));
        Ok(format!("{result} {}({});", self.name.vector_name(), parameter_list(&list)))
    }

    fn x86(&mut self, lanes: u32) -> Result<String, String> {
        let mask = self.name.masked.then(|| self.x86_mask(lanes)).transpose()?;
        self.declare(true, mask, &|writer, ty| Ok(writer.x86_vector(Lane::of_type(ty)?, lanes)))
    }

    fn x86_vector(&mut self, lane: Lane, lanes: u32) -> Mapped {
        let total = lane.bytes * lanes;
        let register = self.name.isa.x86_register_bytes(lane.is_float()).unwrap_or(16).min(total);
        if total < 8 && !lane.is_float() {
            self.remark(true, "GCC passes a vector of integers that is under 8 bytes in a general register.");
            return (format!("uint{}_t", total * 8), 1);
        }
        self.remark(total < 16, "A vector of under 16 bytes takes the low lanes of its register.");
        let suffix = match (lane.is_float(), lane.bytes) {
            (false, _) => "i",
            (true, 2) => "h",
            (true, 4) => "",
            (true, _) => "d",
        };
        (format!("__m{}{suffix}", register.max(16) * 8), total / register)
    }

    /// The mask has the shape of the characteristic type: the result, or the first vector parameter, or `int`.
    fn x86_mask(&mut self, lanes: u32) -> Result<Mapped, String> {
        let lane = self.vectors().next().map_or(Ok(Lane { class: "int", bytes: 4 }), Lane::of_type)?;
        if self.name.isa != Isa::Avx512 {
            self.remark(true, "A lane of the mask is all ones if it is active, and zero if not.");
            return Ok(self.x86_vector(lane, lanes));
        }
        self.remark(true, "The mask has one bit for each lane, and is passed in a general register.");
        Ok((if lane.bytes == 1 { "uint64_t" } else { "unsigned" }.into(), (lane.bytes * lanes).div_ceil(64)))
    }

    /// What Arm's ABI calls the lane size, for the result and each parameter.
    fn arm_lane_sizes(&self) -> Result<Vec<u32>, String> {
        let sizes = self.typed().map(|(kind, ty)| {
            let target = if ty.is_reference { Some(ty.referent()) } else { ty.pointee() };
            let value = target.filter(|_| !kind.is_passed_as_vector()).unwrap_or(ty.value());
            Ok(arm_by_value(known(ty, value)?).map_or(Lane::POINTER.bytes, |(lane, count)| lane.bytes * count))
        });
        sizes.collect()
    }

    fn arm(&mut self, mask: Option<String>, vector: &dyn Fn(&mut Self, Lane, u32) -> String) -> Result<String, String> {
        let returned = self.result().is_none_or(|ty| arm_by_value(ty.value()).is_some());
        self.declare(returned, mask.map(|mask| (mask, 1)), &|writer, ty| {
            let by_value = arm_by_value(known(ty, ty.value())?);
            writer.remark(by_value.is_none(), "A value that fits no lane is passed by its address.");
            let (lane, count) = by_value.unwrap_or((Lane::POINTER, 1));
            Ok((vector(writer, lane, count), 1))
        })
    }

    fn advsimd(&mut self, lanes: u32) -> Result<String, String> {
        let vector = |writer: &mut Self, lane: Lane, count: u32| {
            let total = lane.bytes * lanes * count;
            writer.remark(
                total < 8,
                "A type of under 8 bytes is the ABI's notation for the low lanes of a 64-bit vector.",
            );
            writer.remark(
                total > 16,
                "A type of over 16 bytes is the ABI's notation for a structure of 128-bit vectors.",
            );
            format!("{}x{}_t", lane.stem(), lanes * count)
        };
        let mut mask = None;
        if self.name.masked {
            let narrowest = self.arm_lane_sizes()?.into_iter().min();
            let bytes = narrowest.ok_or("the ABI gives no mask type to a function with no result and no parameters")?;
            let first = self.vectors().next().and_then(|ty| Lane::of(ty.value()));
            self.remark(
                first.is_some_and(|lane| lane.bytes != bytes),
                "GCC 15 departs from the ABI: its mask has lanes as wide as the result, or else the first vector.",
            );
            mask = Some(vector(self, Lane { class: "uint", bytes }, 1));
        }
        Ok(format!("__attribute__((aarch64_vector_pcs))\n{}", self.arm(mask, &vector)?))
    }

    fn sve(&mut self) -> Result<String, String> {
        let sizes = self.arm_lane_sizes().unwrap_or_default();
        self.remark(
            sizes.iter().min() != sizes.iter().max(),
            "The widest type sets the number of lanes. Narrower values are unpacked: each is at the low end of a wide lane.",
        );
        self.arm(self.name.masked.then(|| "svbool_t".into()), &|_, lane, _| format!("sv{}_t", lane.stem()))
    }

    /// LLVM's `N` in `<vscale x N x T>`: as many of the widest vector's elements as fill 128 bits.
    fn scalable_lanes(&self) -> Result<u32, String> {
        let sizes: Result<Vec<_>, _> = self.vectors().map(|ty| Lane::of_type(ty).map(|lane| lane.bytes)).collect();
        let widest =
            sizes?.into_iter().max().ok_or("with no vector parameter and no result, nothing sets the lanes")?;
        Ok(16 / widest)
    }

    fn rvv(&mut self) -> Result<String, String> {
        let lanes = self.scalable_lanes()?;
        self.remark(true, "The register grouping is the one that LLVM 22 assumes: two registers for the widest type.");
        let mask = self.name.masked.then(|| (format!("vbool{}_t", 64 / lanes), 1));
        self.declare(true, mask, &|_, ty| {
            let lane = Lane::of_type(ty)?;
            let group = match lane.bytes * lanes {
                bytes @ ..8 => format!("mf{}", 8 / bytes),
                bytes @ ..=64 => format!("m{}", bytes / 8),
                _ => return Err(format!("a vector of `{}` would need over 8 registers", ty.spelling)),
            };
            Ok((format!("v{}{group}_t", lane.stem()), 1))
        })
    }

    fn llvm_ir(&mut self) -> Result<String, String> {
        self.remark(true, "This name fixes no C calling convention, so the signature is in LLVM IR.");
        let lanes = match self.name.vlen {
            Length::Fixed(lanes) => format!("{lanes}"),
            Length::Scalable => format!("vscale x {}", self.scalable_lanes()?),
        };
        let types = self.typed().map(|(kind, ty)| {
            let scalar = match (ty.value(), Lane::of_type(ty)?.bytes) {
                (Value::Pointer, _) => "ptr".into(),
                (Value::Float(_), 2) => "half".into(),
                (Value::Float(_), 4) => "float".into(),
                (Value::Float(_), _) => "double".into(),
                _ if ty.spelling.ends_with("bool") || ty.spelling.ends_with("_Bool") => "i1".into(),
                (_, bytes) => format!("i{}", bytes * 8),
            };
            // LLVM widens only `v`.
            Ok(if kind == Kind::Vector { format!("<{lanes} x {scalar}>") } else { scalar })
        });
        let mut types = types.collect::<Result<Vec<_>, String>>()?;
        let result = if self.result().is_some() { types.remove(0) } else { "void".into() };
        types.extend(self.name.masked.then(|| format!("<{lanes} x i1>")));
        Ok(format!("declare {result} @{}({})", self.name.vector_name(), types.join(", ")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vfabi::demangle;

    /// `expected` is the last line with `F` for the name, or part of the refusal.
    #[track_caller]
    fn check(text: &str, scalar: &str, expected: &str) {
        match vector_signature(&demangle(text).unwrap(), &Prototype::parse(scalar).unwrap()) {
            Ok(signature) => assert_eq!(signature.code.lines().last().unwrap().replace(text, "F"), expected),
            Err(refusal) => assert!(refusal.contains(expected), "{refusal}"),
        }
    }

    #[test]
    fn x86_is_as_gcc_has_it() {
        check("_ZGVdN8v_f", "float f(float x)", "__m256 F(__m256 x);");
        check(
            "_ZGVcM4vv_f",
            "double f(int i, long *p)",
            "__m256d F(__m128i i, __m128i p_0, __m128i p_1, __m256d mask);",
        );
        check("_ZGVbN4v_f", "double f(char c)", "struct { __m128d part[2]; } F(uint32_t c);");
        check("_ZGVbM8uv_f", "void f(float a, short b)", "void F(float a, __m128i b, __m128i mask);");
        check("_ZGVeM16L2_f", "void f(int &b)", "void F(__m512i b_0, __m512i b_1, unsigned mask);");
        check("_ZGVeM64v_f", "bool f(bool b)", "__m512i F(__m512i b, uint64_t mask);");
        check("_ZGVbN4_f", "int f(void)", "__m128i F(void);");
    }

    #[test]
    fn aarch64_is_as_its_abi_has_it() {
        check("_ZGVnN2vv_f", "short f(int64_t x, int8_t z)", "int16x2_t F(int64x2_t x, int8x2_t z);");
        check("_ZGVnM4v_f", "double f(int x)", "float64x4_t F(int32x4_t x, uint32x4_t mask);");
        check("_ZGVnM2l2_f", "double f(short *p)", "float64x2_t F(short *p, uint16x2_t mask);");
        check("_ZGVnN2v_f", "struct s f(float _Complex z)", "void F(uint64x2_t result, float32x4_t z);");
        check("_ZGVsMxv_f", "float f(double x)", "svfloat32_t F(svfloat64_t x, svbool_t mask);");
        check("_ZGVsMxL_f", "int f(int &x)", "svint32_t F(svuint64_t x, svbool_t mask);");
    }

    #[test]
    fn the_rest_is_as_llvm_has_it() {
        check(
            "_ZGVrMxvv_f",
            "double f(double x, char c)",
            "vfloat64m2_t F(vfloat64m2_t x, vuint8mf4_t c, vbool32_t mask);",
        );
        check("_ZGV_LLVM_M4vl4_f(g)", "float f(int, float *)", "declare <4 x float> @g(<4 x i32>, ptr, <4 x i1>)");
        check("_ZGV_LLVM_Nxv_f(g)", "void f(short)", "declare void @g(<vscale x 8 x i16>)");
    }

    #[test]
    fn what_has_no_answer_is_refused_by_name() {
        check("_ZGVbN4v_f", "real f(real)", "`real` is not a known type");
        check("_ZGVbN4v_f", "int f(long double)", "no vector of `long double`");
        check("_ZGVbN3v_f", "int f(int)", "power of two");
        check("_ZGVnNxv_f", "int f(int)", "no scalable vectors");
        check("_ZGVqN4v_f", "int f(int)", "instruction set is unknown");
    }
}
