# shellcheck shell=sh
# For the pages' `<!-- test: ... -->` lines. A host is named by the last byte of its address in 192.0.2.0/24.

# put HOST PATH: standard input becomes that file.
put() {
	mkdir -p "$SITE/192.0.2.$1${2%/*}" && cat >"$SITE/192.0.2.$1$2"
}

# machines HOST...: they are up, and in no cluster.
machines() {
	for host; do
		[ -e "$SITE/192.0.2.$host/etc/hosts" ] || echo '127.0.0.1 localhost' | put "$host" /etc/hosts
	done
}

kubeconfig() {
	printf 'clusters:\n- name: own\n  cluster:\n    server: https://%s\n' "$1"
}

# workers ENDPOINT HOST...: as after `kubeadm join`.
workers() {
	endpoint=$1
	shift
	machines "$@"
	for host; do kubeconfig "$endpoint" | put "$host" /etc/kubernetes/kubelet.conf; done
}

# servers ENDPOINT HOST...: as after `kubeadm init`, or `kubeadm join --control-plane`.
servers() {
	workers "$@"
	shift
	for host; do
		kubeconfig "$endpoint" | put "$host" /etc/kubernetes/admin.conf
		echo 'kind: Pod' | put "$host" /etc/kubernetes/manifests/kube-apiserver.yaml
	done
}

# The go command starts with no modules, and can get them only from the test's proxy.
behind_strict_proxy() {
	export GOPROXY="$STRICT_PROXY" GOMODCACHE="$SITE/modules" GOFLAGS='-modcacherw -trimpath -buildvcs=false' CGO_ENABLED=0
	export GIT_ALLOW_PROTOCOL=file GOPRIVATE='' GONOPROXY='' GONOSUMDB=''
}

commit_checkout() {
	git -C "$HOME/fairlead" init -q -b main && git -C "$HOME/fairlead" add . &&
		git -C "$HOME/fairlead" -c user.name=test -c user.email=test@example.invalid commit -q -m test
}

# Takes dist/ off the path, so that the only plugin is the one that the page installs.
without_plugin() {
	mkdir "$SITE/bin" && ln -s "$(command -v kubectl)" "$SITE/bin/" &&
		PATH=$HOME/.local/bin:$SITE/bin:$(go env GOROOT)/bin:/usr/bin:/bin && ! command -v kubectl-fairlead
}
