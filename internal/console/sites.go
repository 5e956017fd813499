package console

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"go4.org/netipx"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// A pool is worth a warning once this many tenths of it are taken.
const crowdedTenths = 8

var notChecked = badge{"Not checked", quiet}

type shownSite struct {
	Name, Kind string
	State      badge
	Message    string
	Clusters   int
	Networks   []shownNetwork
	Images     []shownImage
}

type shownNetwork struct {
	v1.SiteNetwork
	Pools []pool
}

type pool struct {
	Label       string
	Entries     []string
	Taken, Size int
	Tone        tone
}

type shownImage struct {
	Name string
	v1.NodeImageSpec
	State     badge
	Message   string
	EndOfLife deadline
	Clusters  int
}

type sitesPage struct {
	Sites   []shownSite
	Allowed bool
}

func (c *Console) sites(w http.ResponseWriter, r *http.Request) error {
	var sites v1.SiteList
	var revisions v1.ClusterRevisionList
	images, seesImages, imagesErr := c.images(r.Context())
	allowed, err := unlessForbidden(cmp.Or(imagesErr, c.Manager.List(r.Context(), &sites), c.Manager.List(r.Context(), &revisions)))
	if err != nil {
		return err
	}
	content := sitesPage{Allowed: allowed && seesImages}
	for _, at := range sites.Items {
		shown := shownSite{Name: at.Name, Clusters: len(review.Users(spec.Ref(&at), revisions.Items)), Networks: networksOf(at.Spec.Networks, revisions.Items)}
		if provider, _ := c.Manager.Providers.For(&at.Spec); provider != nil {
			shown.Kind = provider.Kind()
		}
		shown.State, shown.Message = c.siteBadge(at.Generation, at.Status)
		for _, image := range slices.Backward(images) {
			if image.Spec.Site == at.Name {
				shown.Images = append(shown.Images, c.showImage(&image, revisions.Items))
			}
		}
		content.Sites = append(content.Sites, shown)
	}
	c.render(w, http.StatusOK, page{Template: "sites", Section: "sites", Title: "Sites", Content: content})
	return nil
}

func (c *Console) showImage(image *v1.NodeImage, revisions []v1.ClusterRevision) shownImage {
	shown := shownImage{
		Name: image.Name, NodeImageSpec: spec.DefaultImage(image.Spec), Clusters: len(review.Users(spec.Ref(image), revisions)),
		EndOfLife: deadlineOf(c.Catalogue.KubernetesEndOfLife(image.Spec.Version), endOfLifeNotice, time.Now()),
	}
	shown.State, shown.Message = c.siteBadge(image.Generation, image.Status)
	return shown
}

// siteBadge does not pass off as checked what a simulated plane has only taken on trust.
func (c *Console) siteBadge(generation int64, status v1.Status) (badge, string) {
	state, message := checkBadge(generation, status)
	if c.Simulated && state.Tone == good {
		return notChecked, "The plane is simulated, and asks the site nothing."
	}
	return state, message
}

// checkBadge says what the manager's checks made of a Site, a NodeImage or the Stack.
func checkBadge(generation int64, status v1.Status) (badge, string) {
	switch ready := meta.FindStatusCondition(status.Conditions, v1.ConditionReady); {
	case ready == nil, status.ObservedGeneration != generation:
		return badge{v1.ConditionReconciling, busy}, "waiting for the manager"
	case ready.Reason == v1.ReasonNotChecked:
		return notChecked, ready.Message
	case ready.Status == metav1.ConditionTrue:
		return badge{v1.ConditionReady, good}, ready.Message
	case meta.IsStatusConditionTrue(status.Conditions, v1.ConditionStalled):
		return badge{v1.ConditionStalled, bad}, ready.Message
	default:
		return badge{v1.ConditionReconciling, busy}, ready.Message
	}
}

// networksOf counts the addresses of every cluster, since two Sites may describe one network.
func networksOf(networks []v1.SiteNetwork, revisions []v1.ClusterRevision) (shown []shownNetwork) {
	var held []string
	for _, revision := range revisions {
		reserved := revision.Spec.Reserved
		held = append(held, slices.Concat([]string{reserved.Endpoint}, reserved.NodeAddresses, reserved.ServiceAddresses)...)
	}
	taken := spec.Addresses(held...)
	for _, network := range networks {
		own := shownNetwork{SiteNetwork: network}
		for _, p := range []pool{
			{Label: "API endpoints", Entries: network.EndpointAddresses}, {Label: "Machines", Entries: network.NodeAddresses}, {Label: "Services", Entries: network.ServiceAddresses},
		} {
			all := spec.Addresses(p.Entries...)
			switch p.Size, p.Taken = sizeOf(all), sizeOf(spec.Shared(all, taken)); {
			case p.Size == 0:
				continue
			case p.Taken == p.Size:
				p.Tone = bad
			case p.Taken*10 >= p.Size*crowdedTenths:
				p.Tone = warning
			default:
				p.Tone = busy
			}
			own.Pools = append(own.Pools, p)
		}
		shown = append(shown, own)
	}
	return shown
}

func sizeOf(set *netipx.IPSet) (size int) {
	for _, prefix := range set.Prefixes() {
		size += 1 << (prefix.Addr().BitLen() - prefix.Bits())
	}
	return size
}
