"""Renders a cluster file with the component: python render.py fairlead.wasm cluster.yaml"""

import json
import sys
from pathlib import Path

from wasmtime import Store
from wasmtime.component import Component, Linker

component, cluster = sys.argv[1:]
store = Store()
instance = Linker(store.engine).instantiate(store, Component.from_file(store.engine, component))
engine = instance.get_export_index(store, "fairlead:plugin/engine@1.0.0")
call = instance.get_func(store, instance.get_export_index(store, "call", engine))

request = {"op": "render", "sources": [{"name": cluster, "text": Path(cluster).read_text("utf-8")}]}
response = json.loads(call(store, json.dumps(request)))

for finding in response["diagnostics"]:
    print(f"{finding['severity']}[{finding['code']}]: {finding['message']}", file=sys.stderr)
for artifact in response["artifacts"]:
    print(artifact["sha256"], artifact["id"])
sys.exit(0 if response["ok"] else 1)
