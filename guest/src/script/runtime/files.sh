# shellcheck shell=sh source-path=SCRIPTDIR
# Writes, edits and removes files. Each function here acts on $file, as `locate` left it.
. ./steps.sh

# Sets $sum to the SHA-256 of what a command prints.
digest() {
	sum=$("$@" | sha256sum)
	sum=${sum%% *}
}

digest_file() {
	[ ! -d "$file" ] || fail "${file#"$root"} is a folder; move it away"
	sum=none
	[ ! -e "$file" ] || digest cat "$file"
}

make_dir() {
	if exists "$1"; then
		[ -d "$file" ] || fail "$1 is not a folder; move it away"
		set_mode "$2"
	elif change "make $1"; then
		note_missing "$file"
		make_parents "$file"
		mkdir -m "$2" "$file"
	fi
}

# note_missing FOLDER: a folder that fairlead made goes with its last file.
note_missing() {
	if [ -z "$1" ] || [ -e "$1" ]; then return; fi
	printf '%s\n' "${1#"$root"}" >>"$state/folders"
	note_missing "${1%/*}"
}

remove_empty_folders() {
	[ -z "$check" ] && [ -e "$state/folders" ] || return 0
	# kubelet would not notice a new folder in place of the one that it watches.
	sort -ru "$state/folders" | grep -v 'manifests$' | while read -r folder; do
		rmdir "$root$folder" 2>/dev/null || :
	done
}

# A mode alone restarts nothing.
set_mode() {
	[ "$(stat -c %a "$file")" != "$1" ] || return 0
	marks=''
	change "set the mode of ${file#"$root"} to $1" || return 0
	# The extra zeros clear a folder's set-group-ID bit too.
	chmod "00$1" "$file"
}

# write_file PATH MODE COMMAND...
write_file() {
	locate "$1"
	mode=$2 editing=''
	shift 2
	put "$@"
}

# edit FILTER...: passes the file through a filter. It stays its owner's, with its mode, ACL and label.
edit() {
	input=/dev/null mode=644 editing=1
	[ ! -e "$file" ] || input=$file mode=$(stat -c %a "$file")
	edited=$(filtered "$@")
	[ "$edited" = "$(cat "$input")" ] || put filtered "$@"
}

filtered() {
	"$@" <"$input"
}

# put COMMAND...: makes the file hold what the command prints, with $mode.
put() {
	digest "$@"
	wanted=$sum name=$file
	digest_file
	if [ "$sum" = "$wanted" ]; then
		[ -n "$editing$check" ] || record_own "$wanted"
		set_mode "$mode"
	elif change "write ${file#"$root"}"; then
		if [ -z "$editing" ]; then
			take_over
			record_own "$wanted"
		fi
		let_kubelet_settle
		replace "$@"
	fi
}

remove_file() {
	locate "${1%/*}"
	name=$file/${1##*/} wanted=none
	[ -e "$name" ] || [ -L "$name" ] || return 0
	locate "$1"
	digest_file
	# fairlead makes no links, so a link to a file of its own is the host's, and stays.
	if is_own || { [ "$sum" = none ] && is_recorded; }; then name=$file; fi
	[ -e "$name" ] || [ -L "$name" ] || return 0
	change "remove $1" || return 0
	let_kubelet_settle
	take_over
	back_up
	[ -z "$undoable" ] || link_old_version
	rm "$name"
	remove_empty_folders
}

# is_pod PATH FILE: whether the file is a static pod when it is at that path. kubelet's folder may have any name.
is_pod() {
	case $1 in *manifests/*) ;; *) grep -qs '^kind: Pod' "$2" ;; esac
}

# Until a kubelet that has just started has heard from the API, it drops the order to end a static pod, and then never
# ends it. It asks a second after its start at the earliest.
let_kubelet_settle() {
	[ -z "$root" ] && [ -e "$name" ] && is_pod "$name" "$name" || return 0
	started=$(systemctl show -p ActiveEnterTimestampMonotonic kubelet k3s k3s-agent rke2-server rke2-agent 2>/dev/null |
		sed -n 's/.*=//p' | sort -n | tail -n 1)
	age=$(($(cut -d . -f 1 /proc/uptime) - ${started:-0} / 1000000))
	[ "$age" -ge 10 ] || [ "$age" -lt 0 ] || sleep $((10 - age))
}

# The name under which the state's folders know a path.
key_of() {
	printf %s "${1#"$root"/}" | tr / %
}

settle_as() {
	flush "$state/new"
	mv -f "$state/new" "$1"
}

# replace COMMAND...: kubelet, k3s and RKE2 all pass over a name that starts with a dot.
replace() {
	new=${file%/*}/.fairlead-new in_place=''
	# kubelet would not notice a new folder in place of the one that it watches, so that one stays.
	"$@" | grep '^kind: Pod' >/dev/null || note_missing "${file%/*}"
	make_parents "$file"
	rm -f "$new"
	back_up
	if grep -qsF " $file " /proc/self/mountinfo; then
		in_place=1
	elif [ -n "$editing" ] && [ -e "$file" ]; then
		# busybox cannot copy an ACL, so there the file itself is written to.
		cp --attributes-only --preserve=all "$file" "$new" 2>/dev/null || in_place=1
	fi
	[ -z "$in_place" ] || { rm -f "$new" && new=$state/new; }
	"$@" >"$new" || :
	old=$sum
	digest cat "$new"
	[ "$sum" = "$wanted" ] || { rm -f "$new" && fail "could not write all of ${file#"$root"}"; }
	sum=$old
	if [ -n "$in_place" ]; then
		[ -n "$editing" ] || chmod "$mode" "$file"
		overwrite "$new"
		rm "$new"
		return
	fi
	chmod "$mode" "$new"
	[ -z "$undoable" ] || link_old_version
	flush "$new"
	mv -f "$new" "$file"
	flush "${file%/*}/"
	if [ -z "$root" ] && { [ -z "$editing" ] || [ "$old" = none ]; } && have restorecon; then restorecon "$file" || :; fi
}

# overwrite SOURCE, for a file that cannot be renamed over. One write, padded with newlines to the old length, leaves
# it valid throughout.
overwrite() {
	size=$(wc -c <"$1")
	{ cat "$1" && tail -c "+$((size + 1))" "$file" | tr -c '\n' '\n'; } |
		dd of="$file" ibs=4096 obs=4M conv=notrunc,fsync 2>/dev/null
	truncate -s "$size" "$file"
}
