//! A script, plain and compressed. Many hosts may share one, so each form is made once, and only if it is asked for.

use std::cell::OnceCell;
use std::io::Write;
use std::num::NonZero;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::script::Script;

/// cloud-init's name for the compressed forms.
pub const ENCODING: &str = "gz+b64";

pub struct Forms {
    pub plain: String,
    terse: String,
    packed: OnceCell<String>,
    tightest: OnceCell<String>,
}

impl Forms {
    pub fn of(script: Script) -> Self {
        Self { plain: script.text(), terse: script.terse(), packed: OnceCell::new(), tightest: OnceCell::new() }
    }

    pub fn packed(&self) -> &str {
        self.packed.get_or_init(|| {
            let mut gzip = GzEncoder::new(Vec::new(), Compression::best());
            let packed = gzip.write_all(self.terse.as_bytes()).and_then(|()| gzip.finish());
            BASE64_STANDARD.encode(packed.expect("a vector takes any bytes"))
        })
    }

    /// About 4% shorter, and many times slower to make.
    pub fn tightest(&self) -> &str {
        self.tightest.get_or_init(|| {
            let options = zopfli::Options { iteration_count: NonZero::<u64>::MIN, ..zopfli::Options::default() };
            let mut packed = Vec::new();
            zopfli::compress(options, zopfli::Format::Gzip, self.terse.as_bytes(), &mut packed)
                .expect("a vector takes any bytes");
            BASE64_STANDARD.encode(packed)
        })
    }
}
