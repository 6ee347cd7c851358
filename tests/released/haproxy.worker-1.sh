#!/bin/sh
# Written by fairlead. Usage: sh SCRIPT [--check] [--skip=STEP] [prepare|joined|finish]
# shellcheck disable=SC2016,SC2034,SC2317,SC2329
{
phase_prepare() {
	# A node has no proxy until it has joined, so it joins through cp-1.
	if ! exists /etc/kubernetes/kubelet.conf; then step prepare-hosts-entry tries=3 limit=120 set_hosts_entry api.prod.example 192.0.2.11; fi
}

phase_joined() {
	recover=recover_joined
	# With the image at hand, replacing the pod takes seconds.
	step pull-haproxy-image live tries=3 limit=600 pull_image docker.io/library/haproxy:3.2.21-alpine /etc/kubernetes/manifests/haproxy.yaml
	# The proxy does not run as root, and must be able to read it.
	step make-haproxy-dir make_dir /etc/fairlead/haproxy 755
	# Lists every control-plane host.
	step write-haproxy-config undoable 'marks=wait-for-haproxy verify-haproxy' write_file /etc/fairlead/haproxy/haproxy.cfg 644 content_1
	# Carries the config's checksum, so kubelet replaces the pod when that changes.
	step write-haproxy-pod undoable 'marks=wait-for-haproxy verify-haproxy' write_file /etc/kubernetes/manifests/haproxy.yaml 644 content_2
	# The new config must be the one that runs, or the old files come back.
	step wait-for-haproxy probe limit=120 wait_http http://127.0.0.1:8081/healthz 9485fe3a03aa2332
	# The API must answer through it, or the old files come back.
	step verify-haproxy if-due probe limit=120 wait_api /etc/kubernetes/kubelet.conf https://api.prod.example:6443/readyz api.prod.example 127.0.0.1:6443 /readyz
	verified write-haproxy-config write-haproxy-pod
	# Nothing is repointed until the API answers this way.
	step wait-for-api probe limit=120 wait_api /etc/kubernetes/kubelet.conf https://api.prod.example:6443/readyz api.prod.example 127.0.0.1:6443 /readyz
	# Send the endpoint's domain this way.
	step hosts-entry undoable 'marks=restart-client verify-client restart-kube-proxy' tries=3 limit=120 set_hosts_entry api.prod.example 127.0.0.1
	# Point the node at the API.
	step client-server undoable 'marks=restart-client verify-client' tries=3 limit=120 set_kubeconfig_server /etc/kubernetes/kubelet.conf https://api.prod.example:6443
	# It reads its server only when it starts.
	step restart-client if-due live tries=3 limit=120 restart_service restart kubelet
	# If the API no longer answers, put the old files back.
	step verify-client if-due probe limit=120 wait_api /etc/kubernetes/kubelet.conf https://api.prod.example:6443/readyz api.prod.example api.prod.example:6443 /readyz
	verified hosts-entry client-server
	# Its container has a copy of /etc/hosts from when it started.
	step restart-kube-proxy if-due live tries=3 limit=120 restart_container kube-proxy
}

recover_joined() {
	step client-server marks=restart-client put_back
	step hosts-entry marks=restart-client put_back
	step write-haproxy-pod marks= put_back
	step write-haproxy-config marks= put_back
	step restart-client if-due live tries=3 limit=120 restart_service restart kubelet
}

phase_finish() {
	:
}

content_1() {
	printf '# Rendered by fairlead. Change the cluster\047s document, not this file.
global
    log stdout format raw local0
    # Without a bound, haproxy sizes itself from the descriptor limit, which can be a billion.
    maxconn 4000
    nbthread 1
    # Watches never end, so a graceful stop would use up the pod\047s whole grace period.
    hard-stop-after 2s

defaults
    mode tcp
    log global
    maxconn 4000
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
    bind 127.0.0.1:8081
    timeout client 5s
    http-request return status 200 content-type text/plain string "config 9485fe3a03aa2332\134n"

frontend api
    bind 127.0.0.1:6443
    option tcplog
    default_backend api-servers

# A server that stops answering is taken out, and its clients are released.
backend api-servers
    balance leastconn
    option httpchk GET /livez/ping
    http-check expect rstatus ^[1-5]
    server cp-1 192.0.2.11:6443 check check-ssl verify none inter 2s fastinter 500ms fall 2 rise 2 on-marked-down shutdown-sessions
    server cp-2 192.0.2.12:6443 check check-ssl verify none inter 2s fastinter 500ms fall 2 rise 2 on-marked-down shutdown-sessions
    server cp-3 192.0.2.13:6443 check check-ssl verify none inter 2s fastinter 500ms fall 2 rise 2 on-marked-down shutdown-sessions
    # While only some of the answering servers are ready, one of those is drawn for each new connection.
    # If none is ready, as when etcd stalls, all are used.
    tcp-request content set-var(txn.ready) nbsrv(api-ready)
    tcp-request content set-var(txn.draw) rand,mod(txn.ready) if { var(txn.ready) -m int gt 0 } { nbsrv(api-servers),sub(txn.ready) gt 0 }
    tcp-request content set-var(txn.server) str(cp-1) if { srv_is_up(api-ready/cp-1) } { var(txn.draw) -m int eq 0 }
    tcp-request content set-var(txn.draw) var(txn.draw),sub(1) if { srv_is_up(api-ready/cp-1) }
    tcp-request content set-var(txn.server) str(cp-2) if { srv_is_up(api-ready/cp-2) } { var(txn.draw) -m int eq 0 }
    tcp-request content set-var(txn.draw) var(txn.draw),sub(1) if { srv_is_up(api-ready/cp-2) }
    tcp-request content set-var(txn.server) str(cp-3) if { srv_is_up(api-ready/cp-3) } { var(txn.draw) -m int eq 0 }
    tcp-request content set-var(txn.draw) var(txn.draw),sub(1) if { srv_is_up(api-ready/cp-3) }
    use-server %%[var(txn.server)] if { var(txn.server) -m found }

# Carries no traffic. A server that fails here keeps its connections and gets no new ones.
backend api-ready
    option httpchk GET /readyz
    http-check expect status 200
    server cp-1 192.0.2.11:6443 check check-ssl verify none inter 2s fastinter 500ms fall 2 rise 2
    server cp-2 192.0.2.12:6443 check check-ssl verify none inter 2s fastinter 500ms fall 2 rise 2
    server cp-3 192.0.2.13:6443 check check-ssl verify none inter 2s fastinter 500ms fall 2 rise 2
'
}

content_2() {
	printf '# Rendered by fairlead. Change the cluster\047s document, not this file.
apiVersion: v1
kind: Pod
metadata:
  name: haproxy
  namespace: kube-system
  labels:
    k8s-app: kube-haproxy
    app.kubernetes.io/managed-by: fairlead
  annotations:
    cfg-checksum: "921e310f3412b5b4054d1cb984f59ad7afe4a4966bae574a2a44cd71689b1a51"
spec:
  hostNetwork: true
  priorityClassName: system-node-critical
  # kubelet does not look a static pod\047s priority class up.
  priority: 2000001000
  terminationGracePeriodSeconds: 5
  containers:
    - name: haproxy
      image: "docker.io/library/haproxy:3.2.21-alpine"
      imagePullPolicy: IfNotPresent
      resources:
        requests:
          cpu: 25m
          memory: 32Mi
      livenessProbe:
        httpGet:
          host: 127.0.0.1
          port: 8081
          path: /healthz
        timeoutSeconds: 5
      readinessProbe:
        httpGet:
          host: 127.0.0.1
          port: 8081
          path: /healthz
        timeoutSeconds: 5
      securityContext:
        runAsNonRoot: true
        runAsUser: 99
        runAsGroup: 99
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      volumeMounts:
        - name: config
          mountPath: /usr/local/etc/haproxy
          readOnly: true
  volumes:
    - name: config
      hostPath:
        path: /etc/fairlead/haproxy
        type: Directory
'
}

say() {
	printf 'fairlead: %s\n' "$*" || :
}
fail() {
	say "${id:+$id: }$*" >&2
	exit 2
}
have() {
	command -v "$1" >/dev/null 2>&1
}
main() {
	set -u
	umask 077
	trap '' HUP PIPE
	export LC_ALL=C PATH="$PATH:/usr/local/bin:/opt/bin:/usr/sbin:/sbin"
	joined_file=$1 id='' phase='' check='' skip='' due='' status=0 root='' recover=: restoring=''
	shift
	for word; do
		case $word:$phase in
		--check:*) check=1 ;;
		--skip=*) skip="$skip ${word#*=}" ;;
		prepare: | joined: | finish:) phase=$word ;;
		*) fail "usage: sh SCRIPT [--check] [--skip=STEP] [prepare|joined|finish]" ;;
		esac
	done
	if [ -n "${FAIRLEAD_ROOT+set}" ]; then
		[ -d "$FAIRLEAD_ROOT" ] || fail "FAIRLEAD_ROOT is not a folder: '$FAIRLEAD_ROOT'"
		root=$(CDPATH='' cd -- "$FAIRLEAD_ROOT" && pwd -P) || exit 2
	elif [ "$(id -u)" != 0 ]; then
		fail "run this as root"
	fi
	locate /var/lib/fairlead
	state=$file
	[ -n "$check" ] || lock
	if [ -z "$phase" ]; then
		phase=prepare
		if [ -z "$joined_file" ] || exists "$joined_file"; then phase=joined; fi
	fi
	"phase_$phase"
	[ "$status" = 1 ] || say "$phase is complete"
	exit "$status"
}
lock() {
	{ make_parents "$state" && mkdir -p "$state/pending" "$state/backup"; } || exit 2
	exec 9<"$state"
	if have flock && ! flock -n 9; then
		say "waiting for another run"
		flock 9 || exit 2
	fi
}
make_parents() {
	(umask 022 && mkdir -p "${1%/*}/")
}
locate() {
	file='' rest=$1/ hops=0
	while [ -n "$rest" ]; do
		part=${rest%%/*} rest=${rest#*/}
		if [ "$part" = .. ]; then
			file=${file%/*}
		elif [ -L "$root$file/$part" ]; then
			hops=$((hops + 1))
			{ [ "$hops" -lt 40 ] && part=$(readlink "$root$file/$part"); } || fail "cannot follow the link $1"
			case $part in /*) file='' part=${part#"$root"/} ;; esac
			rest=$part/$rest
		elif [ "${part:-.}" != . ]; then
			file=$file/$part
		fi
	done
	file=$root$file
}
exists() {
	locate "$1"
	[ -e "$file" ]
}
step() {
	id=$1 marks='' undoable='' tries=1 limit=300 omit='' pending=''
	shift
	case "$due " in *" $id "*) pending=1 ;; esac
	[ ! -e "$state/pending/$id" ] || pending=1
	case "$skip " in *" $id "*) omit=1 pending='' ;; esac
	for word; do
		case $word in
		if-due) [ -n "$pending" ] || omit=1 ;;
		live) omit=$omit$root ;;
		probe) omit=$omit$root$check ;;
		undoable) undoable=1 ;;
		marks=*) marks=${word#*=} ;;
		tries=*) tries=${word#*=} ;;
		limit=*) limit=${word#*=} ;;
		*) break ;;
		esac
		shift
	done
	if [ -n "$check" ] && [ -n "$pending" ]; then
		say "$id: is due"
		status=1
	fi
	while [ -z "$omit" ]; do
		(
			set -e
			result=0
			"$@"
			exit "$result"
		)
		case $?$check in
		0*) break ;;
		1001)
			status=1 due="$due $marks"
			break
			;;
		esac
		tries=$((tries - 1))
		if [ "$tries" -gt 0 ] && [ -z "$check" ]; then
			sleep 2
			continue
		fi
		say "$id: failed" >&2
		[ -z "$restoring" ] || return 0
		restoring=1
		[ -n "$check" ] || "$recover"
		exit 2
	done
	[ -n "$check" ] || [ ! -e "$state/pending/$id" ] || rm "$state/pending/$id" || exit 2
}
change() {
	if [ -n "$check" ]; then
		say "$id: would $*"
		result=100
		return 1
	fi
	say "$id: $*"
	for mark in $id $marks; do
		true >"$state/pending/$mark" || exit 2
	done
	flush "$state/pending"
}
flush() {
	sync "$1" 2>/dev/null || sync
}
bounded() {
	timeout "$limit" "$@" 9<&-
}
digest() {
	sum=$("$@" | sha256sum)
	sum=${sum%% *}
}
digest_file() {
	[ ! -d "$file" ] || fail "${file#"$root"} is a folder; move it away"
	sum=none
	[ ! -e "$file" ] || digest cat "$file"
}
make_dir() {
	if exists "$1"; then
		[ -d "$file" ] || fail "$1 is not a folder; move it away"
		set_mode "$2"
	elif change "make $1"; then
		make_parents "$file"
		mkdir -m "$2" "$file"
	fi
}
set_mode() {
	[ "$(stat -c %a "$file")" != "$1" ] || return 0
	marks=''
	change "set the mode of ${file#"$root"} to $1" || return 0
	chmod "00$1" "$file"
}
write_file() {
	locate "$1"
	mode=$2 owner=''
	shift 2
	put "$@"
}
edit() {
	input=/dev/null mode=644 owner=''
	[ ! -e "$file" ] || input=$file mode=$(stat -c %a "$file") owner=$(stat -c %u:%g "$file")
	edited=$(filtered "$@")
	[ "$edited" = "$(cat "$input")" ] || put filtered "$@"
}
filtered() {
	"$@" <"$input"
}
put() {
	digest "$@"
	wanted=$sum
	digest_file
	if [ "$sum" = "$wanted" ]; then
		set_mode "$mode"
	elif change "write ${file#"$root"}"; then
		back_up "$file"
		replace "$@"
	fi
}
back_up() {
	name=$1
	key=$(printf %s "${name#"$root"/}" | tr / %)
	copy=$key.$(printf %.12s "$sum")
	if [ "$sum" != none ]; then
		cat "$file" >"$state/new"
		settle_as "$state/backup/$copy"
	fi
	[ -z "$undoable" ] || record_undo
}
settle_as() {
	flush "$state/new"
	mv -f "$state/new" "$1"
}
replace() {
	new=${file%/*}/.fairlead-new
	if grep -qsF " $file " /proc/self/mountinfo; then new=$state/new; fi
	make_parents "$file"
	rm -f "$new"
	"$@" >"$new"
	digest cat "$new"
	[ "$sum" = "$wanted" ] || fail "could not write all of ${file#"$root"}"
	if [ "$new" = "$state/new" ]; then
		overwrite
		return
	fi
	[ -z "$owner" ] || chown "$owner" "$new"
	chmod "$mode" "$new"
	flush "$new"
	mv -f "$new" "$file"
	flush "${file%/*}/"
	if [ -z "$root" ] && have restorecon; then restorecon "$file" || :; fi
}
overwrite() {
	size=$(wc -c <"$new")
	tail -c "+$((size + 1))" "$file" | tr -c '\n' '\n' >>"$new"
	chmod "$mode" "$file"
	dd if="$new" of="$file" bs=4M conv=notrunc,fsync 2>/dev/null
	truncate -s "$size" "$file"
	rm "$new"
}
record_undo() {
	record=$state/undo/$id/$key before="- - -"
	[ "$sum" = none ] || before="$(stat -c '%a %u:%g' "$file") $sum"
	if [ -e "$record" ] && read -r written earlier <"$record" && [ "$written" = "$sum" ]; then before=$earlier; fi
	mkdir -p "${record%/*}"
	printf '%s\n' "$wanted $before" "${name#"$root"}" >"$state/new"
	settle_as "$record"
}
put_back() {
	for record in "$state/undo/$id"/*; do
		[ -e "$record" ] || continue
		{ read -r written mode owner wanted && read -r name; } <"$record"
		locate "$name"
		digest_file
		if [ "$sum" != "$written" ]; then
			:
		elif [ "$wanted" = - ]; then
			change "take $name away again"
			rm "$file"
		else
			change "put back $name"
			replace cat "$state/backup/${record##*/}.$(printf %.12s "$wanted")"
		fi
		rm "$record"
	done
}
verified() {
	[ -z "$check" ] || return 0
	for id; do
		rm -rf "$state/undo/$id" || exit 2
	done
}
set_hosts_entry() {
	locate /etc/hosts
	for template in $(grep -os '/etc/cloud/templates/hosts\.[a-z]*\.tmpl' "$file" | sort -u) /etc/hosts; do
		if exists "$template" || [ "$template" = /etc/hosts ]; then edit map_name "$1" "${2-}"; fi
	done
}
map_name() {
	NAME=$1 ADDRESS=$2 awk '
	BEGIN { name = tolower(ENVIRON["NAME"]); address = ENVIRON["ADDRESS"] }
	{
		rest = $0; line = ""; fields = names = dropped = 0
		while (match(rest, /^[ \t]*[^ \t\r#]+/)) {
			field = word = substr(rest, 1, RLENGTH); rest = substr(rest, RLENGTH + 1)
			sub(/^[ \t]+/, "", word); word = tolower(word)
			if (!fields++) mapped = word ""
			else if (word != name) names++
			else if (mapped == address && !found++) names++
			else { dropped = 1; continue }
			line = line field
		}
		if (names || !dropped) print line rest
		else if (sub(/^[ \t]*#/, "#", rest)) print rest
	}
	END { if (address != "" && !found) print address " " ENVIRON["NAME"] }'
}
swap_url() {
	WHERE=$1 LEAD=$2 URL=$3 awk '
	function pattern(text) { gsub(/Q/, "\"\047", text); gsub(/\\t/, "\t", text); gsub(/\\n/, "\n", text); return text }
	function swap(rest, out) {
		if (rest ~ pattern(ENVIRON["WHERE"]))
			while (match(rest, pattern("(" ENVIRON["LEAD"] ")https?://"))) {
				out = out substr(rest, 1, RSTART + RLENGTH - 1); rest = substr(rest, RSTART + RLENGTH)
				sub(/https?:\/\/$/, "", out); sub(pattern("^[^ \t\r\nQ,}\\\\]*"), "", rest)
				out = out ENVIRON["URL"]
			}
		print out rest
	}
	/\\$/ && !/^[ \t]*[#;]/ { held = held $0 "\n"; next }
	{ swap(held $0); held = "" }
	END { printf "%s", held }'
}
swap_yaml_server() {
	swap_url "$1" '(^|[ \t{,])[Q]?server[Q]?:[ \t]*[Q]?' "$2"
}
repoint() {
	url=$1
	shift
	[ -f "$file" ] || return 0
	marked=$("$@" '<server>' <"$file")
	case $marked in *'<server>'*) stated=1 ;; *) return 0 ;; esac
	edit "$@" "$url"
}
set_kubeconfig_server() {
	exists "$1" || fail "$1 is missing; has this host joined the cluster?"
	stated=''
	repoint "$2" swap_yaml_server '^[ \t]*[^ \t#]'
	[ -n "$stated" ] || fail "$1 names no server"
}
service_is() {
	have systemctl || fail "systemctl is missing"
	bounded systemctl "is-$1" --quiet "$2" 2>/dev/null
}
service_exists() {
	have systemctl || fail "systemctl is missing"
	bounded systemctl cat "$1" >/dev/null 2>&1
}
restart_service() {
	verb=$1
	shift
	while [ $# -gt 1 ] && ! service_exists "$1"; do shift; done
	[ "$verb" = restart ] || service_is active "$1" || verb=restart
	change "$verb $1" || return 0
	bounded systemctl daemon-reload
	bounded systemctl reset-failed "$1" >/dev/null 2>&1 || :
	bounded systemctl "$verb" "$1"
}
find_runtime() {
	endpoint=$(cat /var/lib/kubelet/kubeadm-flags.env /var/lib/kubelet/*config.yaml 2>/dev/null |
		sed -n 's|^[^#]*[rR]untime-*[eE]ndpoint[=:" ]*\(unix://[^" ]*\).*|\1|p' | sed -n 1p)
	for settings in /var/lib/rancher/*/agent/etc/crictl.yaml; do
		[ ! -f "$settings" ] || export CRI_CONFIG_FILE="$settings"
	done
	[ -z "$endpoint" ] || export CONTAINER_RUNTIME_ENDPOINT="$endpoint"
	for client in crictl /var/lib/rancher/rke2/bin/crictl 'k3s crictl' docker; do
		case $client:$endpoint in docker:*docker*) ;; docker:?*) continue ;; esac
		if have "${client% *}" && runtime version >/dev/null 2>&1; then return; fi
	done
	return 1
}
runtime() {
	# shellcheck disable=SC2086 # k3s takes a subcommand
	bounded $client "$@"
}
require_no_pods() {
	if grep -qs kubepods /proc/[0-9]*/cgroup; then
		fail "pods run here, but their container runtime does not answer; start it, or install crictl"
	fi
}
pull_image() {
	image=$1
	shift
	if ! find_runtime; then
		for manifest; do
			[ ! -e "$manifest" ] || grep -qF -- "$image" "$manifest" || require_no_pods
		done
		say "$id: no container runtime answers; kubelet will pull $image"
		return
	fi
	if [ "$client" = docker ]; then set -- image inspect; else set -- inspecti; fi
	if runtime "$@" -- "$image" >/dev/null 2>&1; then return; fi
	change "pull $image" || return 0
	runtime pull -- "$image" >/dev/null
}
running_containers() {
	option=--label=
	[ "$client" != docker ] || option=--filter=label=
	runtime ps -q "${option}io.kubernetes.pod.namespace=kube-system" "${option}io.kubernetes.container.name=$1"
}
restart_container() {
	find_runtime || { require_no_pods && return; }
	containers=$(running_containers "$1")
	[ -n "$containers" ] || return 0
	change "restart the container $1" || return 0
	for container in $containers; do
		runtime stop -t 5 "$container" >/dev/null
	done
}
find_kubectl() {
	subcommand='' via=''
	for kubectl in kubectl /var/lib/rancher/rke2/bin/kubectl; do
		if have "$kubectl"; then return; fi
	done
	kubectl=k3s subcommand=kubectl
	have k3s
}
kube() {
	bounded env no_proxy='*' NO_PROXY='*' "$kubectl" ${subcommand:+"$subcommand"} \
		--kubeconfig "$kubeconfig" ${via:+--server "$via"} --cache-dir /dev/null "$@"
}
wait_until() {
	what=$1 seconds=$limit deadline=$(($(date +%s) + limit)) limit=10
	shift
	until reason=$("$@" 2>&1); do
		[ "$(date +%s)" -lt "$deadline" ] || fail "waited $seconds s for $what: $reason"
		sleep 1
	done
}
answers_200() {
	body=$(curl -q -gsS --noproxy '*' --connect-timeout 3 -m 10 -w '\n%{http_code}' "$@") || return
	[ "${body##*[!0-9]}" = 200 ] || { echo "it answered ${body##*[!0-9]}" && return 1; }
	body=${body%????}
}
wait_http() {
	have curl || have wget || fail "install curl or wget"
	wait_until "$1" page_contains "$@"
}
page_contains() {
	if have curl; then
		answers_200 "$1" || return
	else
		body=$(bounded env http_proxy= no_proxy='*' wget -q -O - "$1") || { echo "wget got no page" && return 1; }
	fi
	case $body in *"$2"*) ;; *) echo "its answer lacks '$2'" && return 1 ;; esac
}
wait_api() {
	kubeconfig=$1 secrets=$state/credentials
	[ -f "$kubeconfig" ] || fail "$kubeconfig is missing; has this host joined the cluster?"
	trap 'rm -rf "$secrets"' EXIT
	rm -rf "$secrets"
	mkdir "$secrets"
	if have curl && unpack_credentials; then
		wait_until "$2 at $4" answers_200 -K "$secrets/options" --capath "$secrets" --connect-to "::$4" "$2"
	else
		find_kubectl || fail "install curl, or kubectl if $kubeconfig holds neither a certificate nor a token"
		wait_until "$2 at $4" kube --server "https://$4" --tls-server-name "$3" get --raw "$5"
	fi
}
kubeconfig_value() {
	tr '{,}\r' '\n' <"$kubeconfig" | sed -n "s/^[ \"]*$1\"*: *[\"']*\([^\"']*\).*/\1/p" | sed -n 1p
}
unpack_credentials() {
	unpack certificate-authority cacert || return
	if unpack client-certificate cert && unpack client-key key; then return; fi
	token=$(kubeconfig_value token)
	[ -n "$token" ] && printf 'header = "Authorization: Bearer %s"\n' "$token" >>"$secrets/options"
}
unpack() {
	kubeconfig_value "$1-data" | base64 -d >"$secrets/$2" || return
	value=$secrets/$2
	[ -s "$value" ] || value=$(kubeconfig_value "$1")
	case $value in '') return 1 ;; /*) ;; *) value=${kubeconfig%/*}/$value ;; esac
	printf '%s = "%s"\n' "$2" "$value" >>"$secrets/options"
}

main /etc/kubernetes/kubelet.conf "$@" </dev/null
}
