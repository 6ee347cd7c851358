# shellcheck shell=sh
# Reads the command line and runs steps. Every other file builds on this one.
#
# A script holds only the functions that it reaches, without their comments. POSIX has no local variables, so each
# step runs in a subshell, under `set -e`. A function that is called as a condition loses `set -e` and checks by hand.

say() {
	printf 'fairlead: %s\n' "$*" || :
}

fail() {
	say "${id:+$id: }$*" >&2
	exit 2
}

# fail_with_complaint WHAT MODE: a program's $complaint may quote its config, and one for root alone holds a password.
# shellcheck disable=SC2154 # the caller sets it
fail_with_complaint() {
	[ "$2" = 600 ] || fail "$1: $complaint"
	line=$(printf '%s\n' "$complaint" | grep -oE '(candidate:|Line )[0-9]+' | sed 's/.*[: ]//; q')
	fail "$1${line:+, at line $line}. It holds a password, so the program's own words are left out"
}

have() {
	command -v "$1" >/dev/null 2>&1
}

# main JOINED_FILE ARGUMENT...: with no phase among the arguments, the file chooses one. `both` runs prepare and joined.
# shellcheck disable=SC2034 # the actions read what it sets up
main() {
	set -u
	umask 077
	# A dropped SSH connection must not part a change from its verification.
	trap '' HUP PIPE
	joined_file=$1 id='' phase='' check='' skip='' due='' status=0 recover=: restoring=''
	vip='' guards_only='' taken='' own='' claimed='' refused='' gate=''
	shift
	for word; do
		case $word:$phase in
		--check:*) check=1 ;;
		--preflight:*) check=1 guards_only=1 ;;
		--skip=*) skip="$skip ${word#*=}" ;;
		--take-over=*) taken="$taken ${word#*=}" ;;
		--unless-holding=?*) vip=${word#*=} ;;
		detour: | prepare: | handover: | joined: | finish:) phase=$word ;;
		*) fail "usage: sh SCRIPT [--check] [--skip=STEP] [--take-over=PATH] [--unless-holding=VIP] [PHASE]" ;;
		esac
	done
	find_root
	pass_if_holding
	[ -n "$check" ] || lock
	# Whoever runs a script now knows better than the user data did, and that must not go on later.
	[ -n "$check${progress-}" ] || rm -rf "$state/first-boot"
	if [ -z "$phase" ]; then
		phase=prepare
		if [ "$joined_file" = both ] && have phase_prepare; then phase_prepare; fi
		if [ "$joined_file" = both ] || [ -z "$joined_file" ] || exists "$joined_file"; then phase=joined; fi
		if [ "$phase" = joined ] && have is_prepared && ! (is_prepared) >/dev/null 2>&1; then
			phase_prepare
			[ "$status" = 0 ] || exit "$status"
		fi
	fi
	if have "phase_$phase"; then "phase_$phase"; fi
	[ "$status" = 1 ] || say "$phase is complete"
	exit "$status"
}

pass_if_holding() {
	[ -n "$vip" ] && [ -z "$root" ] || return 0
	held=$(ip -o address show to "$vip") || fail "cannot tell whether this host holds $vip"
	[ -z "$held" ] || { say "this host holds $vip, so it goes last" && exit 0; }
}

# Sets $root, which is empty on the real machine, and $state.
find_root() {
	export LC_ALL=C PATH="$PATH:/usr/local/bin:/opt/bin:/usr/sbin:/sbin"
	root=''
	if [ -n "${FAIRLEAD_ROOT+set}" ]; then
		[ -d "$FAIRLEAD_ROOT" ] || fail "FAIRLEAD_ROOT is not a folder: '$FAIRLEAD_ROOT'"
		root=$(CDPATH='' cd -- "$FAIRLEAD_ROOT" && pwd -P) || exit 2
	elif [ "$(id -u)" != 0 ]; then
		fail "run this as root"
	fi
	locate /var/lib/fairlead
	state=$file
}

# The kernel drops this lock when its holder dies, so a killed run blocks nobody.
lock() {
	{ make_parents "$state" && mkdir -p "$state/pending" "$state/backup"; } || exit 2
	exec 9<"$state"
	if have flock && ! flock -n 9; then
		say "waiting for another run"
		flock 9 || exit 2
	fi
}

# is_among WORD LIST
is_among() {
	case " $2 " in *" $1 "*) ;; *) return 1 ;; esac
}

make_parents() {
	(umask 022 && mkdir -p "${1%/*}/")
}

# Sets $file to where PATH really is. Symbolic links are followed, but never out of FAIRLEAD_ROOT.
locate() {
	file='' rest=$1/ hops=0
	while [ -n "$rest" ]; do
		part=${rest%%/*} rest=${rest#*/}
		if [ "$part" = .. ]; then
			file=${file%/*}
		elif [ -L "$root$file/$part" ]; then
			hops=$((hops + 1))
			{ [ "$hops" -lt 40 ] && part=$(readlink "$root$file/$part"); } || fail "cannot follow the link $1"
			case $part in /*) file='' part=${part#"$root"/} ;; esac
			rest=$part/$rest
		elif [ "${part:-.}" != . ]; then
			file=$file/$part
		fi
	done
	file=$root$file
}

exists() {
	locate "$1"
	[ -e "$file" ]
}

# step ID [OPTION...] ACTION ARGUMENT...
#   if-due       run only if an earlier change, of this run or of a killed one, left a mark for it
#   if-claimed   run only on a host that has a file of fairlead's
#   live         it needs the running machine, so FAIRLEAD_ROOT leaves it out
#   probe        it is live and changes nothing, so --check leaves it out too
#   guard        it tests this host alone, so --preflight runs it, and no other step
#   undoable     a failure puts back the files that it changes, until they are `verified`
#   marks=IDS    the steps that a change makes due
#   tries=N, limit=SECONDS
# After the last failed try, it calls the function that the phase has named in $recover, and ends the run.
# shellcheck disable=SC2034 # the actions read the options
step() {
	id=$1 marks='' undoable='' tries=1 limit=300 omit='' pending='' guard=''
	shift
	if is_among "$id" "$due"; then pending=1; fi
	[ ! -e "$state/pending/$id" ] || pending=1
	if is_among "$id" "$skip"; then omit=1 pending=''; fi
	for word; do
		case $word in
		if-due) [ -n "$pending" ] || omit=1 ;;
		if-claimed) [ -n "$claimed" ] || omit=1 ;;
		live) omit=$omit$root ;;
		probe) if [ -n "$guards_only" ]; then omit=$omit$root; else omit=$omit$root$check; fi ;;
		guard) guard=1 ;;
		undoable) undoable=1 ;;
		marks=*) marks=${word#*=} ;;
		tries=*) tries=${word#*=} ;;
		limit=*) limit=${word#*=} ;;
		*) break ;;
		esac
		shift
	done
	[ -z "$guards_only" ] || [ -n "$guard" ] || return 0
	if [ -n "$check" ] && [ -n "$pending" ]; then
		say "$id: would run"
		status=1
	fi
	while [ -z "$omit" ]; do
		(
			set -e
			result=0
			"$@"
			exit "$result"
		)
		case $?:$check:$restoring in
		0:*) break ;;
		102::) exit 3 ;;
		101::1)
			due="$due $marks"
			break
			;;
		100:1:*)
			status=1 due="$due $marks"
			break
			;;
		esac
		tries=$((tries - 1))
		if [ "$tries" -gt 0 ] && [ -z "$check" ]; then
			sleep 2
			continue
		fi
		say "$id: failed" >&2
		[ -z "$restoring" ] || return 0
		restoring=1
		[ -z "$check" ] || exit 2
		[ "$recover" = : ] || [ -z "$(find "$state/undo" -type f 2>/dev/null)" ] || say "rolling back"
		"$recover"
		exit 2
	done
	[ -n "$check" ] || [ ! -e "$state/pending/$id" ] || rm "$state/pending/$id" || exit 2
}

# Announces a change, and fails under --check. The marks reach the disk before the change does.
change() {
	if [ -n "$check" ]; then
		say "$id: would $*"
		result=100
		return 1
	fi
	say "$id: $*"
	for mark in $id $marks; do
		# On a full disk, a rollback goes on, and this run alone remembers what is due.
		true >"$state/pending/$mark" || { [ -n "$restoring" ] && result=101; } || exit 2
	done
	flush "$state/pending"
}

flush() {
	sync "$1" 2>/dev/null || sync
}

# Runs a program within the step's time. What it starts must not inherit the lock.
bounded() {
	timeout "$limit" "$@" 9<&-
}
