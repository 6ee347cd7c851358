//! A script, plain and compressed. Many hosts may share one, so each form is made once, and only if it is asked for.

use std::cell::OnceCell;
use std::io::Write;
use std::num::NonZero;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;

/// From the longest to the shortest.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Plain,
    /// gzip, in base64.
    Packed,
    /// The same, about 4% shorter and many times slower to make.
    Tightest,
}

pub struct Forms {
    plain: String,
    /// What is compressed.
    terse: String,
    packed: OnceCell<String>,
    tightest: OnceCell<String>,
}

impl Forms {
    pub fn new(plain: String, terse: String) -> Self {
        Self { plain, terse, packed: OnceCell::new(), tightest: OnceCell::new() }
    }

    /// A form as a script, which unpacks itself if it must.
    pub fn runnable(&self, form: Form) -> String {
        match (form, self.get(form)) {
            (Form::Plain, plain) => plain.into(),
            (_, packed) => format!("script=$(echo {packed} | base64 -d | gzip -d) && eval \"$script\"\n"),
        }
    }

    pub fn get(&self, form: Form) -> &str {
        let encode =
            |packed: std::io::Result<Vec<u8>>| BASE64_STANDARD.encode(packed.expect("a vector takes any bytes"));
        match form {
            Form::Plain => &self.plain,
            Form::Packed => self.packed.get_or_init(|| {
                let mut gzip = GzEncoder::new(Vec::new(), Compression::best());
                encode(gzip.write_all(self.terse.as_bytes()).and_then(|()| gzip.finish()))
            }),
            Form::Tightest => self.tightest.get_or_init(|| {
                let options = zopfli::Options { iteration_count: NonZero::<u64>::MIN, ..zopfli::Options::default() };
                let mut packed = Vec::new();
                encode(
                    zopfli::compress(options, zopfli::Format::Gzip, self.terse.as_bytes(), &mut packed)
                        .map(|()| packed),
                )
            }),
        }
    }
}
