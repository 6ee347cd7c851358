# shellcheck shell=sh source-path=SCRIPTDIR
# Changes the haproxy or nginx of a static pod while it goes on listening.
. ./containers.sh

# check_proxy_config PROGRAM MANIFEST_ID PATH MOUNT_PATH MODE CONTENT
check_proxy_config() {
	[ -f "$3" ] && [ "$("$6")" != "$(cat "$3")" ] || return 0
	need_runtime
	find_container "$1" "$2"
	[ -n "$container" ] || return 0
	candidate=${3%/*}/.candidate
	trap 'rm -f "$candidate"' EXIT
	rm -f "$candidate"
	"$6" >"$candidate"
	chmod "$5" "$candidate"
	mode=$5
	if [ "$1" = nginx ]; then set -- nginx -t -c "$4/.candidate"; else set -- haproxy -c -f "$4/.candidate"; fi
	complaint=$(in_container "$@" 2>&1) || fail_with_complaint "$1 refuses the new config" "$mode"
}

# reload_proxy PROGRAM MANIFEST_ID URL CONFIG_ID SETTINGS_ID [ROUTE,ADDRESS,WEIGHT]...
reload_proxy() {
	program=$1 url=$3 config_id=$4 settings_id=$5
	need_runtime
	find_container "$1" "$2"
	# A pod that is yet to start reads the file by itself.
	[ -n "$container" ] || return 0
	shift 5
	# A rollback does not know the old servers, but the old file does.
	if [ -z "$restoring" ] && [ -n "$settings_id" ] && page_contains "$url" "$settings_id" >/dev/null 2>&1; then
		change "set the servers of the running $program" || return 0
		if set_servers "$*"; then return; fi
		say "$id: they cannot be set while it runs"
	fi
	change "reload $program" || return 0
	if [ "$program" = nginx ]; then signal_container HUP; else signal_container USR2; fi
	[ -n "$restoring" ] || wait_until "$program to load its config" page_contains "$url" "$config_id"
}

# start_spare_proxy PROGRAM MANIFEST_ID PATH SPARE_PATH MODE CONTENT: kubelet ends a pod before it starts the next of that
# name. A copy under another name shares the ports meanwhile, and shows first that the new pod works.
start_spare_proxy() {
	program=$1 manifest_id=$2 content=$6
	[ -f "$3" ] && [ "$("$content")" != "$(cat "$3")" ] || return 0
	# A template of the user's may name them in another way.
	[ "$(spare_manifest | grep -c "name: $program-spare$")" = 2 ] || return 0
	need_runtime
	[ -n "$(running_containers "$program")" ] || return 0
	write_file "$4" "$5" spare_manifest
	[ -n "$check" ] || wait_until "the new container $program" spare_has_settled
}

spare_manifest() {
	"$content" | sed "s/^[ -]*name: $program$/&-spare/; s/$manifest_id/spare/"
}

# A port is shared only by processes of one user that all ask for it.
spare_has_settled() {
	grep -qsE 'Address (already )?in use' "/var/log/pods/kube-system_$program-spare-"*/*/*.log ||
		container_stays_up "$program-spare" '' 3
}

ask_haproxy() {
	# shellcheck disable=SC2016 # the container's shell expands it
	in_container sh -c 'echo "$0" | socat -t 5 - /dev/shm/haproxy.sock' "$1"
}

# set_servers WANTED: a server that goes is first drained, so that its requests can end.
set_servers() {
	commands=$(server_commands "$1" drain) || return
	[ -z "$commands" ] || ask_haproxy "$commands" >/dev/null || return
	commands=$(server_commands "$1" retire) || return
	[ -n "$commands" ] || return 0
	sleep 2
	ask_haproxy "$commands" >/dev/null && commands=$(server_commands "$1" retire) && [ -z "$commands" ]
}

# server_commands WANTED drain|retire: prints what is left to do. It fails if no spare is left, or if no present server
# stays, since a new one gets traffic only after its first checks.
server_commands() {
	ask_haproxy 'show servers state' | WANTED=$1 UNWANTED=$2 awk '
	function set(backend, name, what) { if ((backend, name) in is_on) printf "set server %s/%s %s;", backend, name, what }
	function start(backend, name, address) {
		set(backend, name, "addr " address); set(backend, name, "state ready"); set(backend, name, "health down")
	}
	function weigh(route, name, wanted,    servers, ready) {
		servers = route "-servers"; ready = route "-ready"
		if ((ready, name) in is_on && is_on[ready, name] != wanted) {
			if (wanted) start(ready, name, address_of[servers, name]); else set(ready, name, "state maint")
		}
		if (weight[servers, name] != wanted) set(servers, name, "weight " wanted)
	}
	$1 ~ /^[0-9]+$/ && NF > 8 {
		slot[$2, ++slots[$2]] = $4; address_of[$2, $4] = $5; is_on[$2, $4] = $7 % 2 == 0; weight[$2, $4] = $8
	}
	END {
		count = split(ENVIRON["WANTED"], wanted, " ")
		for (i = 1; i <= count; i++) {
			split(wanted[i], part, ","); route = part[1]; servers = route "-servers"; found = free = ""
			routes[route] += 0
			for (n = 1; n <= slots[servers]; n++) {
				name = slot[servers, n]
				if (!is_on[servers, name]) free = name
				else if (address_of[servers, name] == part[2]) found = name
			}
			if (found != "") routes[route] += part[3]
			else if ((found = free) == "") exit 1
			else {
				set(servers, found, "weight 0"); start(servers, found, part[2])
				address_of[servers, found] = part[2]; is_on[servers, found] = 1; weight[servers, found] = 0
			}
			is_wanted[servers, found] = 1
			weigh(route, found, part[3] + 0)
		}
		for (route in routes) {
			if (!routes[route]) exit 1
			servers = route "-servers"
			for (n = 1; n <= slots[servers]; n++) {
				name = slot[servers, n]
				if (!is_on[servers, name] || (servers, name) in is_wanted) continue
				weigh(route, name, 0)
				if (ENVIRON["UNWANTED"] == "retire") set(servers, name, "state maint")
			}
		}
	}'
}
