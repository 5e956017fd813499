package console

import (
	"cmp"
	"slices"
	"time"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/internal/versions"
)

// How long before a day the fleet warns of it. A cluster renews its own certificates at 30 days.
const (
	certificateNotice = 30
	endOfLifeNotice   = 90
)

// tone is a class of the style sheet. No page says anything by colour alone.
type tone string

const (
	good    tone = "good"
	busy    tone = "busy"
	warning tone = "warning"
	bad     tone = "bad"
	quiet   tone = "quiet"
)

// badge is a state in a word or two.
type badge struct {
	Label string
	Tone  tone
}

// deadline is a day on which something runs out.
type deadline struct {
	// Day is empty if it is not known.
	Day string
	// Distance is as in "in 12 days".
	Distance string
	Tone     tone
}

func deadlineOf(day string, notice int, now time.Time) deadline {
	when, err := time.Parse(time.DateOnly, day)
	if err != nil {
		return deadline{Tone: quiet}
	}
	switch days := int(when.Sub(now.Truncate(24*time.Hour)) / (24 * time.Hour)); {
	case days < 0:
		return deadline{day, finding.Count(-days, "day") + " ago", bad}
	case days == 0:
		return deadline{day, "today", bad}
	case days <= notice:
		return deadline{day, "in " + finding.Count(days, "day"), warning}
	default:
		return deadline{day, "in " + finding.Count(days, "day"), quiet}
	}
}

// summary is a cluster at a glance.
type summary struct {
	*v1.ManagedCluster
	Why                     operate.Explanation
	State                   badge
	EndOfLife, Certificates deadline
	// Upgrades are the versions that it can move to, oldest first.
	Upgrades []string
}

func summarize(cluster *v1.ManagedCluster, images []v1.NodeImage, catalogue *versions.Catalogue, now time.Time) summary {
	s := summary{ManagedCluster: cluster, Why: operate.ExplanationOf(cluster), Upgrades: upgradesOf(cluster, images)}
	s.State = stateBadge(s.Why)
	s.EndOfLife = deadlineOf(catalogue.KubernetesEndOfLife(oldestVersion(cluster)), endOfLifeNotice, now)
	s.Certificates = deadlineOf(cluster.Status.CertificatesExpire, certificateNotice, now)
	return s
}

func stateBadge(why operate.Explanation) badge {
	switch {
	case why.Reason == v1.ReasonAwaitingApproval:
		return badge{"Needs approval", warning}
	case why.Reason == v1.ReasonPaused:
		return badge{"Paused", quiet}
	case why.State == v1.ConditionStalled:
		return badge{why.State, bad}
	case why.State == v1.ConditionReady:
		return badge{why.State, good}
	case why.Reason == v1.ReasonNodeDown, why.Reason == v1.ReasonUnreachable:
		return badge{"Degraded", warning}
	case why.Reason == v1.ReasonDeleting:
		return badge{"Deleting", busy}
	}
	return badge{why.State, busy}
}

// oldestVersion is that of the group which lags most, since its life ends first.
func oldestVersion(cluster *v1.ManagedCluster) string {
	oldest := cluster.Status.Version
	for _, group := range cluster.Status.NodeGroups {
		if group.Version != "" && versions.Compare(group.Version, oldest) < 0 {
			oldest = group.Version
		}
	}
	return oldest
}

// Site is known from the spec before the manager has looked.
func (s summary) Site() string { return cmp.Or(s.Status.Site, s.Spec.Site) }

// Newest is the furthest version that the cluster can move to, if there is any.
func (s summary) Newest() string {
	if len(s.Upgrades) == 0 {
		return ""
	}
	return s.Upgrades[len(s.Upgrades)-1]
}

func (s summary) needsAttention() bool {
	return s.State.Tone == bad || s.State.Tone == warning || s.Certificates.Tone != quiet
}
func (s summary) isChanging() bool     { return s.State.Tone == busy }
func (s summary) nearsEndOfLife() bool { return s.EndOfLife.Tone != quiet }
func (s summary) canUpgrade() bool     { return len(s.Upgrades)+len(s.Status.Updates) > 0 }

// rank is lowest for the cluster to look at first.
func (s summary) rank() int {
	return slices.Index([]bool{
		s.State.Tone == bad, s.Certificates.Tone == bad, s.needsAttention(), s.isChanging(),
		s.EndOfLife.Tone == bad, s.nearsEndOfLife(), s.canUpgrade(), true,
	}, true)
}
