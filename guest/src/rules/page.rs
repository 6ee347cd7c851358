//! A rule's page, in Markdown.

use super::Rule;

impl Rule {
    pub fn page(&self) -> String {
        self.page_at_level(1)
    }

    pub fn page_at_level(&self, level: usize) -> String {
        let Rule { code, severity, finds, breaks, example, .. } = self;
        let lowering = if self.may_be_accepted() { ", which a policy may lower" } else { "" };
        let mut page = format!("{} {code}\n\nSeverity: {severity}{lowering}. {finds}\n\n{breaks}\n", "#".repeat(level));
        let command = if example.op == "render" { String::new() } else { format!(", for `{}`", example.op) };
        let mut show = |title: &str, text: String| page += &format!("\n{title}:\n\n```yaml\n{text}```\n");
        if example.op == "diff" {
            show("Before", example.text(&[]));
        }
        show(&format!("Bad{command}"), example.text(example.bad));
        show("Good", example.text(example.good));
        page
    }
}
