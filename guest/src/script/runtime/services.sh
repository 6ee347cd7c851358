# shellcheck shell=sh source-path=SCRIPTDIR
# Installs packages and drives systemd.
. ./steps.sh

install_packages() {
	# A killed install may have unpacked a program and not configured it.
	for package; do
		shift
		if [ -n "$pending" ] || ! have "$package"; then set -- "$@" "$package"; fi
	done
	[ $# -gt 0 ] || return 0
	change "install $*" || return 0
	for package; do remember_service "$package"; done
	umask 022
	if have apt-get; then
		export DEBIAN_FRONTEND=noninteractive
		quietly dpkg --force-confold --configure -a || :
		quietly apt-get update -qq || :
		quietly apt-get install -qqy -o Dpkg::Use-Pty=0 -o DPkg::Lock::Timeout=120 -o Dpkg::Options::=--force-confold "$@"
		return
	fi
	for manager in dnf yum tdnf zypper; do
		have "$manager" || continue
		quietly "$manager" install -y "$@"
		return
	done
	fail "found no package manager; install $* and run this again"
}

# Shows a program's output only if it fails. A package manager that prints to a dropped connection dies half-way.
quietly() {
	if ! bounded "$@" >"$state/output" 2>&1; then
		tail -n 20 "$state/output" >&2
		return 1
	fi
	rm "$state/output"
}

service_is() {
	have systemctl || fail "systemctl is missing"
	bounded systemctl "is-$1" --quiet "$2" 2>/dev/null
}

service_exists() {
	have systemctl || fail "systemctl is missing"
	bounded systemctl cat "$1" >/dev/null 2>&1
}

# Notes, once, how a service was before fairlead first touched it.
remember_service() {
	[ -z "$check$restoring" ] && [ ! -e "$state/services/$1" ] || return 0
	mkdir -p "$state/services"
	for condition in enabled active; do
		if have systemctl && service_is "$condition" "$1"; then echo "$condition"; fi
	done >"$state/new"
	mv -f "$state/new" "$state/services/$1"
}

resume_services() {
	for record in "$state/services"/*; do
		[ -e "$record" ] || continue
		service=${record##*/}
		# One whose config did not come back has nothing to run with.
		if [ -e "/etc/$service/$service.conf" ] || [ -e "/etc/$service/$service.cfg" ]; then
			if grep -qx enabled "$record" && change "enable $service again"; then bounded systemctl enable "$service"; fi
			if grep -qx active "$record" && change "start $service again"; then bounded systemctl start "$service"; fi
		fi
		[ -n "$check" ] || rm "$record"
	done
}

start_service() {
	remember_service "$1"
	if ! service_is enabled "$1" && change "enable $1"; then bounded systemctl enable "$1"; fi
	if ! service_is active "$1" && change "start $1"; then bounded systemctl start "$1"; fi
}

# restart_service restart|reload SERVICE [ALTERNATIVE...]
restart_service() {
	verb=$1
	shift
	while [ $# -gt 1 ] && ! service_exists "$1"; do shift; done
	[ "$verb" = restart ] || remember_service "$1"
	[ "$verb" = restart ] || service_is active "$1" || verb=restart
	change "$verb $1" || return 0
	bounded systemctl daemon-reload
	# A unit that crashed on a bad file may have used up its starts, and would refuse the good one.
	bounded systemctl reset-failed "$1" >/dev/null 2>&1 || :
	bounded systemctl "$verb" "$1"
}

stop_service() {
	service_exists "$1" || return 0
	[ -n "$pending" ] || service_is enabled "$1" || service_is active "$1" || return 0
	change "stop and disable $1" || return 0
	remember_service "$1"
	bounded systemctl disable "$1"
	bounded systemctl stop "$1"
}
