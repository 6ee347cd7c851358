// Package e2e runs dist/kubectl-fairlead as its users do, and with the real kube-apiserver, kubectl, kustomize and
// krew. It is a module of its own, so that Cluster API and krew are not among the plugin's dependencies.
package e2e
