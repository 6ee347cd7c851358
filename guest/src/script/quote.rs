//! Keeps text as text in a shell script.

use std::fmt::Write;

/// One argument of a command.
pub fn word(text: &str) -> String {
    if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-./:=@%+".contains(&byte)) {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

/// A format from which `printf` makes exactly these bytes. It is plain ASCII, which every shell reads alike; in a
/// here-document some lose NUL or bytes above 127, and a last line always gains a newline.
pub fn printf_format(text: &str) -> String {
    let mut format = String::from("'");
    for (index, byte) in text.bytes().enumerate() {
        match byte {
            b'%' => format.push_str("%%"),
            b'\n' | b'\t' | b' '..=b'~' if !b"'\\".contains(&byte) && (index, byte) != (0, b'-') => {
                format.push(char::from(byte));
            }
            _ => _ = write!(format, "\\{byte:03o}"),
        }
    }
    format + "'"
}

/// The text of a comment, on one line.
pub fn comment(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// A step's id as a file name and as a word that needs no quotes.
pub fn step_name(id: &str) -> String {
    let mut name = String::new();
    for byte in id.bytes() {
        if byte.is_ascii_alphanumeric() || (!name.is_empty() && b"_-.:".contains(&byte)) {
            name.push(char::from(byte));
        } else {
            _ = write!(name, "%{byte:02X}");
        }
    }
    name
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::process::{Command, Stdio};

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn printed_by(script: &str) -> Vec<u8> {
        let mut shell = Command::new("sh").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        shell.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
        shell.wait_with_output().unwrap().stdout
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_format_prints_its_text(text in r#"[-\x00\t\r\n '"\\%$`(){}#0-9cné😀]{0,40}"#) {
            prop_assert_eq!(printed_by(&format!("printf {}", printf_format(&text))), text.as_bytes());
        }

        #[test]
        fn a_word_is_one_argument(text in r#"[-\t\r\n '"\\%$`(){}#*~;|a=é]{0,12}"#) {
            let script = format!("# {}\nprintf '<%s>' {}", comment(&text), word(&text));
            prop_assert_eq!(printed_by(&script), format!("<{text}>").into_bytes());
        }
    }

    #[test]
    fn a_step_name_stays_in_its_folder() {
        assert_eq!(step_name("restart-kubelet"), "restart-kubelet");
        assert_eq!(step_name("../a b"), "%2E.%2Fa%20b");
    }
}
