// Package vm boots a virtual machine from fairlead's user data. docs/lab.md describes it.
package vm
