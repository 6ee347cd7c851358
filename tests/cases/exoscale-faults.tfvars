/* Every form of value, and a machine that Terraform would not make. */
prefix = "pr\u006fd" // an escape
ssh_public_keys = [<<-KEY
  ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAICAhIiMkJSYnKCkqKywtLi8wMTIzNDU2Nzg5Ojs8PT4/ $${literal}
  KEY
]
api_server_whitelist = ["0.0.0.0/0",]
inventory_file = null
machines = {
  "cp-1" : { "node_type" : "master", "boot_disk" : { "root_partition_size" : 50.5 } },
  "worker-1" : { "node_type" : "wroker", "boot_disk" : { "root_partition_size" : 50 } },
}
