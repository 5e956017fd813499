// Package wire has the conventions of Magnum's HTTP API, and knows none of its resources.
package wire

import (
	"fmt"
	"net/http"
)

// Error is a request's failure.
type Error struct {
	Status int
	Detail string
}

func (e *Error) Error() string { return e.Detail }

// Errorf returns an *Error.
func Errorf(status int, format string, args ...any) error {
	return &Error{status, fmt.Sprintf(format, args...)}
}

// Invalid is the error for one field's value.
func Invalid(field, format string, args ...any) error {
	return Errorf(http.StatusBadRequest, "Invalid input for field/attribute %s: %s", field, fmt.Sprintf(format, args...))
}

type errorEntry struct {
	RequestID string `json:"request_id"`
	Code      string `json:"code"`
	Status    int    `json:"status"`
	Title     string `json:"title"`
	Detail    string `json:"detail"`
	Links     []Link `json:"links"`
}

// Body returns the reply. Its title is whole, since that is all that the command-line client prints.
func (e *Error) Body(requestID string) any {
	if e.Status == http.StatusUnauthorized {
		type keystones struct {
			Code    int    `json:"code"`
			Title   string `json:"title"`
			Message string `json:"message"`
		}
		return map[string]keystones{"error": {e.Status, http.StatusText(e.Status), e.Detail}}
	}
	entry := errorEntry{RequestID: requestID, Code: "client", Status: e.Status, Title: e.Detail, Detail: e.Detail + ".", Links: []Link{}}
	if e.Status >= http.StatusInternalServerError {
		entry.Code = "server"
	}
	return map[string][]errorEntry{"errors": {entry}}
}
