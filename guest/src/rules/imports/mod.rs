//! Rules for what only other tools' files can get wrong.

super::rules![];
