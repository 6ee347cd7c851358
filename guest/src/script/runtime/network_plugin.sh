# shellcheck shell=sh source-path=SCRIPTDIR
# Moves a network plugin that was pointed at the balancer: Calico by its ConfigMap, Cilium by its pods' variables.
. ./cluster.sh

# set_network_plugin_server KUBECONFIG URL MARK SOCKETS: only what dials one of SOCKETS moves.
set_network_plugin_server() {
	use_kubeconfig "$1"
	via=$2 stamp=$3 sockets=$4 settings=kubernetes-services-endpoint
	# A run that was cut short may have changed a value, and not yet rolled the pods.
	[ -z "$pending" ] || sockets="$sockets $(printf %s "${via#https://}" | tr -d '[]')"
	for namespace in kube-system tigera-operator; do
		shared=$(kube -n "$namespace" get configmap "$settings" --ignore-not-found \
			-o 'jsonpath={.data.KUBERNETES_SERVICE_HOST}:{.data.KUBERNETES_SERVICE_PORT}')
		if is_moving "$shared"; then edit_object "$namespace" "configmap/$settings" swap_service_variables; fi
		workloads=$(list_workloads)
		while IFS='|' read -r workload dialled marked sources; do
			if [ "$dialled" = : ] && is_among "$settings" "$sources"; then dialled=$shared; fi
			if is_moving "$dialled"; then move_workload </dev/null; fi
		done <<-END
			$workloads
		END
	done
}

is_moving() {
	[ -n "$1" ] && is_among "$(printf %s "$1" | tr -d '[]')" "$sockets"
}

list_workloads() {
	container='.spec.template.spec.containers[0]'
	variable="$container.env[?(@.name==\"KUBERNETES_SERVICE"
	fields="{.kind}/{.metadata.name}|{${variable}_HOST\")].value}:{${variable}_PORT\")].value}"
	fields="$fields|{.spec.template.metadata.annotations.fairlead\\.dev/api}|{$container.envFrom[*].configMapRef.name}"
	kube -n "$namespace" get daemonsets,deployments -o "jsonpath={range .items[*]}$fields{\"\\n\"}{end}"
}

# The mark replaces the pods even if only /etc/hosts has changed, of which they have a copy.
move_workload() {
	edit_object "$namespace" "$workload" swap_service_variables
	if [ "$marked" != "$stamp" ] && change "roll the pods of $workload"; then
		kube -n "$namespace" patch "$workload" \
			-p "{\"spec\":{\"template\":{\"metadata\":{\"annotations\":{\"fairlead.dev/api\":\"$stamp\"}}}}}" >/dev/null
	fi
	[ -n "$check" ] || kube -n "$namespace" rollout status "$workload" >/dev/null ||
		fail "$workload has not finished rolling; look at its pods, then run this again"
}

# In kubectl's JSON, a ConfigMap has each value on its key's line, and a container on the line after its name.
swap_service_variables() {
	authority=${via#https://}
	HOST=$(printf %s "${authority%:*}" | tr -d '[]') PORT=${authority##*:} awk '
	function set(field) { sub(/: "[^"]*"/, ": \"" ENVIRON[field] "\"") }
	named != "" && /^ *"value":/ { set(named) }
	{ named = "" }
	match($0, /^ *("name": )?"KUBERNETES_SERVICE_(HOST|PORT)"/) {
		field = substr($0, RLENGTH - 4, 4)
		if (/^ *"name"/) named = field; else set(field)
	}
	{ print }'
}
