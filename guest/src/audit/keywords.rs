//! The directives that each program's manual lists for the sections that are audited. Any other is named in a note.

pub const HAPROXY: &str = "acl backlog balance bind bind-process capture compression cookie crt declare default-server \
    default_backend description disabled dispatch dynamic-cookie-key email-alert enabled error-log-format errorfile \
    errorfiles errorloc errorloc302 errorloc303 external-check filter force-persist fullconn guid hash-balance-factor \
    hash-preserve-affinity hash-type http-after-response http-check http-error http-request http-response http-reuse \
    http-send-name-header id ignore-persist load-server-state-from-file log log-format log-format-sd log-steps log-tag \
    max-keep-alive-queue max-session-srv-conns maxconn mode monitor monitor-uri no option persist quic-initial \
    rate-limit redirect retries retry-on server server-state-file-name server-template source stats stick stick-table \
    tcp-check tcp-request tcp-response timeout transparent unique-id-format unique-id-header use-fcgi-app use-server \
    use_backend clitcpka-cnt clitcpka-idle clitcpka-intvl srvtcpka-cnt srvtcpka-idle srvtcpka-intvl ssl-f-use \
    .if .elif .else .endif .diag .notice .warning .alert";

/// Each release of haproxy that refuses directives which earlier ones took, those directives, and what to do.
pub const HAPROXY_REMOVED: [(&str, &str, &str); 5] = [
    ("2.1", "clitimeout srvtimeout contimeout", "Write `timeout client`, `timeout server` or `timeout connect`."),
    (
        "2.1",
        "block reqadd reqallow reqdel reqdeny reqiallow reqidel reqideny reqipass reqirep reqitarpit reqpass reqrep \
        reqtarpit rspadd rspdel rspdeny rspidel rspideny rspirep rsprep",
        "Write it as an `http-request` or `http-response` rule.",
    ),
    ("2.1", "redispatch", "Write `option redispatch`."),
    ("2.5", "nbproc", "Remove the line. haproxy uses a thread for each core."),
    ("2.7", "bind-process", "Remove the line."),
];

pub const KEEPALIVED: &str = "accept advert_int authentication check_unicast_src debug dont_track_primary \
    down_timer_adverts garp_extra_if garp_lower_prio_delay garp_lower_prio_repeat garp_master_delay \
    garp_master_refresh garp_master_refresh_repeat garp_master_repeat higher_prio_send_advert interface \
    kernel_rx_buf_size linkbeat_use_polling lower_prio_no_advert lvs_sync_daemon_interface mcast_dst_ip mcast_src_ip \
    native_ipv6 no_accept no_virtual_ipaddress nopreempt notify notify_backup notify_deleted notify_fault notify_master \
    notify_master_rx_lower_pri notify_priority_changes notify_stop old_unicast_checksum owner_ignore_adverts preempt \
    preempt_delay priority promote_secondaries skip_check_adv_addr smtp_alert state strict_mode thread_timer_expired \
    track_bfd track_file track_interface track_process track_script track_src_ip unicast_fault_no_peer unicast_peer \
    unicast_src_ip unicast_ttl use_ipvlan use_vmac use_vmac_addr v3_checksum_as_v2 version virtual_ipaddress \
    virtual_ipaddress_excluded virtual_router_id virtual_routes virtual_rules vmac_xmit_base vrf";

pub const KEEPALIVED_SCRIPT: &str = "fall init_fail interval rise script timeout user weight";

pub const NGINX: &str = "access_log allow deny error_log hash least_conn least_time limit_conn limit_conn_log_level \
    listen preread_buffer_size preread_timeout proxy_bind proxy_buffer_size proxy_connect_timeout proxy_download_rate \
    proxy_half_close proxy_next_upstream proxy_next_upstream_timeout proxy_next_upstream_tries proxy_pass \
    proxy_protocol proxy_protocol_timeout proxy_requests proxy_responses proxy_socket_keepalive proxy_timeout \
    proxy_upload_rate random resolver resolver_timeout server server_name set set_real_ip_from status_zone tcp_nodelay \
    zone health_check health_check_timeout";
