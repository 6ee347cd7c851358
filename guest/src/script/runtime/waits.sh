# shellcheck shell=sh source-path=SCRIPTDIR
# Waits for a server to answer.
. ./cluster.sh

# wait_until WHAT TEST...: repeats a test for the step's time. What its last try printed explains a failure.
wait_until() {
	what=$1 seconds=$limit deadline=$(($(date +%s) + limit)) limit=10
	shift
	until reason=$("$@" 2>&1); do
		[ "$(date +%s)" -lt "$deadline" ] || fail "waited $seconds s for $what: $reason"
		sleep 1
	done
}

# answers_200 CURL_ARGUMENT...: leaves the body in $body.
answers_200() {
	body=$(curl -q -gsS --noproxy '*' --connect-timeout 3 -m 10 -w '\n%{http_code}' "$@") || return
	[ "${body##*[!0-9]}" = 200 ] || { echo "it answered ${body##*[!0-9]}" && return 1; }
	body=${body%????}
}

# wait_http URL TEXT
wait_http() {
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

# wait_for_cluster URL: a host that has not joined has nothing to verify the answer with.
wait_for_cluster() {
	(wait_until "$1" curl -q -gksS --noproxy '*' --connect-timeout 3 -m 10 -o /dev/null "$1") ||
		fail "there is no cluster to join; for a new one, set cluster.initHost"
}

# wait_api KUBECONFIG URL NAME ADDRESS:PORT PATH: the certificate must be valid for NAME, which is the URL's host.
wait_api() {
	if use_curl "$1"; then
		wait_until "$2 at $4" answers_200 -K "$secrets/options" --connect-to "::$4" "$2"
	else
		wait_until "$2 at $4" kube --server "https://$4" --tls-server-name "$3" get --raw "$5"
	fi
}

# use_curl KUBECONFIG: leaves curl's options for it in $secrets/options. If it fails, `kube` is the way to the API.
use_curl() {
	kubeconfig=$1 secrets=$state/credentials
	[ -f "$kubeconfig" ] || fail "$kubeconfig is missing; has this host joined the cluster?"
	trap 'rm -rf "$secrets"' EXIT
	# A capath with no authority in it keeps the system's own out.
	{ rm -rf "$secrets" && mkdir "$secrets" && printf 'capath = "%s"\n' "$secrets" >"$secrets/options"; } || exit 2
	if have curl && unpack_credentials; then return; fi
	find_kubectl || fail "install curl, or kubectl if $kubeconfig holds neither a certificate nor a token"
	return 1
}

kubeconfig_value() {
	tr '{,}\r' '\n' <"$kubeconfig" | sed -n "s/^[ \"]*$1\"*: *[\"']*\([^\"']*\).*/\1/p" | sed -n 1p
}

# Turns the kubeconfig into options for curl, in files, so that no secret is an argument.
unpack_credentials() {
	# Only kubectl can choose among several clusters.
	[ "$(tr '{,' '\n' <"$kubeconfig" | grep -c '^[ "]*server"*:')" -le 1 ] || return
	unpack certificate-authority cacert || return
	if unpack client-certificate cert && unpack client-key key; then return; fi
	token=$(kubeconfig_value token)
	[ -n "$token" ] && printf 'header = "Authorization: Bearer %s"\n' "$token" >>"$secrets/options"
}

# unpack FIELD OPTION. A file is named, not copied: kubelet may rotate it, or write it, during the wait.
unpack() {
	kubeconfig_value "$1-data" | base64 -d >"$secrets/$2" || return
	value=$secrets/$2
	[ -s "$value" ] || value=$(kubeconfig_value "$1")
	case $value in '') return 1 ;; /*) ;; *) value=${kubeconfig%/*}/$value ;; esac
	printf '%s = "%s"\n' "$2" "$value" >>"$secrets/options"
}

# wait_rollout KUBECONFIG MANIFEST_ID DAEMON_SET...
wait_rollout() {
	use_kubeconfig "$1"
	manifest_id=$2
	shift 2
	wait_until "the new pods of $*" have_rolled_out "$@"
}

have_rolled_out() {
	for name; do
		applied=$(kube -n kube-system get daemonset "$name" -o 'jsonpath={.spec.template.metadata.labels.fairlead\.dev/manifest}') || return
		[ "$applied" = "$manifest_id" ] || { echo "the server has not applied its file" && return 1; }
		kube -n kube-system rollout status daemonset "$name" --timeout=3s || return
	done
}
