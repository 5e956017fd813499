package cli

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

//go:embed starter/*.tmpl
var starterTemplates embed.FS

var starterFiles = []string{"site.yaml", "cluster.yaml"}

type initOptions struct {
	kind, dir, name, version, addresses string
	loginOptions
}

// starter is what the templates are filled from.
type starter struct {
	Site    v1.Site
	Images  []*v1.NodeImage
	Cluster v1.ManagedCluster
	// ToBuild is true for images that do not exist yet.
	ToBuild bool

	credentials site.Credentials
}

func (a *app) initialize() *cobra.Command {
	o := initOptions{kind: a.providers.Kinds()[0]}
	cmd := &cobra.Command{
		Use:   "init [SITE-KIND]",
		Short: "Write starter files",
		Long: `Writes site.yaml, with a Site and a NodeImage, and cluster.yaml. It overwrites nothing.

For a cloud it logs in, as "slipway site login" does, takes the Site and the
NodeImages from what the cloud has, and checks the files against it. A running
manager that has no credentials for the Site gets these.`,
		Example: `  slipway init local --name trial
  slipway init proxmox --url https://pve.example.org:8006 --addresses 192.0.2.10-192.0.2.99
  slipway init openstack --from clouds.yaml
  slipway init vsphere --url vcenter.example.org --addresses 192.0.2.10-192.0.2.99`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: a.providers.Kinds(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				o.kind = args[0]
			}
			return a.runInit(cmd.Context(), o)
		},
	}
	cmd.Flags().StringVar(&o.dir, "dir", ".", "folder to write into")
	cmd.Flags().StringVar(&o.name, "name", "demo", "name of the cluster")
	cmd.Flags().StringVar(&o.version, "version", "", "exact Kubernetes version (default: the one that Slipway is tested with, or a cloud's newest)")
	cmd.Flags().StringVar(&o.addresses, "addresses", "", "`FIRST-LAST` of the addresses that clusters may have, in a cloud that hands out none")
	o.addFlags(cmd)
	_ = cmd.MarkFlagDirname("dir")
	return cmd
}

func (a *app) runInit(ctx context.Context, o initOptions) error {
	values, err := a.starterFor(ctx, o)
	if err != nil {
		return err
	}
	// A name of several lines would break the template before it could be judged.
	var findings finding.List
	spec.ValidateCluster(findings.About(spec.Ref(&values.Cluster)), &values.Cluster)
	if findings.Refused() {
		return refuse("%s", findings.Summary())
	}
	templates, err := template.New("").Funcs(template.FuncMap{"yaml": indentedYAML}).ParseFS(starterTemplates, "starter/*.tmpl")
	if err != nil {
		return err
	}
	contents := map[string][]byte{}
	reader := &spec.Reader{Namespace: metav1.NamespaceDefault}
	for _, name := range starterFiles {
		path := filepath.Join(o.dir, name)
		if _, err := os.Lstat(path); err == nil {
			return refuse("%s already exists; move it, or choose another folder with --dir", path)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return refuse("%v; choose another folder with --dir", err)
		}
		var content bytes.Buffer
		if err := templates.ExecuteTemplate(&content, name+".tmpl", values); err != nil {
			return err
		}
		contents[name] = content.Bytes()
		reader.ReadFile(path, content.Bytes())
	}
	if _, findings := a.judge(reader, false); findings.Refused() {
		return refuse("%s", findings.Summary())
	}

	if err := os.MkdirAll(o.dir, 0o755); err != nil {
		return err
	}
	for _, name := range starterFiles {
		if err := os.WriteFile(filepath.Join(o.dir, name), contents[name], 0o644); err != nil {
			return err
		}
		a.printf("%s", filepath.Join(o.dir, name))
	}
	if values.credentials != nil {
		a.finishCloud(ctx, values, reader)
		return nil
	}
	a.sayf("\nNext, in that folder (the local site needs root):\n  slipway up --detach\n  slipway image build -f site.yaml\n  slipway apply -f site.yaml -f cluster.yaml --wait\n\nTo try it without root or real machines, give \"up\" --simulate and build no image.")
	return nil
}

func (a *app) starterFor(ctx context.Context, o initOptions) (*starter, error) {
	if err := checkVersionFlag(o.version); err != nil {
		return nil, err
	}
	if cloud, ok := a.providers.Named(o.kind).(site.Cloud); ok {
		return a.surveyed(ctx, cloud, o)
	}
	provider, ok := a.providers.Named(o.kind).(site.Starter)
	if !ok && a.providers.Named(o.kind) != nil {
		return nil, refuse("init cannot propose a %[1]s site; copy examples/%[1]s from Slipway's source, and edit its site.yaml", o.kind)
	} else if !ok {
		return nil, refuse("there is no kind of site called %s; %s", finding.Quote(o.kind), finding.Pick(o.kind, a.providers.Kinds()))
	}
	if o.addresses != "" || o.loginOptions != (loginOptions{}) {
		return nil, refuse("a %s site takes no --url, --from, --ca-file, --thumbprint or --addresses; leave them out, or name a cloud's kind", o.kind)
	}
	settings, image, err := provider.Start(o.version)
	if err != nil {
		return nil, refuse("--version %s: %v", o.version, err)
	}
	version, _ := spec.ParseVersion(image.Version)
	return &starter{
		Site:   v1.Site{ObjectMeta: metav1.ObjectMeta{Name: o.kind}, Spec: settings},
		Images: []*v1.NodeImage{nodeImageAt(o.kind, image)}, ToBuild: true,
		Cluster: starterCluster(o, version),
	}, nil
}

func starterCluster(o initOptions, version spec.Version) v1.ManagedCluster {
	return v1.ManagedCluster{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: o.name},
		Spec:       v1.ManagedClusterSpec{Site: o.kind, Version: spec.Version{Minor: version.Minor}.String()},
	}
}

func checkVersionFlag(version string) error {
	if _, ok := spec.ParseVersion(version); version != "" && !ok {
		return refuse("--version %s is not a Kubernetes version; give one such as 1.34.3", finding.Quote(version))
	}
	return nil
}

// indentedYAML encodes a value for a template, so that no text is pasted in raw.
func indentedYAML(indent int, value any) (string, error) {
	data, err := yaml.Marshal(value)
	margin := strings.Repeat(" ", indent)
	return margin + strings.ReplaceAll(strings.TrimSuffix(string(data), "\n"), "\n", "\n"+margin), err
}
