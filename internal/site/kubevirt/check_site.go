package kubevirt

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/kube"
)

// CheckSite implements site.Connection.
func (c *connection) CheckSite(ctx context.Context, r finding.Report, at *v1.SiteSpec) {
	settings := at.KubeVirt
	host, err := c.reach(ctx, at)
	if !kube.Checked(r, "the site", err) {
		return
	}
	checkKubeVirt(ctx, r, host)
	_, err = kube.List[kube.Object](ctx, host, dataVolumes, kube.Query{Namespace: settings.Namespace, Name: rootDisk})
	kube.Installed(r, "the Containerized Data Importer", "install it in the host cluster, since it makes the machines' disks", err)
	if settings.Namespace != "" {
		found, err := kube.List[kube.Object](ctx, host, namespaces, kube.Query{Name: settings.Namespace})
		if kube.Checked(r, "the namespace", err) && len(found) == 0 {
			r.Error("the host cluster has no namespace "+settings.Namespace, "make it there")
		}
	}
	if settings.Server != "" {
		checkRights(ctx, r, host, settings.Namespace)
	}
	if classes, err := kube.List[kube.Object](ctx, host, storageClasses, kube.Query{}); kube.Checked(r, "the storage class", err) {
		checkClass(r, classes, settings.StorageClass)
		for _, name := range settings.AllowedStorageClasses {
			// It stops only the clusters that choose it.
			checkClass(r.Gently(), classes, name)
		}
	}
	for _, network := range at.Networks {
		checkAttachment(ctx, r, host, network, settings.Namespace)
	}
}

func checkKubeVirt(ctx context.Context, r finding.Report, host *kube.Cluster) {
	const cure = "install its operator and a KubeVirt object in the host cluster"
	switch found, err := kube.List[object](ctx, host, installations, kube.Query{}); {
	case !kube.Installed(r, "KubeVirt", cure, err):
	case len(found) == 0:
		r.Error("KubeVirt is not installed", cure)
	case !found[0].Status.Conditions.Get("Available").IsTrue():
		r.Error("KubeVirt is not available"+found[0].Status.Conditions.Get("Available").Because(), "see why, in the host cluster: kubectl describe kubevirt -n "+finding.Printable(found[0].Namespace))
	}
}

// defaultClass is the one that CDI takes for a disk that names none, or "".
func defaultClass(classes []kube.Object) string {
	for _, mark := range []string{"storageclass.kubevirt.io/is-default-virt-class", "storageclass.kubernetes.io/is-default-class"} {
		if i := slices.IndexFunc(classes, func(class kube.Object) bool { return class.Annotations[mark] == "true" }); i >= 0 {
			return classes[i].Name
		}
	}
	return ""
}

func checkClass(r finding.Report, classes []kube.Object, name string) {
	if known := kube.Names(classes); name == "" && defaultClass(classes) == "" {
		r.Error("the host cluster has no default storage class", "mark one there, or name one in the Site's kubevirt.storageClass")
	} else if name != "" && !slices.Contains(known, name) {
		r.Error("the host cluster has no storage class "+finding.Quote(name), site.PickOr(name, known, "make it there"))
	}
}

// checkAttachment is given the VMs' namespace. Where that is each cluster's own, the Site's check has none.
func checkAttachment(ctx context.Context, r finding.Report, host *kube.Cluster, network v1.SiteNetwork, vmNamespace string) {
	namespace, name := attachmentOf(network)
	if namespace == "" {
		namespace = vmNamespace
	}
	found, err := kube.List[kube.Object](ctx, host, attachments, kube.Query{Namespace: namespace})
	if known := kube.Names(found); kube.Installed(r, "Multus", "install it in the host cluster, or leave the Site's networks out", err) && namespace != "" && !slices.Contains(known, name) {
		r.Error(fmt.Sprintf("namespace %s has no NetworkAttachmentDefinition %s", namespace, finding.Quote(name)), site.PickOr(name, known, "make it there"))
	}
}

// providerRights are those that the provider uses in the VMs' namespace.
var providerRights = []struct {
	resource schema.GroupVersionResource
	verbs    []string
}{
	{vms, []string{"get", "create", "update", "delete"}},
	{instances, []string{"get", "delete"}},
	{dataVolumes, []string{"get"}},
	{kube.Core("secrets"), []string{"get", "create", "update", "delete"}},
	{services, []string{"get", "create", "delete"}},
}

func checkRights(ctx context.Context, r finding.Report, host *kube.Cluster, namespace string) {
	for _, right := range providerRights {
		var lacking []string
		for _, verb := range right.verbs {
			may, err := host.May(ctx, authorizationv1.ResourceAttributes{Namespace: namespace, Verb: verb, Group: right.resource.Group, Resource: right.resource.Resource})
			if !kube.Checked(r, "what the kubeconfig may do", err) {
				return
			}
			if !may {
				lacking = append(lacking, verb)
			}
		}
		if lacking != nil {
			r.Error(fmt.Sprintf("the kubeconfig's user may not %s %s in namespace %s", strings.Join(lacking, ", "), right.resource.GroupResource(), namespace),
				"bind it to the roles in examples/kubevirt/host-cluster")
		}
	}
}

// CheckImage implements site.Connection. It is the host's nodes that pull it, through mirrors and with logins that the manager does not have.
func (*connection) CheckImage(_ context.Context, r finding.Report, _ *v1.SiteSpec, image v1.NodeImageSpec) {
	repository, tag, _ := splitRef(image.Ref)
	site.CheckMarks(r, image.Ref, "the tag v"+image.Version, []site.Mark{{Kind: "tag", Text: tag}, {Kind: "name", Text: path.Base(repository)}}, image)
}
