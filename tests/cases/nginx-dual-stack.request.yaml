# Binds both loopbacks, and keeps a draining server out.
op: render
sources: [{file: examples/nginx.yaml}]
set: {"hosts[server-1].state": draining, "hosts[server-2].address6": "2001:db8::102"}
