package kube

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The kinds of failure, for [errors.Is]. The API server's own errors are wrapped, so [apierrors.IsConflict] and its
// like work too.
var (
	// ErrUnsupported means that the step is unknown or malformed, or that an option forbids it. Trying again cannot help.
	ErrUnsupported = errors.New("the step cannot be carried out")
	// ErrNameTaken means that an object to apply exists, and is not fairlead's or has another controller.
	ErrNameTaken = errors.New("the name is taken")
	// ErrRejected means that the API server found a change invalid or forbidden.
	ErrRejected = errors.New("the API server refused the change")
)

// A failure has a kind, which is not part of its text.
type failure struct{ kind, cause error }

func (f failure) Error() string   { return f.cause.Error() }
func (f failure) Unwrap() []error { return []error{f.kind, f.cause} }

func fail(kind error, format string, args ...any) error {
	return failure{kind, fmt.Errorf(format, args...)}
}

func (e *Executor) outside(o object) error {
	return fail(ErrUnsupported, "%s is outside the namespace %s", o, e.namespace)
}

func writeError(verb string, o object, err error) error {
	if err == nil {
		return nil
	}
	if o.secret {
		err = withoutValues(err)
	}
	err = fmt.Errorf("%s %s: %w", verb, o, err)
	if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) {
		return failure{ErrRejected, err}
	}
	return err
}

// withoutValues keeps only the kind of the server's refusal and the fields that it names. Validation and admission
// may both quote what they were sent.
func withoutValues(err error) error {
	var refusal apierrors.APIStatus
	if !errors.As(err, &refusal) {
		return err
	}
	status := refusal.Status()
	message := fmt.Sprintf("%d %s", status.Code, http.StatusText(int(status.Code)))
	var fields []string
	if status.Details != nil {
		for _, cause := range status.Details.Causes {
			if cause.Field != "" {
				fields = append(fields, cause.Field)
			}
		}
	}
	if len(fields) > 0 {
		message += " at " + strings.Join(fields, ", ")
	}
	message += " (the API server's message is left out, since the object holds a secret)"
	return &apierrors.StatusError{ErrStatus: metav1.Status{Status: status.Status, Code: status.Code, Reason: status.Reason, Message: message}}
}
