# shellcheck shell=sh source-path=SCRIPTDIR
# Talks to the container runtime that kubelet uses.
. ./waits.sh

# Sets $client to a command that reaches it. Docker counts only if kubelet names no other runtime.
find_runtime() {
	endpoint=$(cat /var/lib/kubelet/kubeadm-flags.env /var/lib/kubelet/*config.yaml 2>/dev/null |
		sed -n 's|^[^#]*[rR]untime-*[eE]ndpoint[=:" ]*\(unix://[^" ]*\).*|\1|p' | sed -n 1p)
	for settings in /var/lib/rancher/*/agent/etc/crictl.yaml; do
		[ ! -f "$settings" ] || export CRI_CONFIG_FILE="$settings"
	done
	[ -z "$endpoint" ] || export CONTAINER_RUNTIME_ENDPOINT="$endpoint"
	# crictl warns at each call if it finds no settings.
	[ -e "${CRI_CONFIG_FILE:-/etc/crictl.yaml}" ] || [ -z "$endpoint" ] || export CRI_CONFIG_FILE=/dev/null
	for client in crictl /var/lib/rancher/rke2/bin/crictl 'k3s crictl' docker; do
		case $client:$endpoint in docker:*docker*) ;; docker:?*) continue ;; esac
		if have "${client% *}" && runtime version >/dev/null 2>&1; then return; fi
	done
	return 1
}

need_runtime() {
	find_runtime || fail "the container runtime does not answer; start it, or install crictl"
}

runtime() {
	# shellcheck disable=SC2086 # k3s takes a subcommand
	bounded $client "$@"
}

# Without the runtime, the kernel can still tell that no pod runs at all, as on a node that was reset.
require_no_pods() {
	if grep -qs kubepods /proc/[0-9]*/cgroup; then
		fail "pods run here, but their container runtime does not answer; start it, or install crictl"
	fi
}

# pull_image IMAGE [MANIFEST...]: the manifests are those that are about to name the image.
pull_image() {
	image=$1
	shift
	if ! find_runtime; then
		# Only a pod that is about to be replaced has anything to lose.
		for manifest; do
			[ ! -e "$manifest" ] || grep -qF -- "$image" "$manifest" || require_no_pods
		done
		say "$id: no container runtime answers; kubelet will pull $image"
		return
	fi
	if [ "$client" = docker ]; then set -- image inspect; else set -- inspecti; fi
	if runtime "$@" -- "$image" >/dev/null 2>&1; then return; fi
	change "pull $image" || return 0
	# A pull that fails leaves nothing for a later run to finish.
	rm -f "$state/pending/$id"
	runtime pull -- "$image" >/dev/null
}

# running_containers NAME [OPTION]
running_containers() {
	option=--label=
	[ "$client" != docker ] || option=--filter=label=
	runtime ps -q ${2:+"$2"} "${option}io.kubernetes.pod.namespace=kube-system" "${option}io.kubernetes.container.name=$1"
}

# find_container NAME MANIFEST_ID: sets $container to the one that runs from that manifest, or from any, or to nothing.
find_container() {
	container='' in_pod=''
	if [ -z "$2" ]; then
		:
	elif [ "$client" = docker ]; then
		pod=$(runtime ps -q --no-trunc "--filter=label=fairlead.dev/manifest=$2") || return
		in_pod=--filter=label=io.kubernetes.sandbox.id=$pod
	else
		pod=$(runtime pods -q --state=ready "--label=fairlead.dev/manifest=$2") || return
		in_pod=--pod=$pod
	fi
	[ -z "$2" ] || [ -n "$pod" ] || return 0
	container=$(running_containers "$1" "$in_pod")
}

# wait_container_running NAME MANIFEST_ID SECONDS
wait_container_running() {
	need_runtime
	wait_until "the new container $1" container_stays_up "$@"
}

container_stays_up() {
	find_container "$1" "$2" || return
	first=$container
	[ -z "$first" ] || { sleep "$3" && find_container "$1" "$2"; } || return
	[ -n "$first" ] && [ "$container" = "$first" ] && return
	echo "it does not stay up; its log is under /var/log/pods"
	return 1
}

# in_container COMMAND...: runs it in $container.
in_container() {
	if [ "$client" = docker ]; then runtime exec "$container" "$@"; else runtime exec --sync "$container" "$@"; fi
}

signal_container() {
	if [ "$client" = docker ]; then
		runtime kill -s "$1" "$container" >/dev/null
	else
		process=$(runtime inspect -o go-template --template '{{.info.pid}}' "$container")
		[ "$process" -gt 1 ] || fail "the runtime gives no process for the container"
		kill -s "$1" "$process"
	fi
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

wait_container_stopped() {
	find_runtime || { require_no_pods && return; }
	wait_until "the container $1 to stop" container_is_stopped "$1"
}

container_is_stopped() {
	containers=$(running_containers "$1") || return
	[ -z "$containers" ] || { echo "it still runs" && return 1; }
}
