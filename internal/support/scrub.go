package support

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"
)

const (
	redacted = "[redacted]"
	// minSecret keeps values such as "true" and "admin" from being struck out of every line.
	minSecret = 6
)

// shapes match secrets that nobody has named. The first group stays.
var shapes = []*regexp.Regexp{
	regexp.MustCompile(`()-----BEGIN [A-Z ]+-----(?:[A-Za-z0-9+/=\s]|\\+n)*(?:-----END [A-Z ]+-----)?`),
	regexp.MustCompile(`()eyJ[\w-]+\.[\w-]+\.[\w-]+`),   // a JSON web token
	regexp.MustCompile(`()[a-z0-9]{6}\.[a-z0-9]{16}\b`), // a bootstrap token
	regexp.MustCompile(`()AGE-SECRET-KEY-\w+`),
	regexp.MustCompile(`(https?://[^\s"?]+\?)[^\s"\\]+`), // a query, which may be a signature
	regexp.MustCompile(`((?:Bearer|Basic) )[\w.+/=~-]{8,}`),
	regexp.MustCompile(`(?i)((?:password|passwd|secret|token)=)[^\s&"'\\]+`),
	regexp.MustCompile(`(?i)((?:password|passwd|token)\\?"?(?:=\\?"|: ?\\?"))[^"\\]+`),
}

var (
	urlLogin = regexp.MustCompile(`://[^/\s"]+@`)
	// encoded may be a key. A digest, which has no capitals, is not taken for one.
	encoded = regexp.MustCompile(`[A-Za-z0-9+/]{32,}=*`)
	// longName is such as a Go type has.
	longName = regexp.MustCompile(`^[a-z]*([A-Z]{1,4}[a-z]{2,})+$`)
)

// secrets collects the values that must appear nowhere.
type secrets struct{ sets.Set[string] }

// addValue takes one, also as a log or a request would spell it.
func (s secrets) addValue(value string) {
	if value = strings.Trim(value, " \t\r\n\"',;"); len(value) < minSecret {
		return
	}
	quoted := strconv.Quote(value)
	asJSON, _ := json.Marshal(value)
	s.Insert(value, quoted[1:len(quoted)-1], string(asJSON[1:len(asJSON)-1]), url.QueryEscape(value), base64.RawStdEncoding.EncodeToString([]byte(value)))
}

// addText takes a file of unknown form, of which an error may quote any line or setting.
func (s secrets) addText(text string) {
	if len(text) >= minSecret {
		s.Insert(base64.StdEncoding.EncodeToString([]byte(text)))
	}
	for line := range strings.Lines(text) {
		// Without its armour, another key would lose its shape.
		if strings.HasPrefix(strings.TrimSpace(line), "-----") {
			continue
		}
		s.addValue(line)
		if i := strings.IndexAny(line, "=:"); i >= 0 && !strings.HasPrefix(line[i:], "://") {
			s.addValue(line[i+1:])
		}
	}
	var settings map[string]any
	if yaml.Unmarshal([]byte(text), &settings) == nil {
		s.addTree(settings)
	}
}

// addTree takes every string below a decoded value.
func (s secrets) addTree(tree any) {
	switch tree := tree.(type) {
	case string:
		s.addText(tree)
	case []any:
		for _, item := range tree {
			s.addTree(item)
		}
	case map[string]any:
		for _, item := range tree {
			s.addTree(item)
		}
	}
}

// scrubber returns a function that strikes out these values, and whatever has the shape of a secret.
func (s secrets) scrubber() func(string) string {
	var pairs []string
	// The longest first, or a part of one would be left standing.
	for _, value := range slices.SortedFunc(maps.Keys(s.Set), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		pairs = append(pairs, value, redacted)
	}
	known := strings.NewReplacer(pairs...)
	// A shape would take only a part of a password that has a space in it, so known values go first.
	return func(text string) string { return withoutShapes(known.Replace(text)) }
}

func withoutShapes(text string) string {
	text = urlLogin.ReplaceAllLiteralString(text, "://"+redacted+"@")
	for _, shape := range shapes {
		text = shape.ReplaceAllString(text, "${1}"+redacted)
	}
	return encoded.ReplaceAllStringFunc(text, func(run string) string {
		if run == strings.ToLower(run) || longName.MatchString(run) {
			return run
		}
		return redacted
	})
}
