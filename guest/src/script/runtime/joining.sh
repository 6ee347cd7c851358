# shellcheck shell=sh source-path=SCRIPTDIR
# Finds a server for a host to join through.
. ./hosts.sh

# map_to_answering NAME ADDRESS ADDRESS:PORT...: a server of the input may itself be waiting to join.
map_to_answering() {
	domain=$1 chosen=$2
	shift 2
	if [ -n "$root" ] || ! have curl; then set --; fi
	for candidate; do
		curl -q -gks --noproxy '*' --connect-timeout 2 -m 5 -o /dev/null "https://$candidate" || continue
		chosen=$(printf %s "${candidate%:*}" | tr -d '[]')
		break
	done
	set_hosts_entry "$domain" "$chosen"
}
