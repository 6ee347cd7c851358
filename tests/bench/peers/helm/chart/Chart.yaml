apiVersion: v2
name: balancer
version: 1.0.0
