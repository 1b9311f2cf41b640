//! Numbers, vectors and quaternions on the command line.

use demesne_client_lib::{Quat, Vec3};

pub(crate) fn vector(text: &str) -> Result<Vec3, String> {
    components(text, "x,y,z").map(Vec3::from_array)
}

pub(crate) fn quaternion(text: &str) -> Result<Quat, String> {
    components(text, "x,y,z,w").map(Quat::from_array)
}

pub(crate) fn distance(text: &str) -> Result<f32, String> {
    let distance = number(text)?;
    if distance < 0.0 { Err("a distance cannot be negative".into()) } else { Ok(distance) }
}

pub(crate) fn amount(text: &str) -> Result<u64, String> {
    let amount = text.trim().parse().ok().filter(|&amount| amount > 0);
    amount.ok_or_else(|| "an amount is a whole number above 0".into())
}

pub(crate) fn number(text: &str) -> Result<f32, String> {
    let text = text.trim();
    match text.parse::<f32>() {
        Ok(number) if number.is_finite() => Ok(number),
        Ok(_) => Err(format!("{text:?} is NaN, infinite or too large; give a finite number")),
        Err(_) => Err(format!("{text:?} is not a number")),
    }
}

fn components<const N: usize>(text: &str, form: &str) -> Result<[f32; N], String> {
    let parts: Vec<&str> = text.split(',').collect();
    if parts.len() != N {
        return Err(format!("expected {N} numbers as {form}, not {}", parts.len()));
    }
    let mut numbers = [0.0; N];
    for (slot, part) in numbers.iter_mut().zip(parts) {
        *slot = number(part)?;
    }
    Ok(numbers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vector_may_have_spaces_signs_and_exponents() {
        assert_eq!(vector(" -3, +0.5 ,1e2 "), Ok(Vec3::new(-3.0, 0.5, 100.0)));
        assert_eq!(quaternion("0,1,0,0"), Ok(Quat::from_xyzw(0.0, 1.0, 0.0, 0.0)));
    }

    #[test]
    fn a_bad_vector_is_told_what_is_wrong_with_it() {
        for (text, cause) in [
            ("1,2", "expected 3 numbers as x,y,z, not 2"),
            ("1,2,3,4", "not 4"),
            ("1,,3", "\"\" is not a number"),
            ("1,up,3", "\"up\" is not a number"),
            ("NaN,0,0", "finite"),
            ("0,-inf,0", "finite"),
            ("0,0,1e39", "too large"),
        ] {
            let message = vector(text).unwrap_err();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }
}
