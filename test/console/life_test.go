package console

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/utils/ptr"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/test/harness"
)

const (
	markup  = `<img src=x onerror="document.title='run'"><script>document.title='run'</script><b>bold</b> & "so on"`
	webPage = "clusters/default/web"
)

// TestAClustersLife goes on with one cluster from step to step, since making it is most of the time.
func TestAClustersLife(t *testing.T) {
	p := newPlane(t)
	console := serve(t, p)
	b := newTab(t).enter(console.link)
	for _, step := range []struct {
		name string
		run  func(*tab, *harness.Plane)
	}{
		{"create", create}, {"inspect", inspect}, {"markup stays text", markupStaysText}, {"upgrade and approve", upgradeAndApprove},
		{"only the plan that was shown is applied", onlyTheShownPlan}, {"a read-only user changes nothing", readOnly},
	} {
		if !t.Run(step.name, func(t *testing.T) { step.run(&tab{t, b.ctx, b.fleet}, p) }) {
			return
		}
	}

	assert.Equal(t, http.StatusForbidden, b.load(chromedp.Navigate(console.link)), "a link works once")
	b.enter(console.anotherLink(t)).open(webPage)
	console.stop()
	b.await("#stale", "The console does not answer. This page is as it was at")
}

func create(b *tab, p *harness.Plane) {
	assert.Contains(b, b.text("#fleet"), "There are no clusters yet")
	b.mustPress("#new")
	b.fill("name", "web")
	b.fill("version", "1.33")
	b.fill("worker-memory", "lots")
	b.tick("[name=approval]")
	require.Equal(b, http.StatusUnprocessableEntity, b.press("#plan"))
	assert.Regexp(b, `spec.nodeGroups\[0\].size.memory .*"lots"(?s).*Fix: `, b.text(".findings"))
	assert.Equal(b, "lots", b.text("[aria-invalid=true]"), "what was typed is kept, and marked")
	assert.False(b, b.has("#apply"))

	b.fill("worker-memory", "8Gi")
	b.mustPress("#plan")
	assert.Equal(b, "Add 2 machines simulated", b.text("#preview h2"))
	assert.Contains(b, b.text(".document"), "memory: 8Gi")
	assert.Equal(b, 1, p.Run(b, "get", "web").Code, "a plan stores nothing")

	b.mustPress("#apply")
	b.await("#why .badge", "^Ready$")
	stored := describe(b, p, "web").Cluster.Spec
	assert.Equal(b, []string{"local", "1.33", "8Gi", v1.ApprovalManual}, []string{stored.Site, stored.Version, stored.NodeGroups[0].Size.Memory, stored.Approval})

	b.open("new?name=web&site=local&version=1.34")
	require.Equal(b, http.StatusUnprocessableEntity, b.press("#plan"))
	assert.Contains(b, b.text(".findings"), "the namespace has a cluster of this name")
}

func inspect(b *tab, p *harness.Plane) {
	b.open("")
	run(b, chromedp.KeyEvent("/nothing"))
	b.await("#fleet", "No cluster matches")
	b.fill("q", "1.33 we")
	b.await(".fleet tbody", `(?s)web simulated.*Ready.*local.*2/2.*1\.33\.4.*to 1\.35.*2026-06-28`)
	b.load(chromedp.KeyEvent(kb.ArrowDown + "\r"))
	require.Equal(b, "web simulated", b.text("h1"))

	web := describe(b, p, "web")
	require.Len(b, web.Machines, 2)
	for _, machine := range web.Machines {
		assert.Regexp(b, `(?s)Ready.*1\.33\.4 · `+machine.Address, b.text("#group-"+machine.Group+" #machine-"+machine.Name))
	}
	assert.Contains(b, b.text("#facts"), web.Cluster.Status.Endpoint)

	run(b, chromedp.SendKeys(chromedp.CSS("[name=rights]"), "F"))
	config, err := clientcmd.RESTConfigFromKubeConfig(b.download("#download", "web.kubeconfig"))
	require.NoError(b, err)
	var nodes corev1.NodeList
	require.NoError(b, harness.NewClient(b, config).List(b.Context(), &nodes))
	assert.Len(b, nodes.Items, 2)

	b.open("sites")
	assert.Regexp(b, `v1-33-4\s+Not checked\s+1\.33\.4[^v]*1 cluster`, b.text("#site-local"))
	b.open("versions")
	assert.Contains(b, b.text("#pins"), "cluster-api")
	assert.Regexp(b, `1\.33\s+1\s+2026-06-28`, b.text("#minors"))
}

func markupStaysText(b *tab, p *harness.Plane) {
	b.open(webPage)
	web := describe(b, p, "web").Cluster
	require.NoError(b, p.Client(b).Create(b.Context(), &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: web.Namespace, Name: "markup"},
		InvolvedObject: corev1.ObjectReference{Kind: v1.KindManagedCluster, Namespace: web.Namespace, Name: web.Name, UID: web.UID},
		Type:           corev1.EventTypeWarning, Reason: "<i>Odd</i>", Message: markup,
	}))
	for _, how := range []string{"as the page keeps itself current", "as it is loaded"} {
		b.await("#events .message", regexp.QuoteMeta(markup))
		assert.False(b, b.has("#events :is(img, script, i, .message *)"), how)
		assert.Equal(b, "web · Slipway", run(b, chromedp.Title()), how)
		b.open(webPage)
	}

	b.open("new?name=" + url.QueryEscape(`">`+markup))
	require.Equal(b, http.StatusUnprocessableEntity, b.press("#as-yaml"))
	assert.Contains(b, b.text("[name=document]"), "<script>")
	assert.False(b, b.has("main :is(img, script)"))
}

func upgradeAndApprove(b *tab, p *harness.Plane) {
	before := describe(b, p, "web").Machines
	b.open(webPage)
	b.mustPress("#upgrade")
	assert.Equal(b, "1.34", b.text("[name=version]:checked"))
	b.mustPress("#plan")
	assert.Equal(b, "replace "+before[0].Name+"\nreplace "+before[1].Name, b.text(".chips li"))
	assert.Regexp(b, `version: "1.33"\s+version: "1.34"`, b.text(".document :is(del, ins)"))
	assert.Equal(b, "Submit for approval", b.text("#apply"))
	b.mustPress("#apply")

	b.await("#why .badge", "Needs approval")
	held := describe(b, p, "web")
	assert.Equal(b, before, held.Machines, "a held plan touches no machine")
	b.mustPress("#review")
	assert.Contains(b, b.text("#preview"), held.Cluster.Status.HeldPlan.ID)
	b.mustPress("#apply")

	b.await("#why .badge, .tile .faint", `^Ready(\n1\.34\.3 · \S+){2}$`)
	for _, machine := range describe(b, p, "web").Machines {
		assert.Equal(b, "1.34.3", machine.Kubelet)
		assert.True(b, b.has("#machine-"+machine.Name))
	}
}

func onlyTheShownPlan(b *tab, p *harness.Plane) {
	workers := func() int32 { return ptr.Deref(describe(b, p, "web").Cluster.Spec.NodeGroups[0].Replicas, 1) }
	b.open(webPage)
	b.mustPress("#scale")
	b.fill("replicas", "3")
	b.mustPress("#plan")
	assert.Equal(b, "Apply: add 2 machines", b.text("#apply"))

	p.Must(b, "scale", "web", "--replicas", "2", "--wait", "--timeout", harness.Patience.String())
	require.Equal(b, http.StatusConflict, b.press("#apply"))
	assert.EqualValues(b, 2, workers())
	assert.Equal(b, "Apply: add 1 machine", b.text("#apply"))

	// The script only says early what the server holds to.
	b.fill("replicas", "9")
	assert.True(b, b.has("#apply:disabled"))
	run(b, chromedp.RemoveAttribute(chromedp.CSS("#apply"), "disabled"))
	require.Equal(b, http.StatusConflict, b.press("#apply"))
	assert.EqualValues(b, 2, workers())

	b.fill("replicas", "3")
	b.mustPress("#plan")
	b.mustPress("#apply")
	assert.EqualValues(b, 3, workers())
	b.await("#why .badge, #group-default header p", `^Ready\n3 of 3 ready`)
}

func readOnly(operator *tab, p *harness.Plane) {
	before := describe(operator, p, "web").Cluster
	// The fingerprint is a real one, so that only the user's rights stand in the way.
	operator.open(webPage + "/upgrade?version=1.35")
	operator.mustPress("#plan")
	fingerprint := run(operator, chromedp.AttributeValue(chromedp.CSS("#apply"), "value")).Value

	b := (&tab{TB: operator.TB, ctx: operator.ctx}).enter(serve(operator, p, asTenant(operator, p, "--read-only")...).link)
	assert.Equal(b, "Fleet in default", b.text("h1"))
	assert.False(b, b.has("#new"))
	b.mustPress(".fleet tbody a")
	assert.Contains(b, b.text("#group-default"), "3 of 3 ready")
	assert.False(b, b.has("#scale, #upgrade, #download"))

	for _, form := range []struct{ page, action string }{
		{page: webPage + "/upgrade?version=1.35"}, {page: webPage + "/scale"}, {page: webPage + "/approve"}, {page: "new?name=mine&site=local&version=1.34"},
		{page: webPage + "/approve", action: "kubeconfig"},
	} {
		require.Equal(b, http.StatusOK, b.open(form.page))
		run(b, chromedp.Evaluate[bool](fmt.Sprintf(`{
			const form = document.forms[0];
			form.action = %q;
			for (const [name, value] of [["apply", %q], ["ttl", "1h"]]) form.append(Object.assign(document.createElement("input"), {name, value}));
			true
		}`, form.action, fingerprint)))
		assert.Equal(b, http.StatusForbidden, b.press("#plan"), form)
		assert.Contains(b, b.text("main"), "You may not do this", form)
	}
	after := describe(b, p, "web").Cluster
	assert.Equal(b, before.Generation, after.Generation)
	assert.Equal(b, before.Annotations, after.Annotations)
	assert.Equal(b, 1, p.Run(b, "get", "mine").Code)

	for _, page := range []string{"sites", "versions"} {
		require.Equal(b, http.StatusOK, b.open(page))
		assert.Contains(b, b.text("main"), "may not read them")
	}
}
