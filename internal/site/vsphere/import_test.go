package vsphere_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/slipway-k8s/slipway/internal/disk/disktest"
	"github.com/slipway-k8s/slipway/internal/image/imagetest"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/vsphere/vspheretest"
)

func TestImport(t *testing.T) {
	t.Parallel()
	l, raw := newLab(t), disktest.Raw(t, imagetest.Version)
	file, cloud := imagetest.OVA(t, raw), imagetest.Cloud{Provider: provider, Site: &l.Site.Spec, Login: l.Secret.Login()}
	everything := func() (names []string) {
		for _, found := range vspheretest.Must(l.Finder.VirtualMachineList(t.Context(), "/DC0/vm/..."))(t) {
			names = append(names, found.Name())
		}
		return names
	}
	_, err := cloud.Import(t, raw, "")
	require.ErrorContains(t, err, "vSphere takes an OVA")

	// Neither a clone, which has the notes, nor a namesake is the import's to delete.
	sum := imagetest.Sum(imagetest.Read(t, file))
	l.AddVM("kubernetes", vm{Name: "clone", Annotation: site.Origin{SHA256: sum, Version: "1.0.0", OS: "ubuntu", Arch: "amd64"}.String()})
	l.AddVM("templates", vm{Name: site.StagingName(sum)})
	before := everything()
	for want, cause := range map[string]trouble{
		"lacks VApp.Import on ":                    {Denied: []string{"VApp.Import"}},
		"datastore has no room":                    {Faults: faults{"ImportVApp": &types.NoDiskSpace{}}},
		"for want of VirtualMachine.Config.Rename": {Faults: faults{"Rename_Task": &types.NoPermission{PrivilegeId: "VirtualMachine.Config.Rename"}}},
	} {
		l.Cause(cause)
		_, err := cloud.Import(t, file, "")
		require.ErrorContains(t, err, want)
		require.ElementsMatch(t, before, everything())
	}
	l.Cause(trouble{})
	cloud.Conform(t, file, everything)
}
