templates:
  kubeadm.yaml: |
    {% extends "kubeadm.yaml" %}
    {% block extra %}
    networking:
      podSubnet: 10.244.0.0/16
    {% endblock %}
