# shellcheck shell=sh source-path=SCRIPTDIR
# Edits /etc/hosts by whole names.
. ./files.sh

# set_hosts_entry NAME [ADDRESS]: without an address, takes the name out.
set_hosts_entry() {
	# Once nobody dials a name, only this tells that it is not the host's own.
	if [ -n "${2-}" ] && [ -z "$check" ] && ! grep -qsxF "$1" "$state/names"; then echo "$1" >>"$state/names"; fi
	locate /etc/hosts
	# With manage_etc_hosts, cloud-init rebuilds the file at each boot, from the template that its header names.
	for template in $(grep -os '/etc/cloud/templates/hosts\.[a-z]*\.tmpl' "$file" | sort -u) /etc/hosts; do
		if exists "$template" || [ "$template" = /etc/hosts ]; then edit map_name "$1" "${2-}"; fi
	done
}

map_name() {
	NAME=$1 ADDRESS=$2 awk '
	BEGIN { name = tolower(ENVIRON["NAME"]); address = ENVIRON["ADDRESS"] }
	{
		rest = $0; line = ""; fields = names = dropped = 0
		while (match(rest, /^[ \t]*[^ \t\r#]+/)) {
			field = word = substr(rest, 1, RLENGTH); rest = substr(rest, RLENGTH + 1)
			sub(/^[ \t]+/, "", word); word = tolower(word)
			if (!fields++) mapped = word ""
			else if (word != name) names++
			else if (mapped == address && !found++) names++
			else { dropped = 1; continue }
			line = line field
		}
		if (names || !dropped) print line rest
		else if (sub(/^[ \t]*#/, "#", rest)) print rest
	}
	END { if (address != "" && !found) print address " " ENVIRON["NAME"] }'
}
