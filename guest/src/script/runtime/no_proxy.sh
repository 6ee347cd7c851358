# shellcheck shell=sh source-path=SCRIPTDIR
# Tells whether a client's variables would send it through an HTTP proxy, which the script's own tests do not take.
. ./steps.sh

# check_no_proxy SERVICE URL
check_no_proxy() {
	have systemctl || fail "systemctl is missing"
	variables_of "$1" 2>/dev/null | require_direct "$1" "$2"
}

# A later one wins.
variables_of() {
	bounded systemctl show-environment || :
	bounded systemctl cat "$1" || :
	for settings in $(bounded systemctl show -p EnvironmentFiles "$1" | sed 's/^[^=]*=//; s/ (.*//'); do
		[ ! -f "$settings" ] || { cat "$settings" && echo; }
	done
}

# require_direct CLIENT URL: reads the client's assignments, and matches as Go's httpproxy does.
require_direct() {
	authority=${2#https://}
	host=$(printf %s "${authority%:*}" | tr -d '[]')
	case $host in localhost | 127.*.*.* | ::1) return ;; esac
	HOST=$host PORT=${authority##*:} awk '
	function binary(value, width, out) {
		for (out = ""; width--; value = int(value / 2)) out = value % 2 out
		return out
	}
	function bits(address, part, count, at, out, filled, value, digit) {
		if (address ~ /^[0-9]+\.[0-9]+\.[0-9]+\.[0-9]+$/) {
			split(address, part, ".")
			return "a" binary(((part[1] * 256 + part[2]) * 256 + part[3]) * 256 + part[4], 32)
		}
		if (address !~ /^[0-9a-f:]*:[0-9a-f]*:[0-9a-f]*$/) return ""
		count = split(address, part, ":")
		for (at = 1; at <= count; at++) filled += part[at] != ""
		for (at = 1; at <= count; at++) {
			for (value = digit = 0; digit++ < length(part[at]);) value = value * 16 + index("123456789abcdef", substr(part[at], digit, 1))
			if (part[at] != "") out = out binary(value, 16)
			else for (; filled < 8; filled++) out = out binary(0, 16)
		}
		return "b" out
	}
	function covers(entry, host, ip, part) {
		host = ENVIRON["HOST"]; ip = bits(host)
		if (entry == "*") return 1
		if (split(entry, part, "/") == 2) return ip != "" && substr(ip, 1, part[2] + 1) == substr(bits(part[1]), 1, part[2] + 1)
		if (bits(entry) == "" && sub(":" ENVIRON["PORT"] "$", "", entry)) gsub(/[][]/, "", entry)
		if (ip != "") return ip == bits(entry)
		sub(/^\*\./, ".", entry)
		if (entry !~ /^\./) { entry = "." entry; host = "." host }
		return substr(host, length(host) - length(entry) + 1) == entry
	}
	!/^[ \t]*[#;]/ {
		rest = " " $0
		while (match(rest, /[ \t="\047](HTTPS_PROXY|https_proxy|NO_PROXY|no_proxy)=["\047]?/)) {
			name = substr(rest, RSTART, RLENGTH); rest = substr(rest, RSTART + RLENGTH)
			match(rest, name ~ /["\047]/ || $0 !~ /Environment=/ ? "^[^\"\047\r]*" : "^[^ \t\r]*")
			gsub(/[ \t="\047]/, "", name); set[name] = substr(rest, 1, RLENGTH)
		}
	}
	END {
		if (set["HTTPS_PROXY"] set["https_proxy"] == "") exit
		list = tolower(set["NO_PROXY"] != "" ? set["NO_PROXY"] : set["no_proxy"]); gsub(/[ \t]/, "", list)
		for (at = split(list, entries, ","); at; at--) if (covers(entries[at])) exit
		exit 1
	}' || fail "$1 would dial $host through its HTTPS_PROXY; add $host to its NO_PROXY"
}
