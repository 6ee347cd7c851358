// Package admission serves fairlead's rules as a validating admission webhook.
package admission

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

// The API server takes objects of up to 3 MiB, and a review holds two.
const largestReview = 7 << 20

// A Handler answers the API server's AdmissionReviews. Serve it over TLS, at any path.
type Handler struct {
	Engine *fairlead.Engine
	// Site is the administrator's part of the input. Give a policy as a source with Policy set, so that no object can
	// weaken it.
	Site fairlead.Input
	// Strict makes every warning deny.
	Strict bool
}

// ServeHTTP answers with status 500 if the engine fails, which leaves the verdict to the webhook's failurePolicy.
func (h Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "post an AdmissionReview", http.StatusMethodNotAllowed)
		return
	}
	review, err := io.ReadAll(http.MaxBytesReader(w, r.Body, largestReview))
	if tooLarge := new(http.MaxBytesError); errors.As(err, &tooLarge) {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return
	} else if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	response, err := h.Engine.Admit(r.Context(), review, h.Site, func(r *fairlead.Request) { r.Strict = h.Strict })
	switch {
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	case response.Review == nil:
		http.Error(w, fmt.Sprint(response.Diagnostics), http.StatusBadRequest)
	default:
		w.Header().Set("Content-Type", "application/json")
		// If this fails, the API server has gone, and nobody is left to tell.
		_ = json.NewEncoder(w).Encode(response.Review)
	}
}
