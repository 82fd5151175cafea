//! The `#pragma omp declare simd` line that gives a name.

use super::{
    Kind, Length, Name, Parameter,
    prototype::{Prototype, Type, Value, default_name},
};
use alloc::{format, string::String};

/// Says why a declaration cannot be the scalar function of a name, if it cannot.
pub fn check_fit(name: &Name, prototype: &Prototype) -> Result<(), String> {
    let (wanted, given) = (name.parameter_count, prototype.parameters.len());
    if wanted != given {
        let hint = if wanted == given + 1 { " (for a member function, write `this` as the first)" } else { "" };
        return Err(format!("the number of parameters is {wanted} in the name and {given} in the signature{hint}"));
    }
    for (parameter, declared) in name.parameters().zip(&prototype.parameters) {
        let (token, ty) = (name.slice(parameter.span.to(parameter.alignment_span)), &declared.ty);
        let is_linear = parameter.kind.has_step() || parameter.kind.has_position();
        let can_step = !matches!(ty.referent(), Value::Float(_) | Value::Complex(_) | Value::Record);
        let needed: String = match step_unit(parameter, ty).and_then(Value::size) {
            _ if parameter.kind.modifier().is_some() && !ty.is_reference => "a reference".into(),
            _ if is_linear && parameter.kind.modifier() != Some("ref") && !can_step => "an integer or a pointer".into(),
            _ if parameter.alignment > 0 && !matches!(ty.referent(), Value::Pointer | Value::Unknown) => {
                "a pointer".into()
            }
            Some(size) if parameter.step_or_position % i64::from(size) != 0 => {
                format!("elements whose size divides {}", parameter.step_or_position)
            }
            _ => continue,
        };
        return Err(format!("`{token}` needs {needed}, which `{}` does not give", ty.declare(&declared.name)));
    }
    Ok(())
}

/// The line, for a declaration that fits the name, or else for parameters called `p0`, `p1` and so on.
pub fn pragma(name: &Name, prototype: Option<&Prototype>) -> String {
    let declared = |index: usize| prototype.and_then(|prototype| prototype.parameters.get(index));
    let name_of = |index| declared(index).map_or_else(|| default_name(index), |declared| declared.name.clone());
    let mut line = String::from("#pragma omp declare simd");
    if let Length::Fixed(lanes) = name.vlen {
        line += &format!(" simdlen({lanes})");
    }
    line += if name.masked { " inbranch" } else { " notinbranch" };
    for (index, parameter) in name.parameters().enumerate() {
        let own = name_of(index);
        let item = parameter.kind.modifier().map_or_else(|| own.clone(), |modifier| format!("{modifier}({own})"));
        if parameter.kind == Kind::Uniform {
            line += &format!(" uniform({own})");
        } else if parameter.kind.has_position() {
            line += &format!(" linear({item}:{})", name_of(parameter.step_or_position as usize));
        } else if parameter.kind.has_step() {
            line += &format!(" linear({item}:{})", step(parameter, &own, declared(index).map(|declared| &declared.ty)));
        }
        if parameter.alignment > 0 {
            line += &format!(" aligned({own}:{})", parameter.alignment);
        }
    }
    line
}

/// The element that the clause's step counts, where the name's step counts bytes.
fn step_unit(parameter: Parameter, ty: &Type) -> Option<Value> {
    match parameter.kind {
        Kind::LinearRef => Some(ty.referent()),
        kind if kind.has_step() => ty.pointee(),
        _ => None,
    }
}

fn step(parameter: Parameter, name: &str, ty: Option<&Type>) -> String {
    let step = parameter.step_or_position;
    let is_address = parameter.kind == Kind::LinearRef;
    let unit = match ty {
        Some(ty) => step_unit(parameter, ty),
        // Only a pointer can be aligned.
        None => (is_address || parameter.alignment > 0).then_some(Value::Unknown),
    };
    match unit.map(|unit| (unit, unit.size())) {
        None | Some((Value::Void, _)) => format!("{step}"),
        Some((_, Some(size))) => format!("{}", step / i64::from(size)),
        Some((_, None)) => format!("{step}/(long)sizeof({}{name})", if is_address { "" } else { "*" }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vfabi::demangle;

    fn clauses(text: &str, declaration: &str) -> Result<String, String> {
        let (name, prototype) = (demangle(text).unwrap(), Prototype::parse(declaration).ok());
        prototype.iter().try_for_each(|prototype| check_fit(&name, prototype))?;
        Ok(pragma(&name, prototype.as_ref()).replace("#pragma omp declare simd ", ""))
    }

    #[test]
    fn steps_in_bytes_become_steps_in_elements() {
        assert_eq!(
            clauses("_ZGVbN2R8L2U2l24a32_f", "void f(int &a, int &b, int &c, double *p)").unwrap(),
            "simdlen(2) notinbranch linear(ref(a):2) linear(val(b):2) linear(uval(c):2) linear(p:3) aligned(p:32)"
        );
        assert_eq!(
            clauses("_ZGVsMxuls0ln2Rn8_f", "").unwrap(),
            "inbranch uniform(p0) linear(p1:p0) linear(p2:-2) linear(ref(p3):-8/(long)sizeof(p3))"
        );
    }

    #[test]
    fn a_signature_must_fit_the_name() {
        for (text, declaration, words) in [
            ("_ZGVbN2vv_f", "int f(int)", "2 in the name and 1 in the signature"),
            ("_ZGVbN2R4_f", "int f(int x)", "needs a reference"),
            ("_ZGVbN2l_f", "int f(float x)", "needs an integer or a pointer"),
            ("_ZGVbN2va16_f", "int f(int x)", "needs a pointer"),
            ("_ZGVbN2l4_f", "int f(double *x)", "size divides 4"),
        ] {
            assert!(clauses(text, declaration).unwrap_err().contains(words), "{text}");
        }
    }
}
