package support

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/slipway-k8s/slipway/internal/plane"
)

// maxLog is how much is taken from the end of each log.
const maxLog = 2 << 20

// AddPlane gathers an embedded plane's settings, state and logs. It need not be running.
func (b *Bundle) AddPlane(home plane.Home) {
	if config, err := home.Config(); !b.Miss("the plane's settings", err) {
		b.data["plane/settings.yaml"] = config
	}
	if status, err := home.Status(); !b.Miss("the plane's status", err) {
		b.data["plane/status.yaml"] = status
	}
	// The plane's other keys are known by their shapes.
	if token, err := os.ReadFile(home.PKI(plane.MetricsToken)); err == nil {
		b.secrets.addText(string(token))
	}
	folder := filepath.Dir(home.Log("plane"))
	entries, err := os.ReadDir(folder)
	b.Miss("the plane's logs", err)
	for _, entry := range entries {
		if !entry.Type().IsRegular() || filepath.Ext(entry.Name()) != ".log" {
			continue
		}
		if text, err := endOf(filepath.Join(folder, entry.Name())); !b.Miss(entry.Name(), err) {
			b.texts["logs/"+entry.Name()] = text
		}
	}
}

func endOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return "", err
	}
	start := max(0, size-maxLog-1)
	data, err := io.ReadAll(io.NewSectionReader(file, start, size-start))
	return lastLines(string(data)), err
}

// lastLines keeps whole lines up to maxLog, since half a secret would not be known.
func lastLines(text string) string {
	if len(text) > maxLog {
		_, text, _ = strings.Cut(text[len(text)-maxLog-1:], "\n")
	}
	return text[:strings.LastIndexByte(text, '\n')+1]
}
