#[test]
fn splits_as_gcc_does() {
    let words = super::split("-DA=\\\"x\\\"\r\n  'a b'\"c\" #d '' 'e\\'f'");
    assert_eq!(words, ["-DA=\"x\"", "a bc", "#d", "", "e'f"]);
}
