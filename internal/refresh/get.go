package refresh

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
)

// statusError is any answer but 200.
type statusError struct {
	host string
	code int
}

func (e statusError) Error() string { return fmt.Sprintf("%s answered %s", e.host, statusText(e.code)) }

func statusText(code int) string { return fmt.Sprintf("%d %s", code, http.StatusText(code)) }

func isMissing(err error) bool {
	status, ok := errors.AsType[statusError](err)
	return ok && (status.code == http.StatusNotFound || status.code == http.StatusGone)
}

func (r refresher) get(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := r.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, statusError{request.URL.Host, response.StatusCode}
	}
	return io.ReadAll(response.Body)
}
