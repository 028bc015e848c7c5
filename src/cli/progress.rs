//! Shows on a terminal how far a long run has come.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use std::time::Duration;

const TICK: Duration = Duration::from_millis(200);

/// For `count` steps. It disappears when it is dropped.
pub fn bar(verb: &'static str, count: usize, is_shown: bool) -> ProgressBar {
    start("{msg} {bar:30} {pos}/{len} {elapsed}", verb.into(), Some(count as u64), is_shown)
}

/// For work of unknown length.
pub fn spinner(message: String, is_shown: bool) -> ProgressBar {
    start("{msg} {spinner} {elapsed}", message, None, is_shown)
}

fn start(template: &str, message: String, count: Option<u64>, is_shown: bool) -> ProgressBar {
    // This target draws nothing unless it is a terminal.
    let target = if is_shown { ProgressDrawTarget::stderr() } else { ProgressDrawTarget::hidden() };
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    let bar = ProgressBar::with_draw_target(count, target).with_style(style).with_message(message);
    if !bar.is_hidden() {
        bar.enable_steady_tick(TICK);
    }
    bar.with_finish(ProgressFinish::AndClear)
}
