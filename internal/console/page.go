package console

import (
	"bytes"
	"embed"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/operate"
)

//go:embed assets templates
var files embed.FS

// page is what the layout is given.
type page struct {
	// Template names a file in templates, and Section the entry of the menu that it belongs to.
	Template, Section, Title string
	Content                  any
}

func (c *Console) parsePages() (map[string]*template.Template, error) {
	shared, err := template.New("").Funcs(template.FuncMap{
		"path":        c.path,
		"asset":       func(file string) string { return c.assets + file },
		"pathOf":      c.pathOf,
		"token":       func() string { return c.gate.token },
		"user":        func() string { return c.User },
		"isSimulated": func() bool { return c.Simulated },
		"server":      func() string { return c.Manager.Config.Host },
		"withAges":    operate.WithAges,
		"ago":         func(when time.Time) string { return duration.HumanDuration(time.Since(when)) },
		"count":       finding.Count[int],
		"join":        strings.Join,
		"sentence":    sentence,
		"addonTone":   addonTone,
	}).ParseFS(files, "templates/parts/*.html")
	if err != nil {
		return nil, err
	}
	paths, err := fs.Glob(files, "templates/*.html")
	if err != nil {
		return nil, err
	}
	pages := map[string]*template.Template{}
	for _, file := range paths {
		own, err := shared.Clone()
		if err == nil {
			_, err = own.ParseFS(files, file)
		}
		if err != nil {
			return nil, err
		}
		pages[strings.TrimSuffix(path.Base(file), ".html")] = own
	}
	return pages, nil
}

func (c *Console) render(w http.ResponseWriter, status int, p page) {
	var html bytes.Buffer
	if err := c.pages[p.Template].ExecuteTemplate(&html, "page", p); err != nil {
		http.Error(w, "This page could not be drawn, which is a bug in Slipway: "+err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w)
}

func serveAsset(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "max-age=86400, immutable")
	http.ServeFileFS(w, r, files, "assets/"+r.PathValue("file"))
}

// path is that of a page, from its segments.
func (c *Console) path(segments ...string) string {
	escaped := make([]string, len(segments))
	for i, segment := range segments {
		escaped[i] = url.PathEscape(segment)
	}
	return c.gate.prefix + "/" + strings.Join(escaped, "/")
}

// pathOf is that of a cluster's page, or of one below it.
func (c *Console) pathOf(cluster *v1.ManagedCluster, below ...string) string {
	return c.path(append([]string{"clusters", cluster.Namespace, cluster.Name}, below...)...)
}

// sentence capitalizes text that is known to start with a word, and not with a name.
func sentence(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
