# shellcheck shell=sh source-path=SCRIPTDIR
# Checks for and removes a virtual address, with iproute2 alone.
. ./steps.sh

check_interface() {
	have ip || fail "install iproute2"
	ip link show dev "$1" >/dev/null 2>&1 || fail "this host has no interface $1; correct \`interface\` in the document"
}

# check_address_free ADDRESS CLAIMED_FILE HOLDER...
check_address_free() {
	address=$1
	if [ -f "$2" ] && tr -c '0-9a-fA-F.:' '\n' <"$2" | grep -ixF "$1" >/dev/null; then return; fi
	shift 2
	have ip || fail "install iproute2"
	route=$(ip -o route get "$address" 2>/dev/null) || route=' via '
	case $route in
	local*) return ;;
	*' via '*)
		say "$id: $address is on no local network, so nobody can be asked for it"
		return
		;;
	esac
	device=${route#* dev } device=${device%% *}
	solicit "$address"
	# The kernel asks three times, a second apart.
	for _ in 1 2 3 4; do
		sleep 1
		answer=$(link_address "$address")
		[ -z "$answer" ] || break
	done
	[ -n "$answer" ] || return 0
	for holder; do solicit "$holder"; done
	for _ in 1 2 3 4; do
		sleep 1
		for holder; do
			[ "$(link_address "$holder")" != "$answer" ] || return 0
		done
	done
	fail "$address is in use by $answer on $device, which is none of its holders; free it or choose another"
}

# Forgets what was learnt earlier and asks again. An iproute2 too old for `use` leaves the asking to ping.
solicit() {
	ip neigh flush to "$1" dev "$device"
	[ -n "$(link_address "$1")" ] || ip neigh replace "$1" dev "$device" use nud none 2>/dev/null ||
		ping -c 1 -W 1 "$1" >/dev/null 2>&1 || have ping || fail "install ping, or a newer iproute2"
}

link_address() {
	ip neigh show to "$1" dev "$device" | sed -n 's/.*lladdr \([^ ]*\).*/\1/p'
}

remove_address() {
	held=$(ip -o address show to "$1")
	while read -r _ device _ prefix _; do
		if [ -n "$prefix" ] && change "remove $prefix from $device"; then ip address del "$prefix" dev "$device"; fi
	done <<-END
		$held
	END
}
