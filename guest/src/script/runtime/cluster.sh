# shellcheck shell=sh source-path=SCRIPTDIR
# Changes objects in the cluster, with kubectl and the credentials in $kubeconfig.
. ./no_proxy.sh
. ./servers.sh

find_kubectl() {
	subcommand='' via=''
	for kubectl in kubectl /var/lib/rancher/rke2/bin/kubectl; do
		if have "$kubectl"; then return; fi
	done
	kubectl=k3s subcommand=kubectl
	have k3s
}

use_kubeconfig() {
	kubeconfig=$1
	[ -f "$1" ] || fail "$1 is missing; run this on a control-plane host that has joined"
	find_kubectl || fail "install kubectl"
}

# With no cache folder, kubectl writes nothing, as --check promises.
kube() {
	bounded env no_proxy='*' NO_PROXY='*' "$kubectl" ${subcommand:+"$subcommand"} \
		--kubeconfig "$kubeconfig" ${via:+--server "$via"} --cache-dir /dev/null "$@"
}

# set_kube_proxy_server KUBECONFIG URL
set_kube_proxy_server() {
	use_kubeconfig "$1"
	# Going the new way proves that it works. The kubeconfig's own server may be the balancer that is being removed.
	via=$2
	old=$(kube -n kube-system get configmap kube-proxy --ignore-not-found -o json)
	if [ -z "$old" ]; then
		say "$id: the cluster has no kube-proxy ConfigMap"
		return
	fi
	new=$(printf '%s\n' "$old" | swap_yaml_server '^ *"kubeconfig(\.conf)?":' "$2")
	case $new in *"$2"*) ;; *) fail "the kube-proxy ConfigMap names no server" ;; esac
	[ "$new" != "$old" ] || [ -n "$pending" ] || return 0
	require_direct_pods "$2"
	# User data waits here for every node, and again for those that have joined just in time to read the old server.
	$gate
	change "point kube-proxy at $2 and roll its pods" || return 0
	printf '%s\n' "$new" | kube replace -f - >/dev/null
	$gate
	kube -n kube-system rollout restart daemonset kube-proxy >/dev/null
	kube -n kube-system rollout status daemonset kube-proxy >/dev/null ||
		fail "kube-proxy has not finished rolling; look at its pods, then run this again"
	# With these labels, old user data on a new machine could move kube-proxy back.
	kube label nodes -l fairlead.dev/first-boot fairlead.dev/first-boot- >/dev/null
}

# kubeadm gives kube-proxy the variables that it was itself run with.
require_direct_pods() {
	kube -n kube-system get daemonset kube-proxy \
		-o 'jsonpath={range .spec.template.spec.containers[*].env[*]}{.name}={.value}{"\n"}{end}' | require_direct kube-proxy "$1"
}

# delete_objects KUBECONFIG [NAMESPACE KIND/NAME]...
delete_objects() {
	use_kubeconfig "$1"
	shift
	while [ $# -gt 0 ]; do
		find_object "$1" "$2"
		if [ "$standing" = foreign ]; then
			say "$id: $2 is not fairlead's, and stays. To delete it too, add --take-over=$2"
		elif [ "$standing" = own ] && change "delete $2"; then
			kube delete --namespace="$1" --ignore-not-found -- "$2" >/dev/null
		fi
		shift 2
	done
}

# find_object NAMESPACE KIND/NAME: sets $standing to none, own or foreign.
find_object() {
	standing=$(kube get --namespace="$1" --ignore-not-found \
		-o 'jsonpath={.kind}:{.metadata.labels.app\.kubernetes\.io/managed-by}' -- "$2")
	case $standing in
	'') standing=none ;;
	# An Addon is a server's note that it has applied a file. While it stays, that file is never applied again.
	Addon:* | *:fairlead) standing=own ;;
	*) if is_among "$2" "$taken"; then standing=own; else standing=foreign; fi ;;
	esac
}

# check_objects_free KUBECONFIG CLAIMED_FILE [NAMESPACE KIND/NAME]...
check_objects_free() {
	[ ! -e "$2" ] || return 0
	use_kubeconfig "$1"
	shift 2
	while [ $# -gt 0 ]; do
		find_object "$1" "$2"
		[ "$standing" != foreign ] || fail "$2 exists, and is not fairlead's. To replace it, add --take-over=$2"
		shift 2
	done
}

# label_objects KUBECONFIG MERGE_PATCH [NAMESPACE KIND/NAME]...
label_objects() {
	use_kubeconfig "$1"
	patch=$2 labels='jsonpath={.kind}{.metadata.labels}'
	shift 2
	while [ $# -gt 0 ]; do
		old=$(kube get --namespace="$1" --ignore-not-found -o "$labels" -- "$2")
		if [ -z "$old" ]; then
			say "$id: the cluster has no $2"
		else
			new=$(kube patch --namespace="$1" --type merge -p "$patch" --dry-run=server -o "$labels" -- "$2")
			if [ "$new" != "$old" ] && change "label $2"; then
				kube patch --namespace="$1" --type merge -p "$patch" -- "$2" >/dev/null
			fi
		fi
		shift 2
	done
}

# set_cluster_endpoint KUBECONFIG URL: a joining host reads cluster-info, and `kubeadm upgrade` reads kubeadm-config.
set_cluster_endpoint() {
	use_kubeconfig "$1"
	via=$2
	edit_object kube-public configmap/cluster-info swap_yaml_server '^ *"kubeconfig":' "$2"
	edit_object kube-system configmap/kubeadm-config swap_endpoint "${2#https://}"
}

# swap_endpoint HOST:PORT, in a ClusterConfiguration inside JSON. Without quotes, YAML would read [::1] as a list.
swap_endpoint() {
	case $1 in '['*) set -- "'$1'" ;; esac
	ENDPOINT=$1 awk '
	/^ *"ClusterConfiguration":/ && match($0, /controlPlaneEndpoint: ([^\\]|\\")*/) {
		$0 = substr($0, 1, RSTART + 21) ENVIRON["ENDPOINT"] substr($0, RSTART + RLENGTH)
	}
	{ print }'
}

# edit_object NAMESPACE KIND/NAME FILTER...: passes its JSON through a filter, if it exists.
edit_object() {
	namespace=$1 object=$2
	shift 2
	old=$(kube -n "$namespace" get "$object" --ignore-not-found -o json)
	new=$(printf '%s\n' "$old" | "$@")
	if [ "$new" != "$old" ] && change "point $object at $via"; then
		printf '%s\n' "$new" | kube replace -f - >/dev/null
	fi
}
