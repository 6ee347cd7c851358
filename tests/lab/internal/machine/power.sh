#!/bin/sh
# Runs one machine until standard input closes, and then removes its processes and cgroups.
# It prints the number of the machine's first process, which starts after one line of input.
# Usage, in a mount namespace of its own: power.sh FOLDER ROOT ID
set -eu

cd "$1"
id=$3 cgroups=
power_off() {
	runc --root state delete --force "$id" || :
	for cgroup in $cgroups; do
		[ ! -d "$cgroup" ] || find "$cgroup" -depth -type d -delete
	done
}
trap power_off EXIT
trap 'exit 1' HUP INT PIPE TERM

mount -n --make-rprivate /
mount -n -t overlay -o "lowerdir=$2,upperdir=upper,workdir=work" overlay rootfs
runc --root state create --pid-file pid "$id" </dev/null >console 2>&1 || { cat console >&2 && exit 1; }
pid=$(cat pid)

# The machine's systemd and kubelet make cgroups of their own, under those that runc has made for it.
while IFS=: read -r _ controllers path; do
	case $path in */"$id") ;; *) continue ;; esac
	[ -n "$controllers" ] || [ ! -d /sys/fs/cgroup/unified ] || controllers=unified
	cgroups="$cgroups /sys/fs/cgroup/${controllers#name=}$path"
done <"/proc/$pid/cgroup"
# shellcheck disable=SC2086 # one word for each
chown -R --reference=upper $cgroups

echo "$pid"
read -r _
runc --root state start "$id"
cat >/dev/null
