# shellcheck shell=sh source-path=SCRIPTDIR
# Changes the server that kubelet dials.
. ./servers.sh

# set_kubeconfig_server PATH URL
set_kubeconfig_server() {
	exists "$1" || fail "$1 is missing; has this host joined the cluster?"
	stated=''
	repoint "$2" swap_current_server
	[ -n "$stated" ] || fail "$1 names no server, or has several clusters and no current-context that chooses one"
}

# swap_current_server URL: in a kubeconfig of any style, replaces the only server, or that of the current context.
# Of each item of a top-level list, it notes the outermost `name`, `cluster` and `server`; extensions have their own.
swap_current_server() {
	URL=$1 awk '
	BEGIN { item = 0 }
	function note(value, level, field) {
		field = section SUBSEP item SUBSEP key
		if (key == "current-context") current = value
		else if (!(field in levels) || level < levels[field]) { levels[field] = level; values[field] = value }
		if (key == "server" && value ~ /^https?:/) { only = item; servers++; row[item] = NR; place[item] = start; size[item] = length(value) }
	}
	function named(part, name, at) {
		for (at = 1; at <= item; at++) if (name != "" && values[part, at, "name"] == name) return at
		return "none"
	}
	{
		lines[NR] = rest = $0
		while (match(rest, /[^ \t\r]/)) {
			rest = substr(rest, RSTART); start = length($0) - length(rest) + 1
			if (rest ~ /^#/ || $0 ~ /^---/) break
			match(rest, /^("[^"]*"|\047[^\047]*\047|https?:\/\/[^ \t\r,}]*|([^][ \t\r,{}:]|:[^][ \t\r,{}"])+|.)/)
			word = substr(rest, 1, RLENGTH); rest = substr(rest, RLENGTH + 1); first = start
			if (word == "{" || word == "[") {
				if (word == "[" && !list) list = depth + 1
				else if (depth == list) item++
				depth++
			} else if (word == "}" || word == "]") depth--
			else if (word == "-" && !depth) {
				if (!list) list = -start
				if (list == -start) item++
			} else if (word != "," && word != ":") {
				if (word ~ /^["\047]/) { word = substr(word, 2, length(word) - 2); start++ }
				if (rest !~ /^[ \t]*:/) { note(word, level); key = ""; continue }
				if (!depth) column = first
				key = word; level = column + depth
				if (!top) top = level
				if (level == top) { section = key; list = 0 }
			}
		}
	}
	END {
		if (servers > 1) only = named("clusters", values["contexts", named("contexts", current), "cluster"])
		for (at = 1; at <= NR; at++)
			if (servers && (only in row) && at == row[only]) print substr(lines[at], 1, place[only] - 1) ENVIRON["URL"] substr(lines[at], place[only] + size[only])
			else print lines[at]
	}'
}
