use super::record;
use crate::spelling::spelled_with;
use crate::values::{Port, checked_text};

record! {
    /// How `apply` logs in. What is left out here is left to the user's own SSH config.
    pub struct Ssh {
        /// Default: the host's `address`, else its name.
        "address" address: SshAddress,
        "user" user: SshUser,
        "port" port: Port,
        /// The path of the private key, on the machine that runs `apply`.
        "identityFile" identity_file: IdentityFile,
    }
}

// These become arguments of ssh, which may put them into the shell command of a `ProxyCommand`.
checked_text!(
    SshAddress,
    "Write an address, a DNS name or an alias of your SSH config, with no user or port.",
    |text| { text.parse::<std::net::IpAddr>().is_ok() || (spelled_with(text, "-_.", 253) && !text.starts_with('-')) }
);
checked_text!(SshUser, "Write a user's name: letters, digits and `-_.@`, with no dash in front.", |text| {
    spelled_with(text, "-_.@", 255) && !text.starts_with('-')
});
checked_text!(IdentityFile, "Write a file's path, such as `~/.ssh/id_ed25519`, with no dash in front.", |text| {
    (1..=1024).contains(&text.len()) && !text.starts_with('-') && !text.contains(char::is_control)
});
