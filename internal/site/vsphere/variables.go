package vsphere

import (
	"strings"
)

// variables looks up a setting by the first of its names that has a value.
type variables func(name string) string

func (v variables) first(names ...string) string {
	for _, name := range names {
		if value := v(name); value != "" {
			return value
		}
	}
	return ""
}

// readVariables takes a shell's file, the output of "govc env", or the NAME: VALUE lines of
// clusterctl and the provider. It is no YAML reader, which would refuse a password such as @abc123.
func readVariables(file []byte) variables {
	values := map[string]string{}
	for line := range strings.Lines(strings.TrimPrefix(string(file), "\uFEFF")) {
		line = strings.TrimPrefix(strings.TrimSpace(line), "export ")
		if at := strings.IndexAny(line, "=:"); at > 0 {
			values[strings.TrimSpace(line[:at])] = unquote(strings.TrimSpace(line[at+1:]))
		}
	}
	return func(name string) string { return values[name] }
}

// unquote leaves a value without quotes as it was typed, backslashes included.
func unquote(value string) string {
	if value == "" || value[0] != '\'' && value[0] != '"' {
		return value
	}
	end := strings.LastIndexByte(value, value[0])
	if rest := strings.TrimSpace(value[end+1:]); end == 0 || rest != "" && rest[0] != '#' && rest != ";" {
		return value
	}
	if value[0] == '\'' {
		return strings.NewReplacer(`'\''`, `'`, `'"'"'`, `'`, `''`, `'`).Replace(value[1:end])
	}
	return strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, `$`, "\\`", "`").Replace(value[1:end])
}
