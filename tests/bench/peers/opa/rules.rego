package balancer

servers contains host if {
	some host in input.hosts
	"control-plane" in host.roles
}

vip := input.cluster.endpoint.address

# Sorting keeps this from comparing every pair.
repeated(values) := {value |
	sorted := sort(values)
	some i, value in sorted
	value == sorted[i + 1]
}

findings contains {"code": "duplicate-host", "message": sprintf("%s is listed twice", [name])} if {
	some name in repeated([host.name | some host in input.hosts])
}

findings contains {"code": "duplicate-address", "message": sprintf("two hosts have %s", [address])} if {
	some address in repeated([host.address | some host in input.hosts])
}

findings contains {"code": "no-control-plane", "message": "no host is control plane"} if count(servers) == 0

findings contains {"code": "single-point-of-failure", "message": "there is one server"} if count(servers) == 1

findings contains {"code": "even-control-plane", "message": "the servers are even in number"} if {
	count(servers) > 0
	count(servers) % 2 == 0
}

findings contains {"code": "missing-static-assignment", "message": sprintf("%s has no address", [host.name])} if {
	some host in servers
	not host.address
}

findings contains {"code": "unusable-address", "message": sprintf("%s is at %s", [host.name, host.address])} if {
	some host in servers
	some range in ["127.0.0.0/8", "169.254.0.0/16", "224.0.0.0/4"]
	net.cidr_contains(range, host.address)
}

findings contains {"code": "missing-vip", "message": "kube-vip needs an address"} if {
	input.cluster.balancer.type == "kube-vip"
	not vip
}

findings contains {"code": "vip-is-host-address", "message": sprintf("%s has the VIP", [host.name])} if {
	some host in input.hosts
	host.address == vip
}

findings contains {"code": "vip-in-cluster-subnet", "message": sprintf("the VIP is in %s", [subnet])} if {
	some field in ["podSubnets", "serviceSubnets"]
	some subnet in input.cluster[field]
	net.cidr_contains(subnet, vip)
}
