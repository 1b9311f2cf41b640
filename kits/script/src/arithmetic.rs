//! Whether the C++ compiler has kept Luau's arithmetic the same as on every other processor.
//!
//! Only a setting outside this crate can see to that, and `cargo install` does not bring it along.

use std::sync::LazyLock;

/// Their remainder differs if its multiply and subtract are rounded once, and not twice.
const PROBE: (f64, f64) = (1.0, 0.1);

pub(crate) static IS_PORTABLE: LazyLock<bool> = LazyLock::new(|| {
    let remainder = mlua::Lua::new().load("local a, b = ...; return a % b").call::<f64>(PROBE);
    remainder.is_ok_and(|it| it == 0.0)
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn this_build_is_portable_and_a_fused_one_would_show() {
        assert!(*IS_PORTABLE);
        let (a, b) = PROBE;
        assert_ne!((a / b).floor().mul_add(-b, a), 0.0);
    }
}
