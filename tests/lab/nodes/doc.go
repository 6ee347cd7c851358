// Package nodes follows fairlead's runs on real Kubernetes nodes. docs/lab.md describes it.
package nodes
