// Package fairlead renders and checks the load balancer in front of a cluster's Kubernetes API servers.
//
// The rules and templates are a WebAssembly module that this package embeds and runs in process, with no cgo. The
// module has no clock, files or network, and gives the same bytes here as in kubectl or a browser.
//
// Make one [Engine] with [New] and share it. Faults in the input are data: they come back as the diagnostics of a
// response. An error means that the engine itself failed.
package fairlead
