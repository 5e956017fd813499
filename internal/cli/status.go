package cli

import (
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/plane"
)

func (a *app) status() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show the state of the management plane",
		Long:  `Shows each part of the plane, how often it was restarted and why. Exits 1 unless the plane is ready.`,
		Args:  cobra.NoArgs,
	}
	output := outputFlag(cmd, "print the state as data")
	cmd.RunE = func(*cobra.Command, []string) error {
		home, err := a.home()
		if err != nil {
			return err
		}
		status, err := home.Status()
		if err != nil {
			return err
		}
		if *output == "" {
			a.printStatus(status)
		} else if err := a.encode(*output, status); err != nil {
			return err
		}
		if !status.Ready {
			return exitError(exitFailed)
		}
		return nil
	}
	return cmd
}

func (a *app) printStatus(status plane.Status) {
	if status.MovedTo != "" {
		a.printf("The manager has moved into a cluster, whose kubeconfig is %s. The plane serves only the local site.\n", status.MovedTo)
	}
	noun := "plane"
	if status.Simulated {
		noun = "simulated plane"
	}
	switch {
	case !status.Running && status.Simulated:
		a.printf("The simulated plane in %s is not running. Start it with \"slipway up --detach\".", status.Home)
		return
	case !status.Running:
		a.printf("No plane is running in %s. Start it with \"slipway up --detach\".", status.Home)
		return
	case len(status.Parts) == 0:
		a.printf("The %s in %s is starting or stopping (process %d).", noun, status.Home, status.PID)
		return
	}
	state := "ready"
	if !status.Ready {
		state = "not ready"
	}
	if status.Simulated {
		state += ", simulated"
	}
	facts := [][]string{
		{"Plane:", state + ", process " + strconv.Itoa(status.PID)},
		{"Folder:", string(status.Home)},
		{"API server:", status.Server + ", listening on " + status.Listen},
		{"Certificates:", "renewed automatically; the next expires on " + status.CertificatesExpire.Format(time.DateOnly)},
	}
	if status.Metrics != "" {
		facts = append(facts, []string{"Metrics:", status.Metrics + ", with the token in " + status.Home.PKI(plane.MetricsToken)})
	}
	a.printTable(facts)
	a.printf("")
	rows := [][]string{{"PART", "STATE", "PID", "RESTARTS", "LOG"}}
	parts := status.Parts
	for _, manager := range status.Managers {
		parts = append(parts, manager.Status)
	}
	for _, part := range parts {
		rows = append(rows, []string{part.Name, string(part.State), strconv.Itoa(part.PID), strconv.Itoa(part.Restarts), part.Log})
	}
	a.printTable(rows)
	for _, manager := range status.Managers {
		a.printf("\n%s is of %s %s, from %s", manager.Name, manager.Component, manager.Version, manager.Image)
		for _, exposure := range manager.Exposures {
			a.printf("  %s", finding.Printable(exposure))
		}
	}
	for _, part := range parts {
		if part.LastFailure != "" {
			a.printf("\n%s last ended with: %s", part.Name, finding.Printable(part.LastFailure))
		}
	}
}
