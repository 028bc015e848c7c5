use crate::git::textconv::{Raw, guarded};

#[test]
fn a_panic_discards_what_was_written() {
    let result = guarded(b"nop\nnop\n", |out| {
        out.extend(b"nop\n");
        panic!("a bug");
    });
    assert_eq!(result, Err(Raw::Trouble("internal error".to_owned())));
}

#[test]
fn text_never_becomes_nothing() {
    assert!(guarded(b"nop\n", |_| Ok(())).is_err());
    assert_eq!(guarded(b"", |_| Ok(())), Ok(Vec::new()));
}
