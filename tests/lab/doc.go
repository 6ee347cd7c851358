// Package lab tests what fairlead renders against the real programs. docs/failover.md describes it.
package lab
