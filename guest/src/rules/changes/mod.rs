//! Rules for going from one balancer to another. `diff` and takeover report them.

super::rules![endpoint_changed, lost_on_takeover,];
