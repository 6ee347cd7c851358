//! Rules for what only other tools' files, or a live cluster, can show.

mod examples;

super::rules![node_drift, unready_node];
