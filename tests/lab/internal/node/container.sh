#!/bin/sh
# The first process of a container, in process and mount namespaces of its own inside a lab host.
# Usage: container.sh PID_FILE ro|rw [HOST_PATH MOUNT_PATH]... -- COMMAND...   An empty HOST_PATH is an emptyDir.
set -eu

# /proc is still the host's, so this is the number by which the host can signal the container.
read -r pid _ </proc/self/stat
echo "$pid" >"$1"
access=$2
shift 2
while [ "$1" != -- ]; do
	mkdir -p "$2"
	if [ -n "$1" ]; then mount -n -o bind,ro "$1" "$2"; else mount -n -t tmpfs -o mode=0777 empty "$2"; fi
	shift 2
done
shift
for folder in /etc /run /usr/local /var; do mount -n -o "remount,bind,$access" "$folder"; done
mount -n -t proc proc /proc
exec "$@"
