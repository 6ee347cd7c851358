//! Rules for what only other tools' files, or a live cluster, can show.

mod examples;

super::rules![
    node_drift,
    unready_node,
    unresolved_expression,
    ignored_setting,
    unassigned_host,
    proxy_port_mismatch,
    not_enough_hosts,
    surplus_hosts,
    foreign_host,
    unspread_host,
    unavailable_host,
    obsolete_schema,
    no_balancer_requested,
    unfiltered_api,
];
