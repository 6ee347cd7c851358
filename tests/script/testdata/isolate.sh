#!/bin/sh
# Runs a command with its own /etc, /var/lib, /run and temporary folder. `unshare` has made the namespaces.
set -eu
[ $$ = 1 ] || { echo 'isolate.sh must be the first process of new namespaces' >&2 && exit 1; }

mount -t tmpfs -o mode=755 scratch /run
mkdir /run/etc /run/tmp
for name in alternatives group iproute2 ld.so.cache passwd; do
	[ ! -e "/etc/$name" ] || cp -a "/etc/$name" /run/etc/
done
mount --bind /run/etc /etc
for folder in /var/lib /usr/local/bin /opt/bin /dev/shm; do
	[ ! -d $folder ] || mount -t tmpfs -o mode=755 scratch $folder
done
ip link set lo up
TMPDIR=/run/tmp exec "$@"
