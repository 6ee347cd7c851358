# shellcheck shell=sh source-path=SCRIPTDIR
# Changes the server that kubelet, or a k3s or RKE2 agent, dials.
. ./files.sh

# swap_url LINES LEAD URL: in each line that matches LINES, replaces every URL that follows LEAD.
# A backslash joins lines, as in a systemd unit. In the patterns, Q stands for both kinds of quote.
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

# repoint URL FILTER...: applies the filter to $file, and sets $stated if the file states a server at all.
# shellcheck disable=SC2034
repoint() {
	url=$1
	shift
	[ -f "$file" ] || return 0
	marked=$("$@" '<server>' <"$file")
	case $marked in *'<server>'*) stated=1 ;; *) return 0 ;; esac
	edit "$@" "$url"
}

# set_kubeconfig_server PATH URL
set_kubeconfig_server() {
	exists "$1" || fail "$1 is missing; has this host joined the cluster?"
	stated=''
	repoint "$2" swap_yaml_server '^[ \t]*[^ \t#]'
	[ -n "$stated" ] || fail "$1 names no server"
}

# set_agent_server URL VARIABLE CONFIG_FILE SERVICE...
set_agent_server() {
	server=$1 variable=$2 config=$3 stated=''
	shift 3
	lead='[ \tQ=](--server|-s)[ \t\nQ=\\]+|(^|[ \tQ=])'$variable'=[Q]?'
	for service; do
		for folder in /etc /usr/local/lib /usr/lib /lib; do
			unit=$folder/systemd/system/$service.service
			repoint_environment "$unit.env"
			locate "$unit.d"
			for piece in "$unit" "$file"/*.conf; do
				repoint_unit "${piece#"$root"}"
			done
		done
	done
	locate "$config.d"
	for piece in "$config" "$file"/*.yaml "$file"/*.yml; do
		locate "${piece#"$root"}"
		repoint "$server" swap_yaml_server '^[{Q]*server'
	done
	[ -n "$stated" ] || fail "no server is stated in the unit of $*, in $variable or in $config"
}

repoint_unit() {
	locate "$1"
	[ -f "$file" ] || return 0
	environments=$(sed -n "/^EnvironmentFile=/{s/^[^=]*=-*//;s/%N/$service/;s/%n/$service.service/;p;}" "$file")
	repoint "$server" swap_url '^[ \t]*(ExecStart|Environment)=' "$lead"
	for environment in $environments; do
		repoint_environment "$environment"
	done
}

repoint_environment() {
	locate "$1"
	repoint "$server" swap_url '^[ \t]*[A-Za-z]' "$lead"
}
