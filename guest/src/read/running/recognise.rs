//! Tells a config's program by its content. The first line must fit too, so that a script or a page that quotes one is none.

use crate::audit::Program;
use crate::spelling::lists;
use crate::syntax::configs::haproxy::SECTIONS;

const KEEPALIVED: [&str; 6] =
    ["global_defs", "vrrp_script", "vrrp_instance", "vrrp_sync_group", "vrrp_track_process", "virtual_server"];
const BEFORE_KEEPALIVED: [&str; 7] =
    ["net_namespace", "instance", "use_pid_dir", "linkbeat", "static_", "track_file", "vrrp_track_file"];

/// The lines that say something, without their comments, and without those that only a template's engine reads.
fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    let code = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
    code.filter(|line| !line.is_empty() && !line.starts_with(['!', '{', '<']))
}

fn first_word(line: &str) -> &str {
    line.split([' ', '\t', '{']).next().unwrap_or_default()
}

pub fn program(text: &str) -> Option<Program> {
    let lines = lines(text);
    let first = lines.clone().next()?;
    let (word, has) = (first_word(first), |test: &dyn Fn(&str) -> bool| lines.clone().any(test));
    let starts_keepalived = KEEPALIVED.contains(&word)
        || first.starts_with(['$', '@', '~'])
        || (word.starts_with("include") && !first.ends_with(';'))
        || BEFORE_KEEPALIVED.iter().any(|start| word.starts_with(start));
    let starts_nginx = first.ends_with([';', '{', '}']) || matches!(first, "stream" | "events" | "http");
    let starts_haproxy = lists(SECTIONS, word) || word.starts_with('.');
    if starts_keepalived && has(&|line| KEEPALIVED.contains(&first_word(line))) {
        Some(Program::Keepalived)
    } else if starts_nginx {
        let opens = |line: &str| matches!(first_word(line), "stream" | "events" | "upstream") && !line.contains('=');
        (has(&opens) || has(&|line| line.contains("proxy_pass ")) && has(&|line| line.contains("listen ")))
            .then_some(Program::Nginx)
    } else {
        let is_own = |line: &str| {
            matches!(first_word(line), "bind" | "server" | "default_backend" | "timeout" | "maxconn" | "mode" | "log")
        };
        (starts_haproxy && has(&is_own)).then_some(Program::Haproxy)
    }
}
