//! The unified format of `diff -u`, around imara-diff's edits.
//!
//! imara-diff 0.2's own printer gives a wrong header when the first edit is on line 5 to 7, and `similar` would add
//! 320 kB to the module, which slows every start of the plugin.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput, Token};

const CONTEXT_LINES: u32 = 3;

pub fn hunks(old: &str, new: &str) -> String {
    let input = InternedInput::new(old, new);
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);
    let edits: Vec<_> = diff.hunks().collect();
    let lines = |sign: char, side: &[Token], range: Range<u32>| -> String {
        let line = |token: &Token| match input.interner[*token] {
            line if line.ends_with('\n') => format!("{sign}{line}"),
            line => format!("{sign}{line}\n\\ No newline at end of file\n"),
        };
        side[range.start as usize..range.end as usize].iter().map(line).collect()
    };

    let mut text = String::new();
    for near in edits.chunk_by(|earlier, later| later.before.start - earlier.before.end <= 2 * CONTEXT_LINES) {
        let (first, last) = (&near[0], &near[near.len() - 1]);
        let lead = first.before.start.min(CONTEXT_LINES);
        let trail = (input.before.len() as u32 - last.before.end).min(CONTEXT_LINES);
        let old_lines = first.before.start - lead..last.before.end + trail;
        text +=
            &format!("@@ -{} +{} @@\n", place(&old_lines), place(&(first.after.start - lead..last.after.end + trail)));
        let mut reached = old_lines.start;
        for edit in near {
            text += &lines(' ', &input.before, reached..edit.before.start);
            text += &lines('-', &input.before, edit.before.clone());
            text += &lines('+', &input.after, edit.after.clone());
            reached = edit.before.end;
        }
        text += &lines(' ', &input.before, reached..old_lines.end);
    }
    text
}

fn place(lines: &Range<u32>) -> String {
    match lines.len() {
        0 => format!("{},0", lines.start),
        1 => lines.end.to_string(),
        count => format!("{},{count}", lines.start + 1),
    }
}

#[cfg(test)]
mod tests {
    use super::hunks;

    #[test]
    fn distant_edits_get_a_hunk_each_and_a_missing_line_end_is_marked() {
        let wanted =
            "@@ -1,3 +1,4 @@\n+0\n 1\n 2\n 3\n@@ -6,4 +7,4 @@\n 6\n 7\n 8\n-9\n+9\n\\ No newline at end of file\n";
        assert_eq!(hunks("1\n2\n3\n4\n5\n6\n7\n8\n9\n", "0\n1\n2\n3\n4\n5\n6\n7\n8\n9"), wanted);
        assert_eq!(hunks("1\n2\n3\n4\n5\n6\n", "1\n2\n3\n4\n5\n"), "@@ -3,4 +3,3 @@\n 3\n 4\n 5\n-6\n");
        assert_eq!(hunks("", "1\n"), "@@ -0,0 +1 @@\n+1\n");
    }
}
