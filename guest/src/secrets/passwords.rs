//! Finds passwords by what stands around them, in any text: a URL, a variable, a config, a manifest or a script.
//!
//! `import` rewrites what is found here, so each pattern takes only what can hardly be anything else.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use regex_lite::Regex;

use crate::order::Order;

/// The end of a secret's name. `proxy_pass` and `bypass` are no such names.
macro_rules! name {
    () => {
        r"(?:pass(?:word|wd|phrase)|(?:auth|db|peer|ssh|admin|user|root|become)_?pass|pwd|secret|token|(?:api|access|secret|private)[-_]?key|key-data|psk)"
    };
}

/// A value in quotes, or up to the next space.
macro_rules! word {
    () => {
        r#"(?:"([^"]+)"|'([^']+)'|((?:[^\s"';&,\\]|\\\S)+))"#
    };
}

const NAME_CLUES: &[&str] = &["pass", "pwd", "secret", "token", "key", "psk"];

struct Pattern {
    /// A line without one of these, in lower case, is not searched. Most lines have none.
    clues: &'static [&'static str],
    /// The first group that matches is the password.
    text: &'static str,
    compiled: OnceLock<Regex>,
}

const fn pattern(clues: &'static [&'static str], text: &'static str) -> Pattern {
    Pattern { clues, text, compiled: OnceLock::new() }
}

static PATTERNS: [Pattern; 12] = [
    // A login in a URL, unless what follows the colon is a port.
    pattern(&["@"], r#"://[^\s/:"']*:((?:[^\s"'/0-9]|[0-9]+[^\s"'/0-9])[^\s"']*|[0-9]+)@"#),
    pattern(&["@"], r"://([\w-]{20,})@"),
    pattern(&["@"], r#"(?:^|[\s="'])(?:(?i:mailto):\S+|[\w.%-]+:[^\s"'/]+@sha256:|[\w.%-]+:([^\s"'/]+)@[\w\[])"#),
    pattern(NAME_CLUES, concat!("(?i)", name!(), r#"["']?\s*=\s*(?:=|"#, word!(), ")")),
    pattern(
        NAME_CLUES,
        concat!("(?i)", name!(), r#"["']?:\s+(?:"([^"]+)"|'([^']+)'|([^\s"'#](?:[^\s,}]|[,}]+[^\s,}]| +[^\s#])*))"#),
    ),
    pattern(NAME_CLUES, concat!("(?i)", name!(), r#"":"([^"]+)""#)),
    pattern(NAME_CLUES, concat!(r"(?i)(?:\s--[\w-]*|(?:header|hdr)\s+[\w-]*)", name!(), r"\s+(?:-|", word!(), ")")),
    pattern(&["auth_pass"], concat!(r"\bauth_pass\s+", word!())),
    pattern(&["password"], r"^\s*user\s+\S+\s.*?password\s+(\S+)"),
    pattern(&["auth", "-u"], r#"(?:\bstats\s+auth|\bcurl\s.*?(?:-u|--user|--proxy-user))\s+["']?[^\s:]+:([^\s"']+)"#),
    pattern(&["authorization"], r#"(?i)authorization\W+(?:-m\s+\w+\s+["']?)?(?:bearer|basic)[\\\s]+([^\s"';,]+)"#),
    pattern(&["chpasswd"], r#"\w:([^\s"']+)["']?\s*\|\s*(?:sudo\s+)?chpasswd"#),
];

/// A container's variable has its name in one field and its value in the next, perhaps on the next line.
static VARIABLE: Pattern = pattern(
    &["value"],
    concat!(
        "(?i)name\"?:\\s*[\"']?[\\w.-]*",
        name!(),
        r#"["']?,?\s*"?value"?:\s*(?:"([^"]+)"|'([^']+)'|([^\s"',}]+))"#
    ),
);

impl Pattern {
    fn find<'t>(
        &'static self,
        text: &'t str,
        lower_case: &str,
        start: usize,
    ) -> impl Iterator<Item = Range<usize>> + use<'t> {
        let regex = || self.compiled.get_or_init(|| Regex::new(self.text).expect("the patterns are valid"));
        let matches = self.clues.iter().any(|clue| lower_case.contains(clue)).then(|| regex().captures_iter(text));
        let values = matches.into_iter().flatten().filter_map(|groups| groups.iter().skip(1).flatten().next());
        values.filter(|value| is_literal(value.as_str())).map(move |value| start + value.start()..start + value.end())
    }
}

/// Whether a value is the password itself, and not a switch, a file, a nested block or something to be filled in.
fn is_literal(value: &str) -> bool {
    let is_variable =
        value.strip_prefix('$').is_some_and(|name| !name.starts_with(|first: char| first.is_ascii_digit()));
    let is_file = ["/etc/", "/run/", "/var/"].iter().any(|folder| value.starts_with(folder));
    !(is_variable
        || is_file
        || value.starts_with(['{', '[', '|', '>', '`'])
        || ["%[", "%s", "<secret:", "***"].iter().any(|start| value.starts_with(start))
        || matches!(value, "null" | "none" | "None" | "~")
        || crate::spelling::boolean(value).is_some())
}

/// The places of the passwords and private keys in a text, in order and apart.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let lower_case = text.to_ascii_lowercase();
    let mut found = private_keys(text);
    let (mut previous, mut start) = (0, 0);
    for line in text.split_inclusive('\n') {
        let end = start + line.trim_end().len();
        for pattern in &PATTERNS {
            found.extend(pattern.find(&text[start..end], &lower_case[start..end], start));
        }
        found.extend(VARIABLE.find(&text[previous..end], &lower_case[start..end], previous));
        (previous, start) = (start, start + line.len());
    }
    found.order_by_key(|range| range.start);
    found.dedup_by(|later, earlier| {
        let overlaps = later.start <= earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    found
}

fn private_keys(text: &str) -> Vec<Range<usize>> {
    const ARMOUR: &str = "PRIVATE KEY-----";
    let mut borders = text.match_indices(ARMOUR).map(|(at, _)| at + ARMOUR.len());
    std::iter::from_fn(|| {
        let first = borders.next()?;
        Some(
            text[..first].rfind("-----BEGIN").unwrap_or(first)
                ..borders.next().unwrap_or(text.trim_end().len().max(first)),
        )
    })
    .collect()
}

pub fn any_in(text: &str) -> bool {
    !find(text).is_empty()
}

/// The text with `stand_in` in the place of each password.
pub fn replace<'t>(text: &'t str, stand_in: &str) -> Cow<'t, str> {
    let (mut replaced, mut reached) = (String::new(), 0);
    for password in find(text) {
        replaced.extend([&text[reached..password.start], stand_in]);
        reached = password.end;
    }
    if reached == 0 { text.into() } else { (replaced + &text[reached..]).into() }
}

#[cfg(test)]
mod tests {
    use super::replace;

    /// Each password stands between `«` and `»`.
    const MARKED: &str = r#"
http://ops:«a/b@c»@proxy.example:3128/path
HTTPS_PROXY=https://ops:«12345»@proxy.example
https://«ghp_0123456789abcdefghij»@git.example/repo
ops:«word»@proxy.example:3128
export API_TOKEN=«abc» # why
/readyz?token=«abc»&verbose
{% set password = "«a b»" %}
  password: «two words» # why
  - {name: ops, passwd: «$6$salt$hash», shell: /bin/sh}
{"apiKey":"«abc»"}
kubeadm join --token «abcdef.0123» --v 5
    http-request set-header X-Api-Key «abc»
    auth_pass «abc»
    user admin insecure-password «abc» groups ops
    stats auth admin:«abc»
curl -fsS -u "ops:«abc»" https://192.0.2.1
    http-check send hdr Authorization "Bearer «abc.def»"
echo 'root:«abc»' | chpasswd
env: [{name: DB_PASSWORD, value: «abc»}]
- name: api_token
  value: "«abc»"
«-----BEGIN EC PRIVATE KEY-----
abc
-----END EC PRIVATE KEY-----»
"#;

    const HARMLESS: &str = r#"
https://registry.example:5000/a/@scope/b
image: haproxy:3.2@sha256:0123 mailto:ops@example.org
ssh://git@git.example/repo
    proxy_pass api;
    auth_type PASS
    auth_pass {{ authPass }}
    stats auth admin:{{ host.labels.word }}
    stats auth admin:${STATS_PASSWORD}
automountServiceAccountToken: false
secret: {secretName: config}
secretKeyRef:
password: <secret:cluster.balancer.authPass>
token=$(cat /etc/token) --token-file /etc/token --password --verbose
private_key: /etc/ssl/key.pem
'password' not in host.labels and host.labels.token == 'none'
# The password is elsewhere, and so is the token.
"#;

    #[test]
    fn each_kind_of_password_is_found_and_nothing_around_it() {
        let marked = replace(&MARKED.replace(['«', '»'], ""), "\0").into_owned();
        let wanted: Vec<_> = MARKED.split(['«', '»']).step_by(2).collect();
        assert_eq!(marked, wanted.join("\0"));
    }

    #[test]
    fn what_only_looks_like_one_stays() {
        assert_eq!(replace(HARMLESS, "FOUND"), HARMLESS);
    }
}
