use crate::rules::glob::Globs;

#[test]
fn digits_and_any_text() {
    let globs = Globs::new(".LC# *.cold.# exact");
    for name in [".LC0", ".LC123", "f.cold.cold.12", "exact"] {
        assert!(globs.matches(name.as_bytes()), "{name}");
    }
    for name in [".LC", ".LCOLDB0", ".LC1x", "f.cold.", "exactly", ""] {
        assert!(!globs.matches(name.as_bytes()), "{name}");
    }
}
