//go:build openstack

package magnum

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/test/harness"
)

const (
	fleetSize             = 1000
	listTarget, getTarget = 100, 50
	connections, loadTime = 8, 10 * time.Second
	// Magnum's figures with its trustee domain cached, which is nearer to its later releases. They are not from this run.
	cachedList, cachedRate = 11.6, 37
)

func BenchmarkBesideMagnum(b *testing.B) {
	c := startCloud(b, "--magnum")
	ours := c.as(b, "alice")
	theirs := ours
	theirs.url = strings.TrimSuffix(ours.sdk("").Endpoint, "/v1/")
	require.NotEqual(b, ours.url, theirs.url)
	var paths [2]string
	for i, side := range []caller{ours, theirs} {
		paths[i] = side.create(object{"name": "c", "cluster_template_id": side.template(object{"labels": object{"kube_tag": "v1.34.3"}})})
		side.await(paths[i], "CREATE_COMPLETE")
	}
	c.copyOurs(b, keyOf(ours.must("GET "+paths[0], nil)))
	c.copyMagnums(b)

	ourList, theirList := ours.timeList(9), theirs.timeList(3)
	ourRate, theirRate := ours.rate(paths[0]), theirs.rate(paths[1])
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\n%d clusters\tSlipway\tMagnum\ttimes as fast\ttarget\tagainst the cached figure\n", fleetSize)
	fmt.Fprintf(table, "the list, s\t%.3f\t%.1f\t%.0f\t%d\t%.0f\n", ourList, theirList, theirList/ourList, listTarget, cachedList/ourList)
	fmt.Fprintf(table, "one GET, requests/s\t%.0f\t%.1f\t%.0f\t%d\t%.0f\n", ourRate, theirRate, ourRate/theirRate, getTarget, ourRate/cachedRate)
	require.NoError(b, table.Flush())
	assert.GreaterOrEqual(b, theirList/ourList, float64(listTarget))
	assert.GreaterOrEqual(b, ourRate/theirRate, float64(getTarget))
}

// copyOurs makes paused copies, which get no machines.
func (c *cloud) copyOurs(b *testing.B, key client.ObjectKey) {
	var first v1.ManagedCluster
	require.NoError(b, c.admin.Get(b.Context(), key, &first))
	const idLabel = "slipway.dev/magnum-uuid"
	for i := 1; i < fleetSize; i++ {
		twin, id := first.DeepCopy(), uuid.NewString()
		twin.ObjectMeta = metav1.ObjectMeta{Namespace: key.Namespace, Name: fmt.Sprintf("kube-%05d", i), Labels: twin.Labels, Annotations: twin.Annotations}
		for name, value := range twin.Annotations {
			twin.Annotations[name] = strings.ReplaceAll(value, first.Labels[idLabel], id)
		}
		twin.Labels[idLabel], twin.Spec.Paused = id, new(true)
		require.NoError(b, c.admin.Create(b.Context(), twin))
	}
	harness.Eventually(b, func(t *assert.CollectT) {
		assert.Equal(t, fleetSize-1, strings.Count(c.plane.Must(b, "get", "-n", key.Namespace).Stdout, "is paused"))
	})
}

func (c *cloud) copyMagnums(b *testing.B) {
	var script strings.Builder
	script.WriteString("BEGIN; CREATE TEMP TABLE c AS SELECT * FROM cluster; CREATE TEMP TABLE g AS SELECT * FROM nodegroup;\n")
	for range fleetSize - 1 {
		fmt.Fprintf(&script, `UPDATE c SET id = id + 1, uuid = '%[1]s'; INSERT INTO cluster SELECT * FROM c;
UPDATE g SET id = id + 2, cluster_id = '%[1]s', uuid = printf('%%08d', id + 2) || substr(uuid, 9); INSERT INTO nodegroup SELECT * FROM g;
`, uuid.NewString())
	}
	c.lab.SQL(b, "magnum", script.String()+"COMMIT;")
}

// timeList returns the median, with the client's decoding.
func (c caller) timeList(rounds int) float64 {
	seconds := make([]float64, rounds)
	for i := range seconds {
		started := time.Now()
		listed := c.must("GET /v1/clusters", nil)["clusters"]
		seconds[i] = time.Since(started).Seconds()
		require.Len(c, listed, fleetSize)
	}
	slices.Sort(seconds)
	return seconds[rounds/2]
}

func (c caller) rate(path string) float64 {
	var answered atomic.Int64
	var load errgroup.Group
	started := time.Now()
	for range connections {
		load.Go(func() error {
			connection := &http.Client{Transport: &http.Transport{}}
			defer connection.CloseIdleConnections()
			request, _ := http.NewRequestWithContext(c.Context(), http.MethodGet, c.url+path, nil)
			request.Header = http.Header{"X-Auth-Token": {c.token}, "Openstack-Api-Version": {c.version}}
			for time.Since(started) < loadTime {
				answer, err := connection.Do(request)
				if err != nil {
					return err
				}
				_, err = io.Copy(io.Discard, answer.Body)
				if err = errors.Join(err, answer.Body.Close()); err != nil || answer.StatusCode != http.StatusOK {
					return errors.Join(err, errors.New(answer.Status))
				}
				answered.Add(1)
			}
			return nil
		})
	}
	require.NoError(c, load.Wait())
	return float64(answered.Load()) / time.Since(started).Seconds()
}
