# shellcheck shell=sh source-path=SCRIPTDIR
# Looks for a phase's tools before its first change.
. ./containers.sh

# needs STEP CHECK
# shellcheck disable=SC2034 # the checks read the id and the limit
needs() {
	if [ -n "$root" ] || is_among "$1" "$skip"; then return; fi
	(id=$1 limit=30 && "$2") || exit 2
}

need_curl() {
	have curl || fail "install curl"
}

need_http_client() {
	have curl || have wget || fail "install curl or wget"
}

need_api_client() {
	have curl || find_kubectl || fail "install curl or kubectl"
}

need_kubectl() {
	find_kubectl || fail "install kubectl"
}

need_systemctl() {
	have systemctl || fail "systemctl is missing"
}

need_ip() {
	have ip || fail "install iproute2"
}

need_runtime_if_pods_run() {
	find_runtime || require_no_pods
}
