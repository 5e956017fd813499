package magnum

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/google/uuid"
	kubeletapis "k8s.io/kubelet/pkg/apis"
	"k8s.io/utils/ptr"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/magnum/label"
	"github.com/slipway-k8s/slipway/internal/magnum/wire"
	"github.com/slipway-k8s/slipway/internal/spec"
)

func (c *call) createGroup(ctx context.Context) (any, error) {
	var asked groupRequest
	if err := c.decode(&asked); err != nil {
		return nil, err
	}
	found, err := c.namedCluster(ctx, ownProject)
	if err != nil {
		return nil, err
	}
	count := int32(ptr.Deref(asked.Count, 1))
	g := group{
		UUID: uuid.NewString(), Name: string(asked.Name), Status: creating.is(inProgress), Stamps: wire.Stamps{Created: wire.Now()},
		Flavor: cmp.Or(asked.Flavor, found.Groups[1].Flavor), Image: cmp.Or(asked.Image, found.Groups[1].Image), VolumeSize: cmp.Or(asked.VolumeSize, found.Groups[1].VolumeSize),
	}
	if len(asked.Labels) > 0 {
		g.Labels = inherit(asked.Labels, asked.MergeLabels, found.Labels)
	}
	if asked.Role == "master" {
		return nil, wire.Invalid("role", "a cluster has one group of masters; resize %s", masters)
	}
	if err := cmp.Or(required("name", g.Name != ""), checkVolumeSize(g.VolumeSize), found.mayGain(g.Name), asked.check(g.Name, count), c.checkCount(found, &g, count)); err != nil {
		return nil, err
	}

	var j judgement
	labels := found.labelsOf(&g)
	label.Set(asked.Labels).Check(j.of("labels"))
	own := workersOf(&g, c.withDefaults(labels), c.flavor(ctx, j.of("flavor_id"), g.Flavor, labels))
	own.Role = string(asked.Role)
	// Otherwise it has the cluster's, whatever that name has come to mean.
	var image *v1.OwnImage
	if asked.Image != "" || asked.Labels[label.KubeTag.Name] != "" {
		image = new(c.image(ctx, &j, g.Image, labels, found.object.Spec.Version))
	}
	if err := j.verdict(); err != nil {
		return nil, err
	}
	borrowed, err := c.borrowServerGroup(ctx, found, &g, own.OpenStack)
	if err != nil {
		return nil, err
	}
	k, err := c.operate(ctx, found, func(k *cluster) error {
		if err := k.mayGain(g.Name); err != nil {
			return err
		}
		added := g
		k.begin()
		k.add(&added)
		k.object.Spec.NodeGroups = append(k.object.Spec.NodeGroups, *own.DeepCopy())
		if k.Warnings, k.Loans = j.warnings(), append(k.Loans, borrowed...); image != nil {
			k.giveImage(k.specOf(g.Name), *image)
		}
		k.configure(&added, asked.groupSettings)
		return k.setCount(&added, count, c.settings.DefaultLabels)
	})
	if err != nil {
		c.giveBack(ctx, borrowed)
	}
	return c.replyWithGroup(ctx, k, g.UUID, err)
}

func (k *cluster) mayGain(name string) error {
	if k.group(name) != nil {
		return wire.Errorf(http.StatusConflict, "A node group with name %s already exists in the cluster %s", name, k.Name)
	} else if k.Status == creating.is(inProgress) {
		return wire.Errorf(http.StatusConflict, "The cluster %s is still being made; add the group once it is CREATE_COMPLETE", k.Name)
	}
	return nil
}

func (s groupSettings) check(name string, count int32) error {
	var j judgement
	if least := int32(ptr.Deref(s.Min, 0)); least > count {
		j.of("min_node_count").Error(fmt.Sprintf("%d is more than the node_count of %s, %d", least, name, count), "lower it, or resize first")
	}
	if s.Max != nil && int32(*s.Max) < count {
		j.of("max_node_count").Error(fmt.Sprintf("%d is less than the node_count of %s, %d", *s.Max, name, count), "raise it, or resize first")
	}
	spec.ValidateNodeLabels(j.of("node_labels"), s.NodeLabels)
	spec.ValidateTaints(j.of("node_taints"), s.Taints)
	for _, key := range slices.Sorted(maps.Keys(s.NodeLabels)) {
		domain, _, _ := strings.Cut("."+key, "/")
		if key == nodeGroupLabel || (strings.HasSuffix(domain, ".kubernetes.io") || strings.HasSuffix(domain, ".k8s.io")) && !kubeletapis.IsKubeletLabel(key) {
			j.of("node_labels").Error(finding.Quote(key)+" is reserved", "choose another prefix")
		}
	}
	if j.Refused() {
		return wire.Errorf(http.StatusConflict, "%s", j.Summary())
	}
	return nil
}

func (k *cluster) configure(g *group, settings groupSettings) {
	g.Min, g.Max = int32(ptr.Deref(settings.Min, 0)), settings.Max
	if own := k.specOf(g.Name); own != nil {
		own.Labels, own.Taints = label.Set{nodeGroupLabel: g.Name}.Over(label.Set(settings.NodeLabels)), settings.Taints
	}
}

// changeGroup is operate for the path's group.
func (c *call) changeGroup(ctx context.Context, edit func(*cluster, *group) error) (*cluster, error) {
	found, err := c.namedCluster(ctx, ownProject)
	if err != nil {
		return nil, err
	}
	return c.operate(ctx, found, func(k *cluster) error {
		g, err := k.findGroup(c.r.PathValue("group"))
		if err != nil {
			return err
		}
		return edit(k, g)
	})
}

func (c *call) patchGroup(ctx context.Context) (any, error) {
	patch, err := c.patch()
	if err != nil {
		return nil, err
	}
	k, err := c.changeGroup(ctx, func(k *cluster, g *group) error {
		count, own := k.countOf(g.Name), k.specOf(g.Name)
		settings, _, err := wire.Apply(patch, k.settingsOf(g))
		if err := cmp.Or(err, settings.check(g.Name, count)); err != nil {
			return err
		} else if own == nil && len(settings.NodeLabels)+len(settings.Taints) > 0 {
			return wire.Errorf(http.StatusBadRequest, "Nodegroup %s takes no labels or taints", g.Name)
		}
		k.begin(g)
		if k.configure(g, settings); g.Autoscale != nil {
			g.Autoscale = k.boundsOf(g, count, g.Autoscale, c.settings.DefaultLabels)
		} else if own != nil && own.Autoscale != nil {
			own.Autoscale = k.boundsOf(g, count, own.Autoscale, c.settings.DefaultLabels)
		}
		return nil
	})
	return c.replyWithGroup(ctx, k, c.r.PathValue("group"), err)
}

func (c *call) deleteGroup(ctx context.Context) (any, error) {
	_, err := c.changeGroup(ctx, func(k *cluster, g *group) error {
		if g.isDefault() {
			return wire.Errorf(http.StatusBadRequest, "Deleting a default nodegroup is not supported; resize it instead")
		}
		k.begin(g)
		g.Status = deleting.is(inProgress)
		k.object.Spec.NodeGroups = slices.DeleteFunc(k.object.Spec.NodeGroups, func(own v1.NodeGroup) bool { return own.Name == g.Name })
		k.dropUnusedImages()
		return nil
	})
	return nil, err
}
