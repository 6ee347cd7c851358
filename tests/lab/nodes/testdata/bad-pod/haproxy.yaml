{% extends "haproxy.yaml" %}
{% block container %}
{{ super() }}
      args: [haproxy, --no-such-option]
{% endblock %}
