# shellcheck shell=sh source-path=SCRIPTDIR
# Changes the server that a k3s or RKE2 agent dials.
. ./servers.sh

# set_agent_server URL VARIABLE CONFIG_FILE SERVICE...
set_agent_server() {
	server=$1 variable=$2 config=$3 stated=''
	shift 3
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
	# Rancher writes its drop-in as JSON.
	for piece in "$config" "$file"/*.yaml "$file"/*.yml; do
		locate "${piece#"$root"}"
		repoint "$server" swap_yaml_server '^[Q]?server|^[ \t]*([{]|"server")'
	done
	[ -n "$stated" ] || fail "no server is stated in the unit of $*, in $variable or in $config"
}

repoint_unit() {
	locate "$1"
	[ -f "$file" ] || return 0
	environments=$(sed -n "/^EnvironmentFile=/{s/^[^=]*=-*//;s/%N/$service/;s/%n/$service.service/;p;}" "$file")
	repoint "$server" swap_agent_server '(ExecStart|Environment)='
	for environment in $environments; do
		repoint_environment "$environment"
	done
}

repoint_environment() {
	locate "$1"
	repoint "$server" swap_agent_server '[A-Za-z]'
}

# swap_agent_server LINES URL: in each line that starts with LINES, replaces the URL in $variable, and after the agent's
# own --server or -s. A backslash joins lines.
#
# Other programs have such flags too. So the search runs on a copy of the line in which substitutions are blanked out,
# and a flag counts only where its command, or the variable that holds it, is the agent's.
swap_agent_server() {
	WHERE=$1 URL=$2 VARIABLE=$variable awk '
	function blanked(text, at, letter, copy, depth, ticks) {
		for (at = 1; at <= length(text); at++) {
			letter = substr(text, at, 1)
			if (letter == "`") ticks = !ticks
			if (letter == "(" && (depth || substr(text, at - 1, 1) == "$")) depth++
			copy = copy (depth || ticks ? "_" : letter)
			if (letter == ")" && depth) depth--
		}
		return copy
	}
	function is_agents(before, flag) {
		if (flag ~ ENVIRON["VARIABLE"]) return 1
		if (before ~ /^[ \t]*ExecStart=/) {
			sub(/.*[;&|]/, "", before)
			return before ~ /[ \t\n"\047]agent["\047]?[ \t\n]|(k3s|rke2)[ \t\n]+[$]/
		}
		if (match(before, /.*[ \t"\047=][A-Z][A-Z0-9_]*=/)) before = substr(before, 1, RLENGTH)
		sub(/=["\047]?[^=]*$/, "", before); sub(/.*[^A-Za-z0-9_]/, "", before)
		return flag ~ /--server/ || before ~ /K3S|RKE2|AGENT/
	}
	function swap(line, copy, lead, done, out, before, flag, end) {
		if (line !~ ("^[ \t]*" ENVIRON["WHERE"])) return line
		copy = blanked(line); done = 0
		lead = "([ \t\"\047=](--server|-s)[ \t\n\"\047=\\\\]+|(^|[ \t\"\047=])" ENVIRON["VARIABLE"] "=[\"\047]?)https?://"
		while (match(substr(copy, done + 1), lead)) {
			before = substr(copy, 1, done + RSTART); flag = substr(copy, done + RSTART, RLENGTH)
			end = done + RSTART + RLENGTH - 1
			out = out substr(line, done + 1, end - done); done = end
			if (!is_agents(before, flag)) continue
			sub(/https?:\/\/$/, "", out); out = out ENVIRON["URL"]
			match(substr(copy, done + 1), /^[^ \t\r\n"\047;&|\\]*/); done += RLENGTH
		}
		return out substr(line, done + 1)
	}
	/\\$/ && !/^[ \t]*[#;]/ { held = held $0 "\n"; next }
	{ print swap(held $0); held = "" }
	END { printf "%s", held }'
}
