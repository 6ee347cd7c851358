# shellcheck shell=sh source-path=SCRIPTDIR
# Checks that a host can run a proxy, before anything is changed.
. ./steps.sh

# check_ports_free SERVICE ADDRESS:PORT...: the proxy that is being changed or replaced may have them.
check_ports_free() {
	service=$1
	shift
	have ss || fail "install iproute2"
	for socket; do
		listeners=$(ss -Htlnp "sport = :${socket##*:}")
		while read -r _ _ _ bound _ users; do
			overlap "${socket%:*}" "${bound%:*}" || continue
			program=${users#*\"} program=${program%%\"*} process=${users#*pid=} process=${process%%,*}
			if is_among "$program" 'haproxy nginx' && grep -qsE "kubepods|/$service\.service" "/proc/$process/cgroup"; then
				continue
			fi
			fail "$bound is in use${program:+ by $program}; stop that, or choose another port"
		done <<-END
			$listeners
		END
	done
}

# overlap ADDRESS ADDRESS: `ss` writes * for every address of both families.
overlap() {
	case $1/$2 in "$2/$1" | */'*' | 0.0.0.0/[0-9]* | [0-9]*/0.0.0.0 | '[::]/['* | '['*'/[::]') ;; *) return 1 ;; esac
}

# check_package NAME MAJOR.MINOR: where the package lists are yet to be fetched, only the installed program can tell.
check_package() {
	version=$(describe_package "$1" 2>/dev/null | grep -oE '[0-9]+\.[0-9]+' | sed 1q)
	[ -z "$version" ] || [ $((${version%.*} * 1000 + ${version#*.})) -ge $((${2%.*} * 1000 + ${2#*.})) ] ||
		fail "this host has $1 $version, and the config needs $2 or later; install a newer one"
}

describe_package() {
	if have "$1"; then
		"$1" -v
	elif have apt-cache; then
		apt-cache policy "$1" | grep Candidate:
	else
		for manager in dnf yum tdnf zypper; do
			if have "$manager"; then bounded "$manager" info "$1" | grep '^Version' | tail -n 1 && break; fi
		done
	fi
}

# fairlead does not loosen a host's policy by itself.
check_selinux() {
	have getenforce && [ "$(getenforce)" = Enforcing ] || return 0
	case $(getsebool "$1" 2>/dev/null) in
	*' off') fail "SELinux would keep the proxy from its ports; run: setsebool -P $1 1" ;;
	esac
}
