# shellcheck shell=sh source-path=SCRIPTDIR
# Waits for the edits that the caller makes itself.
. ./expectations.sh

# await_duty WHAT ACTION...: ends the run with status 3 if the action would change anything. The steps that the change
# makes due are marked first, so the next run does them.
# shellcheck disable=SC2030,SC2031 # the action must not see, or change, this run's own mode
await_duty() {
	what=$1
	shift
	set +e
	(
		set -e
		check=1
		"$@" >/dev/null
		exit "$result"
	)
	outcome=$?
	set -e
	[ "$outcome" != 0 ] || return 0
	[ "$outcome" = 100 ] || exit 2
	if change "wait for you: $what"; then result=102; fi
}

# expect_hosts_entry NAME [ADDRESS...]: any of the addresses will do. With none, the name must be gone.
expect_hosts_entry() {
	domain=$1
	shift
	is_one_of /etc/hosts "$*" map_name "$domain" || edit map_name "$domain" "${1-}"
}
