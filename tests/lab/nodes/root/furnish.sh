#!/bin/sh
# Runs inside the new root. Makes the container images, and an apt repository for the packages that plans install.
set -eu

# download FOLDER PACKAGE...: with all that they need and the root lacks.
download() {
	folder=$1
	shift
	mkdir -p "$folder/partial"
	apt-get install -qq --download-only --no-install-recommends -o Dir::Cache::archives="$folder" -o APT::Sandbox::User=root "$@"
}

download /srv/packages haproxy keepalived
(cd /srv/packages && apt-ftparchive packages . >Packages)
download /downloads haproxy socat nginx libnginx-mod-stream etcd-server etcd-client
for package in /downloads/*.deb; do dpkg-deb -x "$package" /unpacked; done
version=$(kubeadm version -o short)

make-image pause:lab '"Entrypoint":["sleep","inf"]'
make-image etcd:3.5.0-lab '' /unpacked/usr/bin/etcd /unpacked/usr/bin/etcdctl
for program in kube-apiserver kube-controller-manager kube-scheduler; do
	make-image "$program:$version" '' "/usr/local/bin/$program"
done
mkdir -p /layer/usr/sbin
for tool in iptables iptables-save iptables-restore ip6tables ip6tables-save ip6tables-restore; do
	ln -s xtables-nft-multi "/layer/usr/sbin/$tool"
done
make-image "kube-proxy:$version" '' /usr/local/bin/kube-proxy /usr/sbin/xtables-nft-multi /usr/lib/*-linux-gnu/xtables/*.so
rm /usr/local/bin/kube-*

# The two proxies have the user, the stop signal and the command line of their official images.
cp /unpacked/usr/bin/socat /usr/local/bin/
make-image haproxy:lab \
	'"User":"99","StopSignal":"SIGUSR1","Cmd":["haproxy","-W","-db","-f","/usr/local/etc/haproxy/haproxy.cfg"]' \
	/unpacked/usr/sbin/haproxy /usr/local/bin/socat
rm /usr/local/bin/socat

# The official nginx has the stream module built in.
module=/usr/lib/nginx/modules/ngx_stream_module.so
mkdir -p /layer/usr/local/bin /layer/var/lib/nginx /layer/var/log/nginx
printf '#!/bin/sh\nexec /usr/sbin/nginx "$@" -g "daemon off; load_module %s;"\n' "$module" >/layer/usr/local/bin/nginx
chmod +x /layer/usr/local/bin/nginx
make-image nginx:lab '"StopSignal":"SIGQUIT","Cmd":["nginx"]' /unpacked/usr/sbin/nginx "/unpacked$module"

rm -r /downloads /unpacked
echo 'deb [trusted=yes] file:/srv/packages ./' >/etc/apt/sources.list
# These are copies of the real machine's.
rm /etc/hostname /etc/resolv.conf
touch /etc/resolv.conf
useradd --create-home operator --no-user-group
echo 'operator ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/operator
systemctl --quiet enable kubelet.service
systemctl --quiet mask getty.target apt-daily.timer apt-daily-upgrade.timer
