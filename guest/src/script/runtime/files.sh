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
		make_parents "$file"
		mkdir -m "$2" "$file"
	fi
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
	mode=$2 owner=''
	shift 2
	put "$@"
}

# edit FILTER...: passes the file through a filter, and keeps its mode and owner.
edit() {
	input=/dev/null mode=644 owner=''
	[ ! -e "$file" ] || input=$file mode=$(stat -c %a "$file") owner=$(stat -c %u:%g "$file")
	edited=$(filtered "$@")
	[ "$edited" = "$(cat "$input")" ] || put filtered "$@"
}

filtered() {
	"$@" <"$input"
}

# put COMMAND...: makes the file hold what the command prints, with $mode and $owner.
put() {
	digest "$@"
	wanted=$sum
	digest_file
	if [ "$sum" = "$wanted" ]; then
		set_mode "$mode"
	elif change "write ${file#"$root"}"; then
		back_up "$file"
		replace "$@"
	fi
}

# A link is removed itself, not what it points to.
remove_file() {
	locate "${1%/*}"
	link=$file/${1##*/} wanted=none
	[ -e "$link" ] || [ -L "$link" ] || return 0
	locate "$1"
	digest_file
	change "remove $1" || return 0
	back_up "$link"
	rm "$link"
}

# back_up NAME: keeps the file, whose digest is $sum, before NAME becomes $wanted.
back_up() {
	name=$1
	key=$(printf %s "${name#"$root"/}" | tr / %)
	copy=$key.$(printf %.12s "$sum")
	if [ "$sum" != none ]; then
		cat "$file" >"$state/new"
		settle_as "$state/backup/$copy"
	fi
	[ -z "$undoable" ] || record_undo
}

settle_as() {
	flush "$state/new"
	mv -f "$state/new" "$1"
}

# replace COMMAND...: kubelet, k3s and RKE2 all pass over a name that starts with a dot.
replace() {
	new=${file%/*}/.fairlead-new
	if grep -qsF " $file " /proc/self/mountinfo; then new=$state/new; fi
	make_parents "$file"
	rm -f "$new"
	"$@" >"$new"
	digest cat "$new"
	[ "$sum" = "$wanted" ] || fail "could not write all of ${file#"$root"}"
	if [ "$new" = "$state/new" ]; then
		overwrite
		return
	fi
	[ -z "$owner" ] || chown "$owner" "$new"
	chmod "$mode" "$new"
	flush "$new"
	mv -f "$new" "$file"
	flush "${file%/*}/"
	if [ -z "$root" ] && have restorecon; then restorecon "$file" || :; fi
}

# A mount point cannot be renamed over. One write, padded with newlines to the old length, leaves it valid throughout.
overwrite() {
	size=$(wc -c <"$new")
	tail -c "+$((size + 1))" "$file" | tr -c '\n' '\n' >>"$new"
	chmod "$mode" "$file"
	dd if="$new" of="$file" bs=4M conv=notrunc,fsync 2>/dev/null
	truncate -s "$size" "$file"
	rm "$new"
}

# An undo record names the last verified version of a file. It counts only while the file is still what the step wrote.
record_undo() {
	record=$state/undo/$id/$key before="- - -"
	[ "$sum" = none ] || before="$(stat -c '%a %u:%g' "$file") $sum"
	if [ -e "$record" ] && read -r written earlier <"$record" && [ "$written" = "$sum" ]; then before=$earlier; fi
	mkdir -p "${record%/*}"
	printf '%s\n' "$wanted $before" "${name#"$root"}" >"$state/new"
	settle_as "$record"
}

# Undoes what the step $id has changed since it was last verified.
put_back() {
	for record in "$state/undo/$id"/*; do
		[ -e "$record" ] || continue
		{ read -r written mode owner wanted && read -r name; } <"$record"
		locate "$name"
		digest_file
		if [ "$sum" != "$written" ]; then
			:
		elif [ "$wanted" = - ]; then
			change "take $name away again"
			rm "$file"
		else
			change "put back $name"
			replace cat "$state/backup/${record##*/}.$(printf %.12s "$wanted")"
		fi
		rm "$record"
	done
}

# verified STEP...: what these steps changed now stays.
verified() {
	[ -z "$check" ] || return 0
	for id; do
		rm -rf "$state/undo/$id" || exit 2
	done
}
