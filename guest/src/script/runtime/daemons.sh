# shellcheck shell=sh source-path=SCRIPTDIR
# Proves that a service works with its new files.
. ./services.sh
. ./waits.sh

# A running keepalived only logs what it cannot read, and may so leave the election unseen.
check_keepalived_config() {
	complaint=$(bounded keepalived --config-test --use-file "$1" 2>&1) ||
		fail_with_complaint "keepalived refuses $1" "$(stat -c %a "$1")"
}

# wait_service_running SERVICE SECONDS
wait_service_running() {
	wait_until "the service $1" service_stays_up "$@"
}

service_stays_up() {
	first=$(bounded systemctl show -p MainPID "$1")
	sleep "$2"
	service_is active "$1" && [ "$(bounded systemctl show -p MainPID "$1")" = "$first" ] && return
	echo "it does not stay up; see journalctl -u $1"
	return 1
}

wait_program() {
	wait_until "$1 to succeed" bounded "$1"
}

# restart_for_names SERVICE KUBECONFIG ADDRESS:PORT NAME...: a restart costs this server's API, so it must gain a name.
restart_for_names() {
	service=$1
	shift
	if [ -z "$check" ] && (serves_names "$@") >/dev/null 2>&1; then return; fi
	restart_service restart "$service"
}

serves_names() {
	credentials=$1 server=$2
	shift 2
	for name; do
		case $name in *:*) host="[$name]" ;; *) host=$name ;; esac
		(limit=0 && wait_api "$credentials" "https://$host:${server##*:}/version" "$name" "$server" /version) || return
	done
}
