# shellcheck shell=sh source-path=SCRIPTDIR
# Changes the server's URL in a file, and nothing around it.
. ./files.sh

# swap_yaml_server LINES URL: in each line that matches LINES, replaces the URL of `server`. Q stands for a quote.
swap_yaml_server() {
	WHERE=$1 URL=$2 awk '
	function pattern(text) { gsub(/Q/, "\"\047", text); return text }
	{
		rest = $0; out = ""
		if (rest ~ pattern(ENVIRON["WHERE"]))
			while (match(rest, pattern("(^|[ \t{,])[Q]?server[Q]?:[ \t]*[Q]?https?://"))) {
				out = out substr(rest, 1, RSTART + RLENGTH - 1); rest = substr(rest, RSTART + RLENGTH)
				sub(/https?:\/\/$/, "", out); sub(pattern("^[^ \t\rQ,}\\\\]*"), "", rest)
				out = out ENVIRON["URL"]
			}
		print out rest
	}'
}

# repoint URL FILTER...: applies the filter to $file, and sets $stated if the file states a server at all.
# shellcheck disable=SC2034
repoint() {
	url=$1
	shift
	[ -f "$file" ] || return 0
	marked=$("$@" '<server>' <"$file")
	case $marked in *'<server>'*) stated=1 ;; *) return 0 ;; esac
	edit "$@" "$url"
}
