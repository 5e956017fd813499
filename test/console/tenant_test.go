package console

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/test/harness"
)

// TestAnEditor has a tenant, who can read no Site or NodeImage, use what the first test leaves out.
func TestAnEditor(t *testing.T) {
	harness.Long(t)
	p := newPlane(t)
	b := newTab(t).enter(serve(t, p, asTenant(t, p, "--role", "editor")...).link)

	b.open("new?name=web&site=local&version=1.33&worker-replicas=2")
	b.mustPress("#as-yaml")
	document := strings.Replace(b.text("[name=document]"), "metadata:\n", "metadata:\n  labels: {argocd.argoproj.io/instance: fleet}\n", 1)
	run(b, chromedp.SetValue(chromedp.CSS("[name=document]"), document+"  approvl: Manual\n"))
	require.Equal(t, http.StatusUnprocessableEntity, b.press("#plan"))
	assert.Regexp(t, fmt.Sprintf(`(?s)line %d .*unknown key "approvl".*approval`, strings.Count(document, "\n")+1), b.text(".findings"))
	assert.Equal(t, document+"  approvl: Manual\n", b.text("[name=document]"))
	run(b, chromedp.SetValue(chromedp.CSS("[name=document]"), document))
	b.mustPress("#plan")
	b.mustPress("#apply")
	b.await("#why .badge", "^Ready$")

	// Left to itself, the group would lose the older one.
	machines := describe(t, p, "web").Machines
	b.mustPress("#scale")
	b.tick(fmt.Sprintf("[value=%s]", machines[2].Name))
	require.Equal(t, http.StatusUnprocessableEntity, b.press("#plan"))
	assert.Contains(t, b.text(".findings"), "removing 1 machine leaves at most 1")
	b.fill("replicas", "1")
	b.mustPress("#plan")
	assert.Equal(t, "remove "+machines[2].Name, b.text(".chips"))
	assert.Contains(t, b.text(".findings"), "Argo CD owns this cluster")
	b.mustPress("#apply")
	b.await("#why .badge, #group-default .tile > b", "^Ready\n"+machines[1].Name+"$")

	p.Must(t, "apply", "-f", p.Write(t, "patch.yaml", "{apiVersion: slipway.dev/v1, kind: NodeImage, metadata: {name: patch}, spec: {site: local, ref: patch, version: 1.33.9, os: debian}}"))
	b.await("#facts", `Update waiting\s.*1\.33\.9`)
	b.mustPress("#upgrade")
	b.fill("version", "latest")
	require.Equal(t, http.StatusUnprocessableEntity, b.press("#plan"))
	b.fill("version", "1.33")
	b.mustPress("#plan")
	assert.Equal(t, "Nothing would change simulated", b.text("#preview h2"))
	assert.False(t, b.has("#apply"))
	b.tick("[name=refresh]")
	b.mustPress("#plan")
	b.mustPress("#apply")
	b.await("#why .badge, .tile .faint", `^Ready(\n1\.33\.9 · \S+){2}$`)

	b.open("")
	p.Must(t, "delete", "web", "--yes")
	b.await("#fleet", "There are no clusters yet")
	p.Must(t, "down")
	b.await("#stale", "The manager does not answer")
	p.Up(t)
	b.await("#stale", "^$")
}
