package cli

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/internal/versions"
)

var clusterctlProviders = schema.GroupVersionResource{Group: "clusterctl.cluster.x-k8s.io", Version: "v1alpha3", Resource: "providers"}

// checkManager checks a manager's Stack, or else clusterctl's inventory, or else the built-in Cluster API.
func (a *app) checkManager(ctx context.Context, c *pinsCheck) error {
	m, err := a.connect()
	if err != nil {
		return err
	}
	stored := &v1.Stack{ObjectMeta: metav1.ObjectMeta{Name: v1.StackName}}
	err = m.Get(ctx, stackKey, stored)
	if err == nil {
		a.sayf("Checking the pins that are in force in the manager's Stack.")
		c.judgeStack(operate.InForce(stored))
		return nil
	} else if !apierrors.IsNotFound(err) {
		return err
	}

	providers, err := m.inventory(ctx)
	if err != nil {
		return err
	}
	server, err := discovery.NewDiscoveryClientForConfig(m.Config)
	if err != nil {
		return err
	}
	if len(providers) > 0 {
		kubernetes, err := server.ServerVersion()
		if err != nil {
			return err
		}
		a.sayf("Checking the providers that clusterctl installed.")
		c.judgeInventory(providers, kubernetes.GitVersion)
		return nil
	}

	if _, err := server.ServerResourcesForGroupVersion(v1.GroupVersion.String()); apierrors.IsNotFound(err) {
		return refuse("%s has neither Slipway nor providers that clusterctl installed; name a manager with --kubeconfig, or give NAME@VERSION", m.Config.Host)
	} else if err != nil {
		return err
	}
	a.sayf("The manager has no Stack. Checking the Cluster API that is built into this slipway.")
	c.judgeStack(stored)
	return nil
}

func (m *manager) inventory(ctx context.Context) ([]versions.Installed, error) {
	untyped, err := dynamic.NewForConfig(m.Config)
	if err != nil {
		return nil, err
	}
	list, err := untyped.Resource(clusterctlProviders).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	var providers []versions.Installed
	for _, item := range list.Items {
		field := func(name string) string {
			value, _, _ := unstructured.NestedString(item.Object, name)
			return value
		}
		providers = append(providers, versions.Installed{Type: field("type"), Name: field("providerName"), Version: field("version")})
	}
	return providers, nil
}

func (c *pinsCheck) judgeInventory(providers []versions.Installed, kubernetes string) {
	report := c.findings.About(v1.ObjectRef{})
	c.pins = c.catalogue.PinsOfInventory(report, providers)
	// Vendors add their own suffixes, as in v1.35.2-eks-4f2a.
	if v, err := utilversion.ParseGeneric(kubernetes); err != nil {
		report.Warn("not checked: the management cluster, whose version is "+finding.Quote(kubernetes), "give its version and the providers' as NAME@VERSION")
	} else if strings.Contains(kubernetes, "+k3s") {
		c.pins["k3s"] = kubernetes
	} else {
		c.pins["management-kubernetes"] = fmt.Sprintf("v%d.%d.%d", v.Major(), v.Minor(), v.Patch())
	}
	c.judge(c.catalogue.CheckInventory, unplaced(&c.findings))
}
