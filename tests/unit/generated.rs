use crate::git::hooks::generated::without_comments;

fn kept(line: &str) -> String {
    without_comments(line.as_bytes()).map(String::from_utf8_lossy).collect()
}

#[test]
fn generated_comments_go() {
    for comment in [
        "# %bb.12:",
        "## %bb.0:          ## %entry",
        "//   in Loop: Header=BB3_2 Depth=1",
        "@ =>  This Inner Loop Header: Depth=2",
        ";     Child Loop BB0_5 Depth 2",
        "# kill: def $edi killed $edi def $rdi",
        "# xmm0 = xmm1[2,3],zero,mem[0]",
        "# ymm3 = (ymm1 * ymm3) + mem",
        "// callseq 4, 0",
        "// Compiler Build ID: CL-123",
        "# tmp91, count",
    ] {
        assert_eq!(kept(&format!("nop {comment}")), "nop");
        assert_eq!(kept(comment), "");
    }
}

#[test]
fn a_persons_comments_stay() {
    for line in ["# %bb.1: the hot path", "nop # kill: the flags", "# xmm0 = the sum", "# a, b"] {
        assert_eq!(kept(line), line);
    }
}
