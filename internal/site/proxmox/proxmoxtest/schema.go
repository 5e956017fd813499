package proxmoxtest

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Schema is Proxmox's description of its API. It is under the AGPL, so tests read it where it lies.
type Schema map[string]map[string]operation

type operation struct {
	Parameters, Returns shape
	Permissions         struct{ Check []any }
}

type shape struct {
	Type       string
	Optional   any
	Enum       []string
	Items      *shape
	Properties map[string]shape
}

type schemaNode struct {
	Path     string
	Info     map[string]operation
	Children []schemaNode
}

// ReadSchema reads the array inside Proxmox's API viewer.
func ReadSchema(file string) (Schema, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var nodes []schemaNode
	if err := json.Unmarshal(data, &nodes); err != nil {
		return nil, err
	}
	schema := Schema{}
	for len(nodes) > 0 {
		schema[nodes[0].Path], nodes = nodes[0].Info, append(nodes[1:], nodes[0].Children...)
	}
	return schema, nil
}

// CheckRequest holds a request to the schema. Its parameters include those in the path.
func (s Schema) CheckRequest(method, pattern string, parameters url.Values) error {
	operation, ok := s[pattern][method]
	if !ok {
		return fmt.Errorf("the API has no %s %s", method, pattern)
	}
	for name, declared := range operation.Parameters.Properties {
		if !declared.isOptional() && !parameters.Has(name) {
			return fmt.Errorf("%s needs the parameter %s", pattern, name)
		}
	}
	for name := range parameters {
		declared, ok := operation.Parameters.property(name)
		value := parameters.Get(name)
		_, notInteger := strconv.Atoi(value)
		if !ok || declared.Enum != nil && !slices.Contains(declared.Enum, value) || declared.Type == "integer" && notInteger != nil {
			return fmt.Errorf("%s takes no %s=%s", pattern, name, value)
		}
	}
	return nil
}

// CheckReply holds a reply's data to the schema, and allows no field that the schema does not declare.
func (s Schema) CheckReply(method, pattern string, data []byte) error {
	var value any
	if err := json.Unmarshal(data, &value); err != nil {
		return err
	}
	return s[pattern][method].Returns.check(pattern, value)
}

func (s shape) isOptional() bool { return s.Optional != nil && fmt.Sprint(s.Optional) != "0" }

func (s shape) property(name string) (shape, bool) {
	if declared, ok := s.Properties[name]; ok {
		return declared, true
	}
	declared, ok := s.Properties[strings.TrimRight(name, "0123456789")+"[n]"]
	return declared, ok
}

func (s shape) check(at string, value any) error {
	fits := false
	switch value := value.(type) {
	case nil:
		fits = s.Type == "null"
	case string:
		fits = s.Type == "string" && (s.Enum == nil || slices.Contains(s.Enum, value))
	case float64:
		// Perl has no booleans.
		fits = s.Type == "number" || s.Type == "integer" && value == float64(int64(value)) || s.Type == "boolean" && (value == 0 || value == 1)
	case []any:
		for i, item := range value {
			if s.Items == nil {
				break
			}
			if err := s.Items.check(fmt.Sprintf("%s[%d]", at, i), item); err != nil {
				return err
			}
		}
		fits = s.Type == "array"
	case map[string]any:
		if s.Properties != nil {
			return s.checkFields(at, value)
		}
		fits = s.Type == "object"
	}
	if !fits {
		return fmt.Errorf("%s is %v, and not of type %s %v", at, value, s.Type, s.Enum)
	}
	return nil
}

func (s shape) checkFields(at string, fields map[string]any) error {
	for name, declared := range s.Properties {
		if _, ok := fields[name]; !ok && !declared.isOptional() {
			return fmt.Errorf("%s lacks %s", at, name)
		}
	}
	for name, value := range fields {
		declared, ok := s.property(name)
		if !ok {
			return fmt.Errorf("%s has no field %s", at, name)
		}
		if err := declared.check(at+"."+name, value); err != nil {
			return err
		}
	}
	return nil
}
