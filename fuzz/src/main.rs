//! The libFuzzer program. `DEMESNE_FUZZ` names its target, so that one build serves them all.

#![no_main]

use std::sync::LazyLock;

use demesne_fuzz::Target;

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = std::env::var("DEMESNE_FUZZ").unwrap_or_default();
    let target = Target::ALL.into_iter().find(|it| it.name == name);
    target.unwrap_or_else(|| panic!("DEMESNE_FUZZ is one of {:?}", Target::ALL.map(|it| it.name)))
});

libfuzzer_sys::fuzz_target!(init: TARGET.write_seeds(), |bytes: &[u8]| {
    (TARGET.run)(bytes);
});
