//! The rules that only this format can break.

crate::rules::rules! {
    checks: [],
    reported: [
        not_enough_hosts,
        surplus_hosts,
        foreign_host,
        unspread_host,
        unavailable_host,
        passed_over_host,
        obsolete_schema,
        overwritten_network_data,
    ],
}
