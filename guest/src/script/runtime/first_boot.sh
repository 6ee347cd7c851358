# shellcheck shell=sh source-path=SCRIPTDIR
# Takes a new machine through its phases with nobody at a shell.
#
# $state/first-boot exists while that is under way, and has a file for each phase that is done. Any other script of
# fairlead's removes it, and so ends this work for good.
. ./waits.sh

# first_boot JOINED_FILE ARGUMENT...: takes the place of `main` in the script of user data.
first_boot() {
	find_root
	progress=$state/first-boot unattended=''
	case ${2-} in
	--begin)
		# cloud-init starts anew on a machine that gets another instance id, and that machine may be in use.
		if exists "$1" && [ -e "$state" ]; then return; fi
		umask 077
		rm -rf "$progress" && make_parents "$state" && mkdir -p "$progress" && sync
		;;
	--unattended) see_through "$1" ;;
	*) main "$@" ;;
	esac
}

see_through() {
	unattended=1
	rm -f "$progress/waiting"
	for stage in prepare joined finish; do
		while have "phase_$stage" && [ -d "$progress" ] && [ ! -e "$progress/$stage" ]; do
			(main "$1" "$stage")
			case $? in 0) ;; 3) sleep 10 ;; *) back_off ;; esac
		done
	done
	rm -rf "$progress"
	say "the first boot is over"
	[ -n "$root" ] || systemctl disable fairlead-first-boot
}

# Leaves the unit failed, with a timer that starts it again. systemd's `Restart=` cannot back off before version 254, and
# `systemctl status` shows no log while it waits. So the unit uses that only for an exit status other than 2.
back_off() {
	file=$root/run/fairlead-delay
	delay=$(($(cat "$file" 2>/dev/null || echo 5) * 2))
	[ "$delay" -le 600 ] || delay=600
	make_parents "$file" && echo "$delay" >"$file"
	if [ -z "$root" ]; then
		systemctl stop fairlead-retry.timer 2>/dev/null
		systemd-run -q --unit=fairlead-retry --on-active="$delay" --timer-property=AccuracySec=1 \
			systemctl start fairlead-first-boot || exit 1
	fi
	fail "$stage failed; trying again in $delay s"
}

# not_yet WHAT: ends the run with status 3, which gives the lock up. The journal is told once.
not_yet() {
	if [ -z "$unattended" ] || ! grep -qsxF "$1" "$progress/waiting"; then say "waiting for $1"; fi
	[ -z "$unattended" ] || echo "$1" >"$progress/waiting"
	exit 102
}

# Under the lock, it is sure whether another script has been here. A runner's lease means that one may be about to.
await_turn() {
	[ -n "$unattended" ] || return 0
	[ -d "$progress" ] || exit 102
	end=$(cut -d ' ' -f 1 "$root/run/fairlead-lease" 2>/dev/null) || :
	[ "${end:-0}" -le "$(date +%s)" ] || not_yet 'apply to end'
}

note_done() {
	[ -n "$check" ] || [ ! -d "$progress" ] || [ -e "$progress/$1" ] || : >"$progress/$1"
}

# await_join JOINED_FILE SERVICE...: the file is there long before the installer has ended, and a restart would fail it.
# An installer may run kubeadm several times, so this looks twice.
await_join() {
	[ -n "$check" ] || { has_joined "$@" && sleep 10 && has_joined "$@"; } || not_yet 'this host to join the cluster'
}

has_joined() {
	exists "$1" && shift || return
	[ -n "$root" ] || { systemctl is-active --quiet "$@" && ! grep -qsx kubeadm /proc/[0-9]*/comm; }
}

# await_heir VIP KUBECONFIG SELECTOR: the holder may replace its pod only when another host can take over.
await_heir() {
	[ -n "$(ip -o address show to "$1")" ] || return 0
	use_kubeconfig "$2"
	nodes=$(kube get nodes -l "$3" -o name)
	[ -n "$nodes" ] || not_yet "another server that can hold $1"
}

# await_nodes SELECTOR, which picks those whose way to the API is not known to work.
await_nodes() {
	nodes=$(kube get nodes -l "$1" -o name)
	[ -z "$nodes" ] || not_yet "${nodes%%[!!-~]*} to get its balancer"
}

# label_node KUBECONFIG KEY VALUE: a kubelet may label its own Node, whose name kubeadm has noted unless it is the host's.
label_node() {
	name=$({ sed -n 's/.*--hostname-override=\([^" ]*\).*/\1/p' /var/lib/kubelet/kubeadm-flags.env || : && uname -n; } |
		sed 1q | tr '[:upper:]' '[:lower:]')
	patch="{\"metadata\":{\"labels\":{\"$2\":\"$3\"}}}"
	if use_curl "$1"; then
		wait_until "a label on $name" answers_200 -K "$secrets/options" -X PATCH -d "$patch" \
			-H content-type:application/merge-patch+json "$(kubeconfig_value server)/api/v1/nodes/$name"
	else
		kube patch node "$name" -p "$patch" >/dev/null
	fi
}
