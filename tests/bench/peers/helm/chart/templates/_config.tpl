{{- define "config.text" -}}
{{- $servers := list -}}
{{- range .Values.hosts -}}
{{- if has "control-plane" .roles }}{{ $servers = append $servers . }}{{ end -}}
{{- end -}}
{{- range list "_spare1" "_spare2" }}{{ $servers = append $servers (dict "name" . "address" "0.0.0.0" "spare" true) }}{{ end -}}
# Rendered by fairlead. Change the cluster's document, not this file.
global
    log stdout format raw local0
    # Without a bound, haproxy sizes itself from the descriptor limit, which can be a billion.
    maxconn {{ .Values.maxConnections }}
    nbthread 1
    # Watches never end, so a graceful stop would use up the pod's whole grace period.
    hard-stop-after 2s
    # For changing servers without a reload. Only this pod sees the folder.
    stats socket /dev/shm/haproxy.sock mode 600 level admin

defaults
    mode tcp
    log global
    maxconn {{ .Values.maxConnections }}
    option dontlog-normal
    option tcpka
    retries 3
    option redispatch 1
    timeout connect 1500ms
    timeout check 1500ms
    timeout client 4h
    timeout server 4h
    timeout tunnel 4h
    timeout client-fin 30s
    timeout server-fin 30s

frontend health
    mode http
    no log
    bind 127.0.0.1:{{ .Values.healthPort }}
    timeout client 5s
    http-request return status 200 content-type text/plain string "config fairlead-config-id-goes-here\nsettings fairlead-settings-id-goes-here\n"

frontend api
    bind 127.0.0.1:{{ .Values.port }}
    option tcplog
    default_backend api-servers

# A server that stops answering is taken out, and its clients are released.
backend api-servers
    balance leastconn
    option httpchk GET /livez/ping
    http-check expect rstatus ^[1-5]
{{- range $servers }}
    server {{ .name }} {{ .address }}:{{ $.Values.port }} check check-ssl verify none inter 1500ms fastinter 300ms fall 2 rise 2 on-marked-down shutdown-sessions{{ if .spare }} disabled{{ end }}
{{- end }}
    # While only some of the answering servers are ready, one of those is drawn for each new connection.
    # If none is ready, as when etcd stalls, all are used.
    tcp-request content set-var(txn.ready) nbsrv(api-ready)
    tcp-request content set-var(txn.draw) rand,mod(txn.ready) if { var(txn.ready) -m int gt 0 } { nbsrv(api-servers),sub(txn.ready) gt 0 }
{{- range $servers }}
    tcp-request content set-var(txn.server) str({{ .name }}) if { srv_is_up(api-ready/{{ .name }}) } { var(txn.draw) -m int eq 0 }
    tcp-request content set-var(txn.draw) var(txn.draw),sub(1) if { srv_is_up(api-ready/{{ .name }}) }
{{- end }}
    use-server %[var(txn.server)] if { var(txn.server) -m found }

# Carries no traffic. A server that fails here keeps its connections and gets no new ones.
backend api-ready
    option httpchk GET /readyz
    http-check expect status 200
{{- range $servers }}
    server {{ .name }} {{ .address }}:{{ $.Values.port }} check check-ssl verify none inter 2s fastinter 500ms fall 2 rise 2{{ if .spare }} disabled{{ end }}
{{- end }}
{{ end -}}

{{- define "config" -}}
{{- $text := include "config.text" . -}}
{{- $settings := regexReplaceAll "(?m)^    (server [^_]|server _spare2|.*srv_is_up).*\\n" $text "" -}}
{{- $settings = regexReplaceAll "    server _spare1 0.0.0.0:(.*) disabled" $settings "server $1" | trimSuffix "\n" -}}
{{- $text = replace "fairlead-settings-id-goes-here" (sha256sum $settings | trunc 16) $text -}}
{{- replace "fairlead-config-id-goes-here" (sha256sum $text | trunc 16) $text -}}
{{- end -}}
