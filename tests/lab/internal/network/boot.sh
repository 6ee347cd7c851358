#!/bin/sh
# The first process of a lab host, in namespaces of its own. It gives the host private files in memory, makes the
# machine's files read-only to it, and lives until its standard input closes.
# Arguments: the host's name, then the programs to offer in /usr/local/bin.
set -eu

[ $$ = 1 ] || {
	echo "boot.sh must be the first process of new namespaces" >&2
	exit 1
}
mount -n --make-rprivate /
mount -n -t proc proc /proc
mount -n -t sysfs sysfs /sys
mount -n -t tmpfs shm /dev/shm
echo "$1" >/proc/sys/kernel/hostname
ip link set lo up

mount -n -t tmpfs -o mode=0755 host /mnt
cd /mnt
mkdir -p etc run/lock tmp usr/libexec usr/local/bin var/lib/nginx var/log/nginx var/tmp
chmod 1777 tmp var/tmp
ln -s ../run var/run
for file in alternatives group ld.so.cache os-release passwd protocols services; do
	if [ -e "/etc/$file" ]; then cp -a "/etc/$file" etc/; fi
done
printf '127.0.0.1 localhost\n::1 localhost ip6-localhost\n127.0.1.1 %s\n' "$1" >etc/hosts
echo 'hosts: files' >etc/nsswitch.conf
shift
for program; do
	: >"usr/local/bin/${program##*/}"
	mount -n -o bind,ro "$program" "usr/local/bin/${program##*/}"
done

for folder in etc run tmp usr/libexec usr/local var; do mount -n --rbind "$folder" "/$folder"; done
mount -n -o remount,bind,ro /
cd /

echo ready
exec >/dev/null 2>&1
# While it waits for cat, the shell also reaps the host's orphans.
cat
exit 0
