op: remove
sources: [{file: tests/cases/digitalocean-update.yaml}]
