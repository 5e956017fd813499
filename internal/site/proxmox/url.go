package proxmox

import (
	"errors"
	"net/url"
	"strings"
)

const (
	apiPath      = "/api2/json"
	maxURLLength = 255
)

// baseURL takes the address with or without the API's path, or as the browser
// shows it, and returns it without. Its errors do not repeat what may hold a password.
func baseURL(text string) (string, error) {
	parsed, err := url.Parse(strings.TrimSpace(text))
	switch {
	case text == "":
		return "", errors.New("a URL is required")
	case len(text) > maxURLLength:
		return "", errors.New("the URL is over 255 characters long")
	case err != nil || parsed.Hostname() == "" || parsed.RawQuery != "":
		return "", errors.New("this is not the URL of a server")
	case parsed.Scheme != "https":
		return "", errors.New("the token would not be sent over HTTPS")
	case parsed.User != nil:
		return "", errors.New("the URL holds a user or password")
	}
	path := strings.TrimSuffix(strings.TrimRight(parsed.EscapedPath(), "/"), apiPath)
	return "https://" + strings.ToLower(parsed.Host) + strings.TrimRight(path, "/"), nil
}
