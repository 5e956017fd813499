package workload

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/names"
)

const probeTimeout = time.Second

// ProbeBehindVirtualIP tells an address that no machine holds from API servers that are down. The holder is the program that should hold it.
func ProbeBehindVirtualIP(ctx context.Context, machines []explain.Machine, endpoint clusterv1.APIEndpoint, holder string) (evidence []string) {
	machines = slices.DeleteFunc(slices.Clone(machines), func(m explain.Machine) bool { return m.Group != names.ControlPlane || m.Address == "" })
	var atEndpoint error
	atMachines := make([]error, len(machines))
	var probes sync.WaitGroup
	probes.Go(func() { atEndpoint = probe(ctx, endpoint.Host, endpoint.Port) })
	for i, machine := range machines {
		probes.Go(func() { atMachines[i] = probe(ctx, machine.Address, endpoint.Port) })
	}
	probes.Wait()

	for i, machine := range machines {
		switch err := atMachines[i]; {
		case err == nil && atEndpoint != nil:
			return []string{fmt.Sprintf("the API server of %s answers at %s, so no working machine holds the virtual IP %s: look at %s there",
				machine.Name, machine.Address, endpoint.Host, holder)}
		case errors.Is(err, syscall.ECONNREFUSED):
			evidence = append(evidence, fmt.Sprintf("%s is up at %s, and its API server is not", machine.Name, machine.Address))
		case err != nil:
			evidence = append(evidence, fmt.Sprintf("%s does not answer at %s either", machine.Name, machine.Address))
		}
	}
	return evidence
}

func probe(ctx context.Context, host string, port int32) error {
	connection, err := (&net.Dialer{Timeout: probeTimeout}).DialContext(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(int(port))))
	if err != nil {
		return err
	}
	return connection.Close()
}
