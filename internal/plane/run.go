package plane

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"

	"github.com/slipway-k8s/slipway/internal/plane/supervisor"
)

const (
	// renewalCheckEvery is short because timers stand still while a laptop sleeps.
	renewalCheckEvery = 30 * time.Second
	// startAttempts is how often a part may die before the first start is given up.
	startAttempts = 3
	// managersPatience is how long a start waits for the upstream managers.
	managersPatience = 30 * time.Second
)

// Options say how to run a plane.
type Options struct {
	Exposure   Exposure
	Monitoring Monitoring
	// Simulate makes a new plane a simulated one. An existing plane stays what it is.
	Simulate bool
	// Events receives the supervisor's log, besides the plane's folder.
	Events io.Writer
	// OnReady is called once, when every part first serves.
	OnReady func(Status)
}

// Run runs the plane until the context ends. It fails only if it cannot start:
// once it has been ready, parts that die are restarted for ever.
func (h Home) Run(ctx context.Context, options Options) error {
	if err := h.Create(); err != nil {
		return err
	}
	// Before the lock, from which others learn whom to signal.
	rosterChanged := make(chan os.Signal, 1)
	signal.Notify(rosterChanged, rosterSignal)
	defer signal.Stop(rosterChanged)
	release, err := h.lock()
	if err != nil {
		return err
	}
	defer release()
	// A predecessor in a container may have had the same PID.
	_ = os.Remove(h.statusFile())
	defer func() { _ = os.Remove(h.statusFile()) }()

	r := runner{home: h, rosterChanged: rosterChanged, onReady: options.OnReady}
	if err := r.prepare(ctx, options); err != nil {
		return err
	}
	file := supervisor.OpenLog(h.Log("plane"))
	defer file.Close()
	r.log = slog.New(slog.NewMultiHandler(r.config.LogFormat.Handler(file, slog.LevelInfo), r.config.LogFormat.Handler(options.Events, slog.LevelWarn)))
	for {
		// Starting all parts afresh is the one sure way to have each load its new certificate.
		if err := r.supervise(ctx); !errors.Is(err, errRenewed) {
			return err
		}
		r.log.Info("restarting with renewed certificates")
	}
}

var errRenewed = errors.New("certificates were renewed")

type runner struct {
	home          Home
	log           *slog.Logger
	onReady       func(Status)
	rosterChanged <-chan os.Signal

	config       Config
	certificates certificates
	wasReady     bool
	// roster is the one that the controllers were started for.
	roster   Roster
	managers *managers
	// managersSince is when the first managers were started, which is once the API server serves.
	managersSince time.Time
}

func (r *runner) prepare(ctx context.Context, options Options) (err error) {
	if r.config, err = r.home.configure(ctx, options); err != nil {
		return err
	}
	if err := errors.Join(r.home.ensureKeys(), r.home.ensureMetricsToken(r.config)); err != nil {
		return err
	}
	if r.certificates, err = r.home.ensureCertificates(r.config, time.Now()); err != nil {
		return err
	}
	return r.home.writeAdmissionConfig(r.config)
}

func (r *runner) supervise(ctx context.Context) error {
	parts, err := r.home.parts(r.config)
	if err != nil {
		return err
	}
	if r.roster, err = r.home.Roster(); err != nil {
		return err
	}
	running := supervisor.Start(parts, supervisor.DefaultTiming(), r.log)
	defer running.Stop()
	r.managers, r.managersSince = newManagers(r.home, r.config, r.log), time.Time{}
	defer r.managers.follow(Roster{})
	// Stopping takes a moment, in which the plane is not ready.
	defer func() { r.publish(nil) }()

	renewal := time.NewTicker(renewalCheckEvery)
	defer renewal.Stop()
	for {
		select {
		case <-ctx.Done():
			r.log.Info("stopping")
			return nil
		case <-running.Changed():
		case <-r.managers.Changed():
		case <-r.rosterChanged:
			r.reread(running, parts[len(parts)-1])
		case <-renewal.C:
			if r.renew() {
				return errRenewed
			}
		}
		if err := r.observe(running.Statuses()); err != nil {
			return err
		}
	}
}

// reread takes up a changed roster. The controllers restart if the built-in
// Cluster API comes or goes, and it never runs beside another.
func (r *runner) reread(running *supervisor.Supervisor, controllers supervisor.Part) {
	next, err := r.home.Roster()
	if err != nil {
		r.log.Error("cannot read the roster", "error", err)
		return
	}
	if next.WithoutBuiltIn != r.roster.WithoutBuiltIn {
		r.log.Info("restarting the controllers", "builtInClusterAPI", !next.WithoutBuiltIn)
		running.Remove(controllers.Name)
		defer running.Add(controllers)
	}
	if r.roster = next; !r.managersSince.IsZero() {
		r.managers.follow(next)
	}
}

// renew reports whether the parts have new certificates to load.
func (r *runner) renew() bool {
	renewed, err := r.home.ensureCertificates(r.config, time.Now())
	if err != nil {
		r.log.Error("cannot renew certificates", "earliestExpiry", r.certificates.expire, "error", err)
	} else {
		r.certificates = renewed
	}
	return renewed.issued
}

func (r *runner) observe(parts []supervisor.Status) error {
	if !r.config.Initialized && allRunning(parts) {
		r.config.Initialized = true
		if err := r.home.store(r.config); err != nil {
			return err
		}
	}
	if r.managersSince.IsZero() && allRunning(parts[:len(parts)-1]) {
		r.managersSince = time.Now()
		r.managers.follow(r.roster)
	}
	status := r.publish(parts)
	if r.wasReady {
		return nil
	}
	for _, part := range parts {
		if part.Restarts >= startAttempts {
			return fmt.Errorf("%s does not start: %s; see %s", part.Name, part.LastFailure, part.Log)
		}
	}
	if status.Ready {
		r.wasReady = true
		r.log.Info("ready", "server", status.Server)
		_, _ = daemon.SdNotify(false, daemon.SdNotifyReady)
		r.onReady(status)
		// From here on this process only waits.
		debug.FreeOSMemory()
	}
	return nil
}

func allRunning(parts []supervisor.Status) bool {
	return len(parts) > 0 && !slices.ContainsFunc(parts, func(p supervisor.Status) bool { return p.State != supervisor.Running })
}

func (r *runner) publish(parts []supervisor.Status) Status {
	status := Status{
		Home: r.home, Running: true, PID: os.Getpid(), Simulated: r.config.Simulated,
		Ready:  allRunning(parts) && (r.wasReady || !r.managers.starting() || time.Since(r.managersSince) > managersPatience),
		Server: r.config.Server(), Listen: r.config.APIServer.String(), Kubeconfig: r.home.Kubeconfig(), Metrics: r.config.MetricsURL(),
		CertificatesExpire: r.certificates.expire, Parts: parts,
		Managers: r.managers.statuses(), Roster: r.managers.roster.ID(),
	}
	if err := r.home.publish(status); err != nil {
		r.log.Error("cannot write the status file", "error", err)
	}
	return status
}
