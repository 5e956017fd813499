package helm

import "bytes"

// postRenderer is the last to see a release's objects, hooks included.
type postRenderer struct {
	*work
	// plain is added to what the templates gave.
	plain objects
	// prepare is called before Helm reads the objects. It is nil where there is no cluster.
	prepare func(lasting, rest objects) error
}

// Run takes what lasts out of the release, and adapts the pods of the rest.
func (p postRenderer) Run(rendered *bytes.Buffer) (*bytes.Buffer, error) {
	all, err := parse(rendered.Bytes())
	if err != nil {
		return nil, err
	}
	var lasting, rest objects
	for _, object := range append(all, p.plain...) {
		if isLasting(object) {
			lasting = append(lasting, object)
		} else {
			rest = append(rest, object)
		}
	}
	if rest, err = p.adaptPods(rest); err != nil {
		return nil, err
	}
	if p.prepare != nil {
		if err := p.prepare(lasting, rest); err != nil {
			return nil, err
		}
	}
	text, err := encode(rest)
	return bytes.NewBuffer(text), err
}
