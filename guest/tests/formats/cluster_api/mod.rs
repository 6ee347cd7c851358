//! `render -o capi` and `fn`, with a control plane among their inputs.

mod function;
mod old_balancer;
mod samples;
mod text;
mod variables;
