package apiserver

// WaitForCRDs holds the kubectl commands that return once every CRD is served. The second fails on a CRD that has no
// conditions yet, so the first waits for the update that brings them.
var WaitForCRDs = []string{
	"wait --for=jsonpath={.status.acceptedNames.singular} --timeout=5m crd --all",
	"wait --for=condition=Established --timeout=5m crd --all",
}
