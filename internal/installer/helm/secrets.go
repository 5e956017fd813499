package helm

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const (
	// minSecret spares the likes of "true" and "80" unless they are in quotes, since they would blot out much.
	minSecret = 5
	hidden    = "(hidden)"
)

// textsOf lists every scalar in a decoded value.
func textsOf(value any) (texts []string) {
	switch value := value.(type) {
	case map[string]any:
		for _, item := range value {
			texts = append(texts, textsOf(item)...)
		}
	case []any:
		for _, item := range value {
			texts = append(texts, textsOf(item)...)
		}
	case float64:
		texts = []string{fmt.Sprint(value), strconv.FormatFloat(value, 'f', -1, 64)}
	case nil, bool:
	default:
		texts = []string{fmt.Sprint(value)}
	}
	return texts
}

// secretTextsOf leaves out what only says which object it is.
func secretTextsOf(object *unstructured.Unstructured) (texts []string) {
	for key, value := range object.Object {
		if key != "apiVersion" && key != "kind" && key != "metadata" {
			texts = append(texts, textsOf(value)...)
		}
	}
	return texts
}

// masked returns a decoded value with a stand-in for each text and number.
func masked(value any) any {
	switch value := value.(type) {
	case map[string]any:
		copied := map[string]any{}
		for key, item := range value {
			copied[key] = masked(item)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = masked(item)
		}
		return copied
	case nil, bool:
		return value
	case string:
		if value == "" {
			return value
		}
		return hidden
	}
	return 1.0
}

// hide takes secrets out of a message, also as they look quoted, in base64, or a line at a time.
func hide(message string, secrets []string) string {
	var forms []string
	for _, secret := range secrets {
		quoted := strconv.Quote(secret)
		if len(secret) < minSecret {
			if secret != "" {
				forms = append(forms, quoted, "'"+secret+"'")
			}
			continue
		}
		inJSON, _ := json.Marshal(secret)
		inner := quoted[1 : len(quoted)-1]
		forms = append(forms, secret, inner, strings.NewReplacer(`\"`, `"`, `'`, `\'`).Replace(inner), string(inJSON[1:len(inJSON)-1]), base64.StdEncoding.EncodeToString([]byte(secret)))
		for line := range strings.Lines(secret) {
			if line = strings.TrimSpace(line); len(line) >= minSecret {
				forms = append(forms, line)
			}
		}
	}
	// The longest goes first, since another may be a part of it.
	slices.SortFunc(forms, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, form := range forms {
		pairs = append(pairs, form, hidden)
	}
	return strings.NewReplacer(pairs...).Replace(message)
}
