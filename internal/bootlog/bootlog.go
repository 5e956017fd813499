// Package bootlog picks from cloud-init's log the lines that are safe to show.
package bootlog

import (
	"regexp"
	"slices"
	"strings"
)

const (
	maxFailureLength = 300
	maxExcerptLines  = 10
)

// clues match lines of cloud-init's log, the most telling kind first.
var clues = []*regexp.Regexp{
	regexp.MustCompile(`^\[ERROR [^\]]+\]`),                          // a preflight check
	regexp.MustCompile(`^error(:| execution phase)`),                 // kubeadm's verdict
	regexp.MustCompile(`^/var/lib/cloud/\S+: \d+: `),                 // the shell that runs the commands
	regexp.MustCompile(`\[(ERROR|WARNING)\]: .*(?i:fail|unhandled)`), // cloud-init itself
}

// secrets match what kubeadm may echo of its bootstrap data.
var secrets = []*regexp.Regexp{
	regexp.MustCompile(`[a-z0-9]{6}\.[a-z0-9]{16}\b`),               // a bootstrap token
	regexp.MustCompile(`-----BEGIN .*`),                             // PEM
	regexp.MustCompile(`[A-Za-z0-9+]{32,}[A-Za-z0-9+/_-]*=*`),       // a key in hex or base64
	regexp.MustCompile(`(?i)\b(?:password|secret|token)=[^\s&"']+`), // a flag or a query
}

var urlCredentials = regexp.MustCompile(`://[^/\s]+@`)

// Failure picks the line of cloud-init's log that says why bootstrap
// failed. It quotes only lines of known kinds, as others may be the user-data.
func Failure(log string) string {
	lines := strings.Split(log, "\n")
	for _, clue := range clues {
		for _, line := range slices.Backward(lines) {
			if line = strings.TrimSpace(line); clue.MatchString(line) {
				return shorten(redact(line))
			}
		}
	}
	return "cloud-init finished without running kubeadm to success"
}

// kubeadmStep matches a line in which kubeadm says what it is doing.
var kubeadmStep = regexp.MustCompile(`^\[[a-z][-a-z/]+\] `)

// Excerpt returns the last lines of cloud-init's log that are of a known kind.
func Excerpt(log string) []string {
	var lines []string
	for line := range strings.Lines(log) {
		line = strings.TrimSpace(line)
		if kubeadmStep.MatchString(line) || slices.ContainsFunc(clues, func(clue *regexp.Regexp) bool { return clue.MatchString(line) }) {
			lines = append(lines, shorten(redact(line)))
		}
	}
	return lines[max(0, len(lines)-maxExcerptLines):]
}

func redact(line string) string {
	// cloud-init quotes the start of user-data that it cannot understand.
	line, _, _ = strings.Cut(line, " userdata: ")
	for _, secret := range secrets {
		line = secret.ReplaceAllLiteralString(line, "[redacted]")
	}
	return urlCredentials.ReplaceAllLiteralString(line, "://[redacted]@")
}

func shorten(line string) string {
	characters := []rune(strings.Join(strings.Fields(line), " "))
	if len(characters) > maxFailureLength {
		return string(characters[:maxFailureLength]) + "..."
	}
	return string(characters)
}
