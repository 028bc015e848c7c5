use crate::compile::{Line, response};

#[test]
fn takes_a_build_log_line_apart() {
    let line = Line::parse("cd 'a b' && env A=x.c /bin/ccache g++ -DX='\"$y\"' x.cc").unwrap();
    let expected = Line {
        directory: Some("a b".into()),
        environment: vec![("A".into(), Some("x.c".into()))],
        program: Some("g++".into()),
        arguments: vec!["-DX=\"$y\"".into(), "x.cc".into()],
    };
    assert_eq!(line, expected);
}

#[test]
fn flags_and_sources_are_no_program() {
    for text in ["-O2 gcc", "x.c -O2", "@flags", ""] {
        assert_eq!(Line::parse(text).unwrap().program, None, "{text}");
    }
}

#[test]
fn a_response_file_is_split_as_gcc_splits_it() {
    let words = response::split("-DA=\\\"x\\\"\r\n  'a b'\"c\" #d '' 'e\\'f'");
    assert_eq!(words, ["-DA=\"x\"", "a bc", "#d", "", "e'f"]);
}
