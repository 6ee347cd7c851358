# Only root can bind the port, or read the config.
op: render
sources: [{file: examples/haproxy.yaml}]
set: {cluster.endpoint.port: 443}
templates:
  haproxy.cfg: |
    {% extends "haproxy.cfg" %}
    {% block health %}
    {{ super() }}
        stats auth admin:sesame
    {% endblock %}
