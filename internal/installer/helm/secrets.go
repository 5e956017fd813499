package helm

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// minSecret spares the likes of "true" and "80", which would blot out much and hide nothing.
const minSecret = 5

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

// hide takes secrets out of a message, also as they look quoted, in base64, or a line at a time.
func hide(message string, secrets []string) string {
	var forms []string
	for _, secret := range secrets {
		if len(secret) >= minSecret {
			quoted := strconv.Quote(secret)
			inner := quoted[1 : len(quoted)-1]
			forms = append(forms, secret, inner, strings.NewReplacer(`\"`, `"`, `'`, `\'`).Replace(inner), base64.StdEncoding.EncodeToString([]byte(secret)))
			forms = append(forms, strings.Split(secret, "\n")...)
		}
	}
	// The longest goes first, since another may be a part of it.
	slices.SortFunc(forms, func(a, b string) int { return len(b) - len(a) })
	for _, form := range forms {
		if len(form) >= minSecret {
			message = strings.ReplaceAll(message, form, "(hidden)")
		}
	}
	return message
}
