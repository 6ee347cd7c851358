//! Faults in the input itself. The stage that meets one reports it.

super::rules![
    invalid_syntax,
    unknown_format,
    several_clusters,
    unknown_field,
    invalid_value,
    missing_field,
    limit_exceeded,
    invalid_template,
    exposed_secret,
    overruled_policy,
    retired_revision,
    mismatched_distribution,
];
