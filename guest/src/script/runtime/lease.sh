# shellcheck shell=sh source-path=SCRIPTDIR
# Lets one runner at a time work on a cluster. It is a lease, so that a runner which dies blocks nobody for long.
. ./steps.sh

# lease OWNER SECONDS [DEAD_OWNER]: takes or renews it, and with 0 seconds gives it up. If another has it, this names
# that one and exits with 1.
lease() {
	find_root
	make_parents "$root/run/"
	if have flock; then exec 9<"$root/run" && flock 9; fi
	record=$root/run/fairlead-lease now=$(date +%s) end=0 holder=''
	[ ! -e "$record" ] || read -r end holder <"$record"
	if [ "${end:-0}" -gt "$now" ] && [ "$holder" != "$1" ] && [ "$holder" != "${3-}" ]; then
		printf 'fairlead-lease %s\n' "$holder"
		exit 1
	fi
	if [ "$2" = 0 ]; then rm -f "$record"; else printf '%s %s\n' $((now + $2)) "$1" >"$record"; fi || exit 2
}
