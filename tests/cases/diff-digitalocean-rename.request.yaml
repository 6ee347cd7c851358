op: diff
old: {sources: [{file: tests/cases/digitalocean-update.yaml}]}
new: {sources: [{file: tests/cases/digitalocean-update.yaml}], set: {cluster.balancer.name: renamed, observed: null}}
