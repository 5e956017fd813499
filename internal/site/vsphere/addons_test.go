package vsphere_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
	"gopkg.in/gcfg.v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
	"github.com/slipway-k8s/slipway/internal/site/vsphere"
	"github.com/slipway-k8s/slipway/internal/site/vsphere/vspheretest"
)

// The keys are those of pkg/common in the cloud controller v1.31 to v1.36 and the storage driver v3.7.
func TestTheDriversGetTheirLoginAndVerifyTheServer(t *testing.T) {
	l, thumbprint := offlineLab(t), strings.Repeat("AB:", 31)+"AB"
	revision := l.Start().Revision
	secret := site.Credentials{
		vsphere.KeyServer: []byte(l.settings.Server), vsphere.KeyUsername: []byte(vspheretest.User),
		vsphere.KeyPassword: []byte(vspheretest.Password), vsphere.KeyThumbprint: []byte(thumbprint),
	}
	files, _ := sitetest.WorkloadFiles(t, provider, revision, secret)
	require.YAMLEq(t, fmt.Sprintf(`{
		global: {port: 1, thumbprint: %q, secretName: vsphere-credentials, secretNamespace: kube-system},
		vcenter: {127.0.0.1: {server: 127.0.0.1, datacenters: [/DC0]}},
		nodes: {excludeInternalNetworkSubnetCidr: 192.0.2.10/32, excludeExternalNetworkSubnetCidr: 192.0.2.10/32}}`, thumbprint), files["kube-system/cloud-config/vsphere.conf"])
	const login, driverFile = "kube-system/vsphere-credentials/", "vmware-system-csi/vsphere-config-secret/csi-vsphere.conf"
	require.Equal(t, says("127.0.0.1", vspheretest.User, vspheretest.Password), says(files[login+"server_0"], files[login+"username_0"], files[login+"password_0"]))

	type server struct{ Port, User, Password, Datacenters string }
	var driver struct {
		Global struct {
			ID         string `gcfg:"cluster-id"`
			Thumbprint string
		}
		VirtualCenter map[string]*server
	}
	require.NoError(t, gcfg.ReadStringInto(&driver, files[driverFile]))
	require.Equal(t, says(revision.ID, thumbprint), says(driver.Global.ID, driver.Global.Thumbprint))
	require.Equal(t, map[string]*server{"127.0.0.1": {"1", vspheretest.User, vspheretest.Password, "/DC0"}}, driver.VirtualCenter)

	secret[vsphere.KeyUsername] = []byte("svc")
	_, err := provider.Addons(revision).Setup(secret)
	require.ErrorContains(t, err, "NAME@DOMAIN")
	revision.Cluster.Addons.Storage.Enabled = new(false)
	files, _ = sitetest.WorkloadFiles(t, provider, revision, secret)
	require.NotContains(t, files, driverFile)
}

func TestAWorkloadsLoginWantsItsOwnPrivileges(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	asked := request{Site: &l.Site.Spec, Workloads: true, Thumbprint: l.Thumbprint()}
	_, _, err := l.logIn(asked, "GOVC_USERNAME", "svc")
	require.ErrorContains(t, err, "NAME@DOMAIN")

	l.Cause(trouble{Denied: says("VirtualMachine.Inventory.Delete", "Datastore.AllocateSpace")})
	_, findings, err := l.logIn(asked)
	require.NoError(t, err)
	sitetest.RequireFindings(t, findings)

	l.Cause(trouble{Denied: says("Cns.Searchable", "VirtualMachine.Config.AddExistingDisk")})
	_, findings, _ = l.logIn(asked)
	sitetest.RequireFindings(t, findings, "-role SlipwayVolumeSearch -propagate=false '/'", "-role SlipwayWorkloads '/DC0/vm/kubernetes'")
	require.NotRegexp(t, "Inventory|Interact", sitetest.Sentences(findings))
}

// keepTo takes a datastore from the hosts of the other compute cluster.
func (l lab) keepTo(datastore, otherCluster string) {
	ref := vspheretest.Must(l.Finder.Datastore(l.T.Context(), datastore))(l.T).Reference()
	l.editHosts(otherCluster+"/*H*", func(host *simulator.HostSystem) {
		host.Datastore = slices.DeleteFunc(slices.Clone(host.Datastore), func(has types.ManagedObjectReference) bool { return has == ref })
	})
}

func TestClassesAreOfTheDatastoresThatAllHostsHave(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	classes := func() []string {
		return sitetest.Classes(provider.Addons(l.Review(t.Context()).Clusters[0].Revision).Disks)
	}
	l.Web.Zone = "west"
	require.Equal(t, says("LocalDS_0*", "LocalDS_1"), classes())
	l.keepTo("LocalDS_0", "DC0_C1")
	require.Equal(t, says("LocalDS_1*"), classes())
	l.keepTo("LocalDS_1", "DC0_C0")
	l.Expect("warning spec.addons.storage: none of the Site's datastores is on all")
	l.Cluster.Spec.Addons.Storage.Enabled = new(false)
	l.Expect()
}

func TestARunningClustersClassesStay(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.keepTo("LocalDS_0", "DC0_C1")
	revision := l.Start().Revision
	url := provider.Addons(revision).Disks.Types[0].Parameters["datastoreurl"]
	l.editDatastore(func(d *types.DatastoreSummary) { require.Equal(t, d.Url, url); d.Url = "" })
	require.Equal(t, revision.Facts, l.connect().(site.Inspector).Facts(t.Context(), new(finding.List).About(v1.ObjectRef{}), revision), "a datastore that is away")

	l.Web.Zone = "west"
	l.Expect("datastore LocalDS_0 would not be on all of the cluster's hosts")
}
