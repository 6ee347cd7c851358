package digitalocean

import (
	"errors"
	"net/http"
	"strings"

	"github.com/digitalocean/godo"
)

// A proxy's error may be a whole page.
const maxMessage = 500

// An apiError takes the place of godo's, which holds the request and so the token.
type apiError struct {
	// 0 if no answer came.
	status int
	text   string
}

func (e apiError) Error() string { return e.text }

// redact takes out what a server may have echoed.
func (p *Provider) redact(err error, hasSecret bool) error {
	hide := func(text string) string { return strings.ReplaceAll(text, p.token, "[token]") }
	var answer *godo.ErrorResponse
	if !errors.As(err, &answer) {
		if text := hide(err.Error()); text != err.Error() {
			return apiError{text: text}
		}
		return err
	}
	if hasSecret {
		answer.Message = "(the API's message is left out, since the request holds a secret)"
	}
	text := strings.Join(strings.Fields(hide(answer.Error())), " ")
	return apiError{answer.Response.StatusCode, strings.ToValidUTF8(text[:min(len(text), maxMessage)], "")}
}

func statusOf(err error) int {
	var answer apiError
	errors.As(err, &answer)
	return answer.status
}

// isRefusal tells whether the request surely changed nothing.
func isRefusal(err error) bool {
	status := statusOf(err)
	return status >= 400 && status < 500 && status != http.StatusRequestTimeout
}
