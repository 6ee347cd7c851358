# shellcheck shell=sh source-path=SCRIPTDIR
# Tells fairlead's files from the host's own, and keeps those that it takes over.
#
# $state/owned has a line, as sha256sum prints it, for each version of each file that fairlead wrote. Lines are only
# added, so a rollback has nothing to write.
. ./files.sh
. ./services.sh

# claim STEP PATH OWN_DIGESTS SHOWN_DIGESTS: notes a file that the step may neither replace nor delete.
claim() {
	if is_among "$1" "$skip"; then return; fi
	own="$own $3"
	locate "$2"
	digest_file
	if [ "$sum" = none ]; then
		:
	elif is_own || is_among "$sum" "$4" || is_among "$2" "$taken"; then
		claimed=1
	elif ! is_as_packaged "$2"; then
		is_among "$2" "$refused" || refused="$refused $2"
	fi
}

stop_if_refused() {
	[ -n "$refused" ] || return 0
	for path in $refused; do
		say "$path is not a file that fairlead wrote, or it was edited since. To take it over, add --take-over=$path" >&2
	done
	fail "nothing was changed. You can also show the host's files with --observed. \`remove\` puts back what is taken over"
}

is_recorded() {
	cut -c 67- "$state/owned" 2>/dev/null | grep -qxF "${file#"$root"}"
}

# Whether the file, whose digest is $sum, is one that fairlead rendered and nobody has edited.
is_own() {
	[ "$sum" != none ] || return 1
	if is_among "$sum" "$own" || grep -qsxF "$sum  ${file#"$root"}" "$state/owned"; then return; fi
	# A file that came by user data, by hand or from a script that kept no record says itself where it is from.
	! is_recorded && is_marked && has_own_checksum
}

is_marked() {
	case ${file#"$root"} in *fairlead*) return ;; esac
	sed 2q "$file" | grep -q '^# Rendered by fairlead\. '
}

# A proxy's config holds the checksum of itself, and so shows an edit. Other files hold none.
has_own_checksum() {
	checksum=$(sed -n 's/.*"config \([0-9a-f]\{16\}\)\\n.*/\1/p' "$file" | sed 1q)
	[ -z "$checksum" ] || sed "s/$checksum/fairlead-config-id-goes-here/g" "$file" | sha256sum | grep -q "^$checksum"
}

# is_as_packaged PATH: whether it is a package's sample config, which holds nothing of the user's.
is_as_packaged() {
	if [ -f "$root/var/lib/dpkg/status" ]; then
		grep -qxF " $1 $(md5sum <"$file" | cut -c -32)" "$root/var/lib/dpkg/status"
	else
		[ -z "$root" ] && rpm -qf "$1" >/dev/null 2>&1 && ! rpm -Vf --nomtime "$1" | grep -q " $1\$"
	fi
}

# record_own DIGEST
record_own() {
	rm -f "$state/given-back"
	if grep -qsxF "$1  ${file#"$root"}" "$state/owned"; then return; fi
	{ [ ! -e "$state/owned" ] || cat "$state/owned"; } >"$state/new"
	printf '%s  %s\n' "$1" "${file#"$root"}" >>"$state/new"
	settle_as "$state/owned"
}

# Keeps $name for `remove` to put back, unless it is fairlead's. An edit of fairlead's own file is only backed up.
take_over() {
	if is_own; then
		record_own "$sum"
	elif [ "$sum" != none ] && ! is_marked; then
		mkdir -p "$state/replaced"
		rm -f "$state/new"
		cp -a "$name" "$state/new"
		settle_as "$state/replaced/$(key_of "$name")"
	fi
}

# From then on the files and the services are the host's own again, and a removal must leave them alone.
is_given_back() {
	[ -e "$state/given-back" ]
}

# put_back_originals resume|rest: with `rest`, nothing that is put back starts to run.
put_back_originals() {
	for original in "$state/replaced"/*; do
		[ -e "$original" ] || [ -L "$original" ] || continue
		name=/$(printf %s "${original##*/}" | tr % /)
		if [ "$1" = rest ] && is_pod "$name" "$original"; then continue; fi
		if exists "$name" || ! change "put back $name"; then continue; fi
		: >"$state/given-back"
		new=$root${name%/*}/.fairlead-new
		make_parents "$new"
		rm -f "$new"
		cp -a "$original" "$new"
		flush "$new"
		mv -f "$new" "$root$name"
		rm "$original"
	done
	remove_empty_folders
	if [ "$1" = resume ] && [ -z "$root" ]; then resume_services; fi
}
