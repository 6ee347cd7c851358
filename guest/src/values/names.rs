//! Names and other words with a fixed alphabet.

use std::net::IpAddr;

use crate::spelling::spelled_with;

/// Declares a text that has passed `$valid`.
macro_rules! checked_text {
    ($(#[$meta:meta])* $name:ident, $hint:literal, $valid:expr $(, may_hold_password: $free:literal)?) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        pub struct $name(std::rc::Rc<str>);

        impl $crate::values::Scalar for $name {
            $(const MAY_HOLD_PASSWORD: bool = $free;)?

            fn hint(_: &str) -> String {
                $hint.into()
            }

            fn parse(text: &str) -> Option<Self> {
                let valid: fn(&str) -> bool = $valid;
                valid(text).then(|| Self(text.into()))
            }

            fn to_json(&self) -> serde_json::Value {
                (*self.0).into()
            }
        }

        impl std::ops::Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str(&self.0)
            }
        }

        $crate::values::schema_type!($name, "string");
    };
}
pub(crate) use checked_text;

/// As [`spelled_with`], and with a letter or a digit at both ends.
fn is_word(text: &str, other: &str, longest: usize) -> bool {
    let is_edge = |character: char| character.is_ascii_alphanumeric();
    spelled_with(text, other, longest) && text.starts_with(is_edge) && text.ends_with(is_edge)
}

fn is_dns_name(text: &str) -> bool {
    let (mut label_length, mut previous) = (0, b'.');
    for &byte in text.as_bytes() {
        label_length = match byte {
            b'.' if label_length > 0 && previous != b'-' => 0,
            b'-' if label_length > 0 => label_length + 1,
            _ if byte.is_ascii_alphanumeric() => label_length + 1,
            _ => return false,
        };
        if label_length > 63 {
            return false;
        }
        previous = byte;
    }
    text.len() <= 253 && previous.is_ascii_alphanumeric()
}

checked_text!(
    HostName,
    "Write a DNS name such as `cp-1`: letters, digits, dashes and dots, with a letter or a digit at both ends.",
    is_dns_name
);
checked_text!(
    Domain,
    "Write a DNS name such as `api.example.org`, with no scheme or port. An address belongs in `address`.",
    |text| is_dns_name(text) && !text.rsplit('.').take(1).all(|last| last.bytes().all(|byte| byte.is_ascii_digit()))
);
checked_text!(
    ClusterName,
    "Write up to 253 letters, digits, dashes, underscores and dots, with a letter or a digit at both ends.",
    |text| is_word(text, "-_.", 253)
);
checked_text!(
    DnsLabel,
    "Write up to 63 lower-case letters, digits and dashes, with a letter or a digit at both ends.",
    |text| is_word(text, "-", 63) && !text.bytes().any(|byte| byte.is_ascii_uppercase())
);
checked_text!(
    /// The name of a Kubernetes object.
    ObjectName,
    "Write up to 253 lower-case letters, digits, dashes and dots, with a letter or a digit at both ends.",
    |text| is_dns_name(text) && !text.bytes().any(|byte| byte.is_ascii_uppercase())
);
checked_text!(
    /// A name in a certificate.
    CertName,
    "Write an address or a DNS name, which may start with `*.`.",
    |text| text.parse::<IpAddr>().is_ok() || is_dns_name(text.strip_prefix("*.").unwrap_or(text))
);
checked_text!(
    /// What a proxy dials.
    ServerName,
    "Write an address or a DNS name, with no port.",
    |text| text.parse::<IpAddr>().is_ok() || <Domain as super::Scalar>::parse(text).is_some()
);
checked_text!(
    /// The name of an interface or a network, or another id.
    Identifier,
    "Write a name such as `eth0`: letters, digits and `-_.:`, with no spaces or slashes.",
    |text| is_word(text, "-_.:", 255)
);
checked_text!(
    AbsolutePath,
    "Write an absolute path such as `/etc/fairlead`, of letters, digits and `-_.`, with no `..`.",
    |text| {
        let is_folder = |part: &str| spelled_with(part, "-_.", 255) && part != "." && part != "..";
        let parts = text.strip_suffix('/').unwrap_or(text).strip_prefix('/');
        text.len() <= 1024 && parts.is_some_and(|parts| parts.split('/').all(is_folder))
    }
);
checked_text!(UrlPath, "Write a path such as `/readyz`, with no spaces.", |text| {
    text.starts_with('/') && spelled_with(text, "/-_.?=&", 255)
}, may_hold_password: true);
checked_text!(Image, "Write an image such as `registry.example.org/library/haproxy:3.2`.", |text| {
    // Anything but a digest after the `@` would make what is before it a login.
    let is_digest = |text: &str| ["sha256:", "sha512:"].iter().any(|hash| text.starts_with(hash));
    is_word(text, "-_./:@", 512) && !text.contains("//") && text.split('@').skip(1).all(is_digest)
});
checked_text!(
    Registry,
    "Write a host and perhaps a path, such as `registry.example.org/mirror`, with no scheme.",
    |text| { is_word(text.strip_suffix('/').unwrap_or(text), "-_./:", 255) && !text.contains("//") }
);
checked_text!(EnvName, "Write a variable's name: letters, digits and underscores.", |text| spelled_with(
    text, "_", 255
));
checked_text!(LabelKey, "Write a Kubernetes label key such as `example.org/rack`.", |text| {
    let (prefix, name) = text.split_once('/').unwrap_or(("a", text));
    is_dns_name(prefix) && is_word(name, "-_.", 63)
});
checked_text!(LabelValue, "Write up to 63 letters, digits and `-_.`, with a letter or a digit at both ends.", |text| {
    text.is_empty() || is_word(text, "-_.", 63)
});
checked_text!(Quantity, "Write a Kubernetes quantity such as `50m` or `64Mi`.", |text| {
    let (number, unit) = text.split_at(text.find(|character: char| character.is_alphabetic()).unwrap_or(text.len()));
    number.len() <= 16
        && number.starts_with(|first: char| first.is_ascii_digit())
        && number.parse::<f64>().is_ok()
        && ["", "m", "k", "M", "G", "T", "Ki", "Mi", "Gi", "Ti"].contains(&unit)
});

impl HostName {
    /// Sorts as the name does. Most comparisons end at the number, which is several times quicker in WebAssembly.
    pub fn sort_key(&self) -> (u128, &str) {
        let (mut start, length) = ([0; 16], self.len().min(16));
        start[..length].copy_from_slice(&self.as_bytes()[..length]);
        (u128::from_be_bytes(start), self)
    }

    /// Whether this is a copy of that very name, which is quicker to tell than whether they are equal.
    #[inline(always)]
    pub fn is(&self, other: &Self) -> bool {
        std::rc::Rc::ptr_eq(&self.0, &other.0)
    }
}

impl std::borrow::Borrow<str> for HostName {
    fn borrow(&self) -> &str {
        self
    }
}

impl Image {
    pub fn tag(&self) -> Option<&str> {
        let name = self.split('@').next()?.rsplit('/').next()?;
        name.split_once(':').map(|(_, tag)| tag)
    }
}

impl Quantity {
    pub fn amount(&self) -> f64 {
        let (number, unit) = self.split_at(self.find(char::is_alphabetic).unwrap_or(self.len()));
        let base: f64 = if unit.ends_with('i') { 1024.0 } else { 1000.0 };
        let power = match unit.chars().next() {
            None => 0,
            Some('m') => -1,
            Some('k' | 'K') => 1,
            Some('M') => 2,
            Some('G') => 3,
            Some(_) => 4,
        };
        number.parse::<f64>().unwrap_or_default() * base.powi(power)
    }
}

#[cfg(test)]
mod tests {
    use super::is_dns_name;

    #[test]
    fn a_dns_name_has_labels_of_up_to_63_characters_with_no_dash_at_an_end() {
        let longest = "a".repeat(63);
        for good in ["a", "A-1.b--2", "0", &format!("{longest}.{longest}")] {
            assert!(is_dns_name(good), "{good}");
        }
        let too_long = [&*longest; 4].join(".");
        for bad in
            ["", ".", "a.", ".a", "a..b", "-a", "a-", "a-.b", "a.-b", "a_b", "é", &format!("{longest}a"), &too_long]
        {
            assert!(!is_dns_name(bad), "{bad}");
        }
    }
}
