# shellcheck shell=sh
# Divides the boot disk. Arguments: DEVICE ROOT_GIB TOTAL_GIB, then a `mkpart NAME ...` command of parted's for each
# partition. The DEVICE `root` is the disk that holds the root file system. User data holds this without its comments.
#
# It runs as a bootcmd, before growpart, so the new partitions fence the root in. That is at every boot: the partition
# table says whether the work is done, since cloud-init-per would record a failure as done too. Only a partition that
# this very run has made is ever formatted.
set -eu
export LC_ALL=C
device=$1 root=$2 total=$3
shift 3

fail() {
  echo "fairlead: $device: $*" >&2
  exit 1
}

# parted's lines are DISK:SIZE:...:TYPE:... and then NUMBER:START:END:SIZE:FILESYSTEM:NAME:FLAGS.
read_table() {
  table=$(parted --script --machine "$disk" unit B print) || fail "cannot read the partition table"
}

number_of() {
  echo "$table" | awk -F: -v name="$1" '$1 ~ /^[0-9]+$/ && $6 == name { print $1 }'
}

if [ "$device" = root ]; then
  source=$(findmnt --noheadings --nofsroot --output SOURCE /) || fail "cannot find the root file system"
  [ "$(lsblk --noheadings --nodeps --output TYPE "$source")" = part ] || fail "$source is not a partition; state disk.device"
  device=$(lsblk --noheadings --nodeps --paths --output PKNAME "$source")
fi
disk=$(readlink -e "$device") || fail "no such disk"
read_table
made=0
for command; do
  name=${command#mkpart }
  [ -z "$(number_of "${name%% *}")" ] || made=$((made + 1))
done
[ $made != $# ] || exit 0

size=$(echo "$table" | sed -n 's/^.*:\([0-9]*\)B:[^:]*:[0-9]*:[0-9]*:gpt:.*$/\1/p')
[ -n "$size" ] || fail "the partition table is not a GPT"
[ $((size >> 30)) -ge "$total" ] || fail "the disk is smaller than $total GiB"
[ -z "$(number_of node-local)$(number_of ceph)" ] || fail "the disk has another layout already"
echo "$table" | awk -F: -v root="$root" '$1 ~ /^[0-9]+$/ && $3 + 0 >= root * 2 ^ 30 { exit 1 }' ||
  fail "a partition reaches past $root GiB already"

sgdisk --move-second-header "$disk" || fail "cannot move the GPT's second header"
parted --script "$disk" "$@" || fail "cannot make the partitions"
case $1 in "mkpart node-local "*) ;; *) exit 0 ;; esac

# The number is looked up, since the image may have a second partition of its own.
read_table
number=$(number_of node-local)
[ -n "$number" ] || fail "the node-local partition was not made"
case $disk in
*[0-9]) partition=${disk}p$number ;;
*) partition=$disk$number ;;
esac
# settle also fails for the slowness of some other device.
udevadm settle --timeout=60 || :
[ -e "$partition" ] || fail "$partition did not appear"
[ -z "$(blkid -p -s TYPE -o value "$partition")" ] || fail "$partition holds data, so it is not formatted"
mkfs.ext4 -q -L node-local "$partition" </dev/null
udevadm settle --timeout=60 || :
