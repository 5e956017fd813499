package vsphere

import (
	"errors"
	"net/url"
	"slices"
	"strings"
)

const serverCure = "write the vCenter's host name, such as vcenter.example.org"

// parseServer takes a host, govc's URL or the browser's. Its errors do not repeat what may hold a password.
func parseServer(text string) (server string, user *url.Userinfo, _ error) {
	const maxLength = 1024
	if text = strings.TrimSpace(text); text == "" {
		return "", nil, errors.New("a server is required")
	}
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	// govc takes a domain's backslash there unescaped.
	parsed, err := url.Parse(strings.Replace(text, `\`, "%5C", 1))
	if err != nil || len(text) > maxLength || parsed.Hostname() == "" || len(parsed.Host) > 255 {
		return "", nil, errors.New("this is not the address of a server")
	}
	switch first, _, _ := strings.Cut(strings.TrimPrefix(parsed.Path, "/"), "/"); {
	case parsed.Scheme != "https":
		return "", nil, errors.New("the password would not be sent over HTTPS")
	case !slices.Contains([]string{"", "sdk", "ui"}, first):
		return "", nil, errors.New("a vCenter's address has no such path")
	}
	return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(parsed.Host), ":443"), ":"), parsed.User, nil
}

// serverOf returns HOST or HOST:PORT.
func serverOf(text string) (string, error) {
	server, user, err := parseServer(text)
	if user != nil {
		return "", errors.New("the address holds a user or password")
	}
	return server, err
}

func sdkURL(server string) *url.URL { return &url.URL{Scheme: "https", Host: server, Path: "/sdk"} }
