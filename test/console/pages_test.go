package console

import (
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site/proxmox/proxmoxtest"
	"github.com/slipway-k8s/slipway/test/harness"
)

var screenshots = flag.String("screenshots", "", "keep a picture of each page in this folder")

const moreImages = `
---
{apiVersion: slipway.dev/v1, kind: NodeImage, metadata: {name: ubuntu-1-36}, spec: {site: pve, ref: ubuntu-2404-kube-v1.36.4, version: 1.36.4, os: ubuntu}}
---
{apiVersion: slipway.dev/v1, kind: NodeImage, metadata: {name: v1-36-4}, spec: {site: local, ref: v1-36-4, version: 1.36.4, os: debian}}
---
{apiVersion: slipway.dev/v1, kind: Stack, metadata: {name: default}, spec: {components: {cilium: {version: 1.20.0}, kubernetes: {version: v1.35.9}}}}
`

// newVariedFleet has a cluster in each state. The upgrade of prod stands still half way, at a drain that is blocked.
func newVariedFleet(t *testing.T) *harness.Plane {
	p := newPlane(t)
	p.InstallCRDs(t, "cluster-api-provider-proxmox", "v1beta2", "v1alpha2")
	site, err := os.ReadFile(filepath.Join(harness.Root(), "examples", "proxmox", "site.yaml"))
	require.NoError(t, err)
	server := proxmoxtest.New(t)
	apply(t, p, strings.Replace(string(site), "https://pve.example.org:8006", server.URL, 1), moreImages)
	admin := p.Client(t)
	require.NoError(t, client.IgnoreAlreadyExists(admin.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: v1.CredentialsNamespace}})))
	for _, name := range []string{"pve", "pve-workloads"} {
		require.NoError(t, admin.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: v1.CredentialsNamespace, Name: name}, Data: server.Credentials()}))
	}
	apply(t, p,
		clusterFile("prod", "site: pve, version: 1.35, controlPlane: {replicas: 3}, nodeGroups: [{name: web, replicas: 3}]"),
		clusterFile("billing", "site: local, version: 1.35, approval: Manual, nodeGroups: [{name: default}]"),
		clusterFile("staging", "site: local, version: 1.36, nodeGroups: [{name: default, autoscale: {min: 1, max: 4}}]"),
		clusterFile("legacy", "site: local, version: 1.33, nodeGroups: [{name: default}]"),
	)
	p.Must(t, "fault", "add", "blocked-drain", "prod", "--machine", describe(t, p, "prod").Machines[4].Name)
	p.Must(t, "fault", "add", "wrong-kubelet", "legacy", "--kubelet", "1.31.9")
	p.Must(t, "upgrade", "prod", "--to", "1.36", "--yes")
	p.Must(t, "upgrade", "billing", "--to", "1.36", "--yes")
	p.Must(t, "scale", "legacy", "--replicas", "2")
	return p
}

func TestEveryPageFitsEveryScreen(t *testing.T) {
	harness.Long(t)
	p := newVariedFleet(t)
	console := serve(t, p)
	b := newTab(t).enter(console.link)

	b.open("clusters/default/prod")
	b.await("#why, #group-web", `(?is)budget.*Deleting.*outgoing`)
	assert.Contains(t, b.text("#addons"), "cilium")
	look(b, "rollout")
	keep(b, "readme", chromedp.CaptureScreenshot())
	b.open("clusters/default/legacy")
	b.await("#why, .tile.bad", `(?s)Stalled.*Cure:.*WrongKubelet`)
	look(b, "stalled")
	b.open("clusters/default/billing")
	b.await("#why", "Needs approval")
	look(b, "held")
	b.mustPress("#review")
	look(b, "approve")

	b.open("")
	assert.Regexp(t, `^legacy\n(billing\nprod|prod\nbilling)\nstaging$`, b.text(".fleet tbody a"))
	look(b, "fleet")
	b.open("sites")
	assert.Regexp(t, `API endpoints\s+1 of 10 taken`, b.text("#site-pve"))
	look(b, "sites")
	b.open("versions")
	assert.Contains(t, b.text("#path"), "cilium 1.20.0 to ")
	look(b, "versions")

	b.open("new")
	look(b, "create")
	for _, form := range []struct{ name, page, button string }{
		{"create-plan", "new?name=edge&site=pve&version=1.36&worker-replicas=3&worker-memory=8Gi", "#plan"},
		{"create-refused", "new?name=Edge&site=pev&version=1.36&control-plane-replicas=2", "#plan"},
		{"create-yaml", "new?name=edge&site=local&version=1.36", "#as-yaml"},
		{"upgrade", "clusters/default/legacy/upgrade?version=1.35", "#plan"},
	} {
		b.open(form.page)
		b.press(form.button)
		look(b, form.name)
	}
	b.open("clusters/default/staging/scale?group=control-plane")
	b.fill("replicas", "3")
	b.mustPress("#plan")
	look(b, "scale")
	assert.Equal(t, http.StatusNotFound, b.open("clusters/default/prdo"))
	look(b, "missing")
	b.load(chromedp.Navigate(console.link))
	look(b, "spent-link")
}

// look checks that the page needs no scrolling sideways, and that each of its controls has a name.
func look(b *tab, name string) {
	b.Helper()
	assert.Empty(b, run(b, chromedp.Evaluate[[]string](`[...document.querySelectorAll("input:not([type=hidden]), select, textarea")]
		.filter(control => !control.labels.length && !control.ariaLabel).map(control => control.name)`)), name)
	for _, screen := range []struct {
		name, scheme string
		width        int64
	}{{"narrow", "light", 360}, {"dark", "dark", 1280}, {"light", "light", 1280}} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{
			{Name: "prefers-color-scheme", Value: screen.scheme}, {Name: "prefers-reduced-motion", Value: "reduce"},
		}})
		require.NoError(b, err)
		run(b, chromedp.EmulateViewport(screen.width, 760))
		assert.LessOrEqual(b, run(b, chromedp.Evaluate[int64]("document.documentElement.scrollWidth")), screen.width, "%s, %s", name, screen.name)
		keep(b, name+"-"+screen.name, chromedp.FullScreenshot(100))
	}
}

func keep(b *tab, name string, picture chromedp.Action[[]byte]) {
	b.Helper()
	if *screenshots != "" {
		require.NoError(b, os.MkdirAll(*screenshots, 0o755))
		require.NoError(b, os.WriteFile(filepath.Join(*screenshots, name+".png"), run(b, picture), 0o644))
	}
}
