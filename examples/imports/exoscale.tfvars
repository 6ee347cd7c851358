# kubespray's Terraform variables for Exoscale. They state no balancer: to render each machine's user data, add
# `--set cluster.balancer.type=external --set cluster.endpoint.address=` and the API's elastic IP.
prefix = "prod"
zone   = "de-fra-1"

ssh_public_keys = [
  "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAICAhIiMkJSYnKCkqKywtLi8wMTIzNDU2Nzg5Ojs8PT4/ admin",
]

api_server_whitelist = ["198.51.100.0/24"]
private_network_cidr = "10.0.10.0/24"

machines = {
  cp-1 = { node_type = "master", boot_disk = { root_partition_size = 50 } }
  cp-2 = { node_type = "master", boot_disk = { root_partition_size = 50 } }
  cp-3 = { node_type = "master", boot_disk = { root_partition_size = 50 } }
  worker-1 = {
    node_type = "worker"
    boot_disk = {
      root_partition_size       = 50
      node_local_partition_size = 20
      ceph_partition_size       = 30
    }
  }
}
