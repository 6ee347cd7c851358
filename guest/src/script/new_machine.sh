# shellcheck shell=sh
# In user data, which has little room, each of these takes the place of its namesake in runtime/. They can be short
# because the machine is new, and the script has waited for it to join.

# Only a runner passes over the holder.
pass_if_holding() {
	:
}

# `await_join` has waited as long.
let_kubelet_settle() {
	:
}

# The file is as kubeadm wrote it.
swap_current_server() {
	swap_yaml_server '^ *server:' "$1"
}

# kube-proxy goes to loopback, or to the endpoint that it has.
require_direct_pods() {
	:
}

# check_no_proxy SERVICE URL: a server has kubectl, which can try the way with the running kubelet's own variables.
check_no_proxy() {
	set -f
	for variable in $(tr -d ' ' <"/proc/$(systemctl show -p MainPID --value "$1")/environ" | tr '\0' '\n' | grep -i '^[a-z]*_proxy='); do
		export "${variable?}"
	done
	[ -z "${HTTPS_PROXY-}${https_proxy-}" ] ||
		bounded kubectl --kubeconfig /etc/kubernetes/kubelet.conf --server "$2" get --raw /version >/dev/null ||
		fail "$1 cannot reach $2 with its HTTPS_PROXY; add that host to its NO_PROXY"
}
