# shellcheck shell=sh source-path=SCRIPTDIR
# Tells the runner what a host has, and changes nothing. Each line is `fairlead NAME TEXT`, both in base64. A name that
# starts with a slash is a file's.
. ./cluster.sh

# survey KUBELET_KUBECONFIG ADMIN_KUBECONFIG POD_FOLDER SERVER_CERTIFICATE [AGENT_CONFIG APPLIED_FOLDER SERVICE...]
# shellcheck disable=SC2034 # `bounded` reads the limit
survey() {
	find_root
	limit=10 shown=''
	# A script whose connection dropped may still be at work.
	if [ -d "$state" ] && have flock; then exec 9<"$state" && flock -s 9; fi

	show_file /etc/hosts cat
	show_file "$1" without_credentials
	show_file "$2" without_credentials
	show_file "$3/kube-apiserver.yaml" :
	show_pods "$3"
	show_balancers
	if exists "$4" && have openssl; then openssl x509 -in "$file" -noout -ext subjectAltName | send_fact certificate; fi
	if [ -z "$root" ]; then
		show_stopped | send_fact stopped
		[ ! -e "$2" ] || show_cluster "$2"
	fi
	shift 4
	[ $# = 0 ] || show_agent "$@"
	[ ! -d "$state/pending" ] || find "$state/pending" -type f | send_fact pending
	send_fact end </dev/null
}

send_fact() {
	printf 'fairlead %s %s\n' "$(printf %s "$1" | base64 | tr -d '\n')" "$(base64 | tr -d '\n')"
}

# show_file PATH [FILTER...]: with no filter, the whole file, unless it is too large for a config or holds a key.
show_file() {
	exists "$1" && [ -f "$file" ] && ! is_among "$1" "$shown" || return 0
	path=$1 shown="$shown $1"
	shift
	if [ $# = 0 ]; then
		[ "$(wc -c <"$file")" -lt 1000000 ] && ! grep -qE 'PRIVATE KEY|client-key' "$file" || return 0
		set -- cat
	fi
	"$@" <"$file" | send_fact "$path"
}

show_each() {
	for match; do show_file "${match#"$root"}"; done
}

without_credentials() {
	sed -E 's/((-data|token|password)"?:[[:space:]]*)("[^"]*"|[^ ,}]+)/\1""/g'
}

# A balancer's pod may keep its config anywhere.
show_pods() {
	for pod in "$root$1"/*; do
		case ${pod##*/} in etcd.yaml | kube-apiserver.yaml | kube-controller-manager.yaml | kube-scheduler.yaml) continue ;; esac
		show_each "$pod"
		grep -qsE 'haproxy|nginx|keepalived|kube-vip' "$pod" || continue
		grep -oE "path\"?: *[\"']?/[^\"' ,}]+" "$pod" | tr -d '\r' | cut -d / -f 2- | {
			while read -r mount; do show_each "$root/${mount%/}" "$root/${mount%/}"/*.cfg "$root/${mount%/}"/*.conf; done
		}
	done
}

show_balancers() {
	show_each "$root"/etc/haproxy/*.cfg "$root"/etc/kubekey/haproxy/* "$root"/etc/nginx/nginx.conf "$root"/etc/nginx/*/*.conf \
		"$root"/etc/keepalived/* "$root"/etc/keepalived/*/* "$root"/usr/libexec/keepalived/* \
		"$root"/etc/fairlead/* "$root"/etc/fairlead/*/* "$state/owned" "$state/names" "$state/given-back"
	[ ! -e "$state/owned" ] || cut -c 67- "$state/owned" | sort -u | while read -r owned; do show_file "$owned"; done
}

show_stopped() {
	for service in haproxy keepalived nginx; do
		if have systemctl && ! systemctl is-active --quiet "$service"; then echo "$service"; fi
	done
}

# show_cluster KUBECONFIG: a server whose API does not answer tells nothing of it.
# shellcheck disable=SC2034 # `kube` reads the kubeconfig
show_cluster() {
	kubeconfig=$1
	find_kubectl && text=$(kube get nodes -o name 2>/dev/null) || return 0
	printf '%s\n' "$text" | send_fact nodes
	kube -n kube-system get configmap kube-proxy -o 'jsonpath={.data.kubeconfig\.conf}' 2>/dev/null | send_fact kube-proxy
	kube -n kube-public get configmap cluster-info -o 'jsonpath={.data.kubeconfig}' 2>/dev/null | send_fact cluster-info
}

# show_agent AGENT_CONFIG APPLIED_FOLDER SERVICE...: these files hold the cluster's token, so only their URLs are shown.
show_agent() {
	show_each "$root$1.d"/*-fairlead.yaml
	for match in "$root$1" "$root$1.d"/*; do show_file "${match#"$root"}" grep https://; done
	grep -rlsE 'kube-vip|fairlead' "$root$2" | while read -r match; do show_each "$match"; done
	shift 2
	for service; do
		for match in "$root/etc/systemd/system/$service.service"* "$root/etc/systemd/system/$service.service.d"/* \
			"$root/usr/local/lib/systemd/system/$service."* "$root/usr/lib/systemd/system/$service."* \
			"$root/etc/default/$service" "$root/etc/sysconfig/$service"; do
			show_file "${match#"$root"}" grep https://
		done
	done
}
