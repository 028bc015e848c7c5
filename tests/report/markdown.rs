use crate::support::Scratch;
use crate::{adding, diff, folders, function, hostile_folders};
use expect_test::expect;
use pulldown_cmark::{Event, Options, Parser, Tag};

#[test]
fn the_summary_then_the_diffs_then_the_command() {
    let outcome = diff(&folders(), "old new -f grows -U1 --format markdown");
    assert_eq!(outcome.status, 1);
    expect![[r#"
        <!-- asmcanon -->
        ### 1 of 1 function differs: 1 worse

        `old/a.s` → `new/a.s`

        |  | before | after | change |  | worse | better | worst |
        |---|--:|--:|--:|--:|--:|--:|---|
        | instructions | 10 | 11 | +1 | +10% | 1 | 0 | `grows` +1 |

        unchanged: live integer 1; frame 8

        **Worse**

        - `grows`: instructions 10 → 11 (+10%)

        <details><summary><code>grows</code>: instructions 10 -&gt; 11 (+10%)</summary>

        ```diff
        @@ -12,2 +12,3 @@
         	addl    $8, %eax
        +	addl    $9, %eax
         	ret
        ```

        </details>

        To repeat this:

        ```sh
        asmcanon diff old new -f grows -U1 --format markdown
        ```
    "#]]
    .assert_eq(&outcome.out);
}

#[test]
fn it_keeps_to_its_limit_and_says_what_was_cut() {
    let scratch = Scratch::new();
    let name = |at: usize| format!("f{at}_{}", "é".repeat(300));
    scratch.write("old.s", (0..150).map(|at| adding(&name(at), 1)).collect::<String>());
    let grown = (0..150).map(|at| adding(&name(at), 2 + at)).collect::<String>();
    scratch.write("new.s", grown + &function("long", &format!("jmp {}", "x".repeat(70_000))));
    for (option, limit) in [("", 65_536), ("--max-chars 2000", 2000), ("--max-chars 9999", 9999)] {
        let out = diff(&scratch, &format!("old.s new.s --format markdown {option}")).out;
        assert!(out.len() <= limit && out.len() > limit / 3, "{} for {limit}", out.len());
        assert!(out.contains("diffs left out"), "{out}");
        assert!(out.contains("```sh\nasmcanon diff old.s new.s --format markdown"), "{out}");
        assert_eq!(out.matches("<details>").count(), out.matches("</details>").count());
    }
    let whole = diff(&scratch, "old.s new.s --format markdown --max-chars 0").out;
    assert_eq!((whole.matches("<details>").count(), whole.contains("Cut to fit")), (151, false));
    assert_eq!(diff(&scratch, "old.s new.s --format markdown --max-chars 10").status, 2);
}

#[test]
fn input_stays_text() {
    let out = diff(&hostile_folders(), "old new --format markdown --fail-if instructions>+0").out;
    let (mut in_block, mut cells, mut quoted) = (false, 0, 0);
    for event in Parser::new_ext(&out, Options::ENABLE_TABLES) {
        match event {
            Event::Start(tag) => {
                in_block = matches!(tag, Tag::CodeBlock(_));
                cells += usize::from(tag == Tag::TableCell);
                assert!(!matches!(tag, Tag::Emphasis | Tag::Link { .. }), "{out}");
            }
            Event::Html(html) | Event::InlineHtml(html) => {
                assert!(!html.contains("<img") && !html.contains("</script"), "{out}");
            }
            Event::Text(text) => assert!(in_block || !text.contains("@team"), "{out}"),
            Event::Code(text) => quoted += usize::from(text.contains("|`a``b`*c*@team")),
            _ => {}
        }
    }
    assert!(cells == 16 && quoted >= 4, "{cells} cells, {quoted} names: {out}");
}
