package versions

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-k8s/slipway/internal/finding"
)

// MaxFileSize is the most that Override reads.
const MaxFileSize = 1 << 20

const (
	format      = 1
	maxProblems = 20
)

//go:embed catalogue/*.yaml
var builtinFiles embed.FS

type file struct {
	Format     int               `yaml:"format"`
	Sources    map[string]Source `yaml:"sources"`
	Components []Component       `yaml:"components"`
}

var builtin = sync.OnceValue(func() *Catalogue {
	c, err := loadBuiltin()
	if err != nil {
		panic("the built-in catalogue is broken: " + err.Error())
	}
	return c
})

// Builtin returns the catalogue that is compiled in.
func Builtin() *Catalogue { return builtin() }

func loadBuiltin() (*Catalogue, error) {
	names, err := fs.Glob(builtinFiles, "catalogue/*.yaml")
	if err != nil {
		return nil, err
	}
	files := make([]file, len(names))
	for i, name := range names {
		data, err := builtinFiles.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if files[i], err = parse(data); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return new(Catalogue).with(files...)
}

// Override returns a catalogue in which a file's components and sources replace those of the same name.
func (c *Catalogue) Override(data []byte) (*Catalogue, error) {
	f, err := parse(data)
	if err != nil {
		return nil, err
	}
	return c.with(f)
}

func (c *Catalogue) with(files ...file) (*Catalogue, error) {
	merged := &Catalogue{sources: map[string]Source{}, components: map[string]Component{}}
	maps.Copy(merged.sources, c.sources)
	maps.Copy(merged.components, c.components)
	var problems []string
	seen := map[string]bool{}
	for _, f := range files {
		maps.Copy(merged.sources, f.Sources)
		for _, component := range f.Components {
			if seen[component.Name] {
				problems = append(problems, fmt.Sprintf("component %s comes twice; join the two", finding.Quote(component.Name)))
			}
			seen[component.Name] = true
			merged.components[component.Name] = component
		}
	}
	if problems = append(problems, merged.problems()...); len(problems) > 0 {
		return nil, listed(problems)
	}
	merged.index()
	return merged, nil
}

var unknownKey = regexp.MustCompile(`field (.*) not found in type \S+$`)

func parse(data []byte) (file, error) {
	if len(data) > MaxFileSize {
		return file{}, fmt.Errorf("a catalogue holds at most %d KiB; keep only the components that you change", MaxFileSize>>10)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	var f file
	err := decoder.Decode(&f)
	if f.Format > format {
		return file{}, fmt.Errorf("format %d is newer than this Slipway reads; upgrade Slipway, or write format %d", f.Format, format)
	}
	if mistakes, ok := errors.AsType[*yaml.TypeError](err); ok {
		for i, mistake := range mistakes.Errors {
			mistakes.Errors[i] = unknownKey.ReplaceAllString(mistake, `"$1" is not a key here; docs/versions.md lists them`)
		}
		return file{}, listed(mistakes.Errors)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return file{}, fmt.Errorf("%s; correct the YAML", finding.Printable(err.Error()))
	}
	if f.Format != format {
		return file{}, fmt.Errorf(`the catalogue does not give its format; start it with "format: %d"`, format)
	}
	if err := decoder.Decode(new(yaml.Node)); !errors.Is(err, io.EOF) {
		return file{}, errors.New(`a catalogue is one YAML document; remove the "---" and join the parts`)
	}
	return f, nil
}

// listed makes one error with a line for each of the first problems.
func listed(problems []string) error {
	var lines []string
	for _, problem := range problems[:min(len(problems), maxProblems)] {
		lines = append(lines, finding.Printable(problem))
	}
	if more := len(problems) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return errors.New(strings.Join(lines, "\n"))
}
