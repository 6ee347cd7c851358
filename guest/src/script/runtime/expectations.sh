# shellcheck shell=sh source-path=SCRIPTDIR
# Stops a script whose host is not in the state for which its plan was proved.
. ./hosts.sh
. ./kubeconfig.sh
. ./ownership.sh

# check_state KUBECONFIG SERVERS NAME ADDRESSES [PATH DIGESTS]...: the digest `none` lets a file be missing, and alone
# it says that the file must be.
check_state() {
	[ -z "$1" ] || is_one_of "$1" "$2" swap_current_server || unexpected "$1 does not name ${2%% *}"
	[ -z "$3" ] || is_one_of /etc/hosts "$4" map_name "$3" || unexpected "/etc/hosts does not map $3 to ${4%% *}"
	shift 4
	while [ $# -gt 0 ]; do
		locate "$1"
		digest_file
		[ "$2" != none ] || [ "$sum" = none ] || unexpected "$1 is still there"
		# `claim` has dealt with a file of somebody else's that is in the way.
		if is_among none "$2" && ! is_own; then sum=none; fi
		[ "$sum" != none ] || is_among none "$2" || unexpected "$1 is missing"
		is_among "$sum" "$2" || unexpected "$1 has other content"
		shift 2
	done
}

# is_one_of PATH VALUES FILTER...: whether the file has one of the values already, so that setting it changes nothing.
is_one_of() {
	exists "$1" || return
	values=$2
	shift 2
	# A URL may have brackets.
	set -f
	for value in $values; do
		[ "$("$@" "$value" <"$file")" != "$(cat "$file")" ] || return 0
	done
	return 1
}

unexpected() {
	fail "this host is not as the plan assumes: $1. Follow RUN.md in its order, or plan again with --observed"
}

check_no_rival() {
	for path; do
		! exists "$path" || fail "$path runs another balancer. To take its place, show this host's files with --observed"
	done
}
