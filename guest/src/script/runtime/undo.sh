# shellcheck shell=sh source-path=SCRIPTDIR
# Undoes changes that fail their verification. Undoing needs no free space, since a full disk may be the very cause.
. ./files.sh

# Keeps the file, whose digest is $sum, before $name becomes $wanted.
back_up() {
	key=$(key_of "$name")
	if [ "$sum" != none ]; then
		cat "$file" >"$state/new"
		settle_as "$state/backup/$key.$(printf %.12s "$sum")"
	fi
	[ -z "$undoable" ] || record_undo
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

# old_version NAME: where a second link keeps the file's last verified version, beside it.
old_version() {
	printf %s "${1%/*}/.${1##*/}.fairlead-$id"
}

link_old_version() {
	[ "$sum" != none ] && [ "${before##* }" = "$sum" ] || return 0
	rm -f "$(old_version "$name")"
	# Without links, as on FAT, the backup serves.
	ln "$name" "$(old_version "$name")" 2>/dev/null || :
}

# Undoes what the step $id has changed since it was last verified.
put_back() {
	for record in "$state/undo/$id"/*; do
		[ -e "$record" ] || continue
		{ read -r written mode owner wanted && read -r name; } <"$record"
		locate "$name"
		digest_file
		old=$(old_version "$root$name")
		if [ "$sum" != "$written" ]; then
			:
		elif [ "$wanted" = - ]; then
			change "take $name away again"
			rm "$file"
		elif [ -e "$old" ] || [ -L "$old" ]; then
			change "put back $name"
			mv -f "$old" "$root$name"
		else
			change "put back $name"
			[ -e "$file" ] || { : >"$file" && chown "$owner" "$file"; }
			chmod "$mode" "$file"
			overwrite "$state/backup/${record##*/}.$(printf %.12s "$wanted")"
		fi
		rm -f "$old" "$record"
	done
}

# verified STEP...: what these steps changed now stays.
verified() {
	[ -z "$check" ] || return 0
	for id; do
		for record in "$state/undo/$id"/*; do
			[ ! -e "$record" ] || rm -f "$(old_version "$root$(sed 1d "$record")")"
		done
		rm -rf "$state/undo/$id" || exit 2
	done
}
