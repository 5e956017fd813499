package proxmox

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/slipway-k8s/slipway/internal/site"
)

// taskTimeout bounds the copying of a disk.
const taskTimeout = 2 * time.Hour

// fresh is get for what an import changes.
func fresh[T any](ctx context.Context, c *connection, path string) (reply T, _ error) {
	data, err := c.call(ctx, path)
	if err == nil && len(data) > 0 && json.Unmarshal(data, &reply) != nil {
		err = notProxmox(path)
	}
	return reply, err
}

// change makes a call that writes, and waits for its task if it has one. Meanwhile it calls working, if that is set.
func (c *connection) change(ctx context.Context, method, path string, parameters any, working func()) (err error) {
	var body []byte
	if parameters != nil {
		if body, err = json.Marshal(parameters); err != nil {
			return err
		}
	}
	var task string
	limited, cancel := context.WithTimeout(ctx, 3*callTimeout)
	defer cancel()
	if err := c.session.client.Req(limited, method, path, body, &task); err != nil {
		return c.session.explain(path, err)
	}
	return c.await(ctx, task, working)
}

// await stops a task that it gives up on, which would otherwise go on to make what was just cleared away.
func (c *connection) await(ctx context.Context, task string, working func()) error {
	// As in UPID:HOST:PID:START:TIME:TYPE:ID:USER:
	fields := strings.Split(task, ":")
	if task == "" {
		return nil
	} else if len(fields) < 6 {
		return notProxmox("a change")
	}
	ctx, cancel := context.WithTimeout(ctx, taskTimeout)
	defer cancel()
	path := hostPath(fields[1]) + "/tasks/" + url.PathEscape(task)
	var state struct{ Status, ExitStatus string }
	err := poll(ctx, func() (_ bool, err error) {
		if working != nil {
			working()
		}
		state, err = fresh[struct{ Status, ExitStatus string }](ctx, c, path+"/status")
		return state.Status == "stopped", err
	})
	if err != nil {
		stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
		defer cancel()
		_ = c.session.client.Req(stopping, http.MethodDelete, path, nil, new(string))
		return err
	} else if state.ExitStatus == "OK" || strings.HasPrefix(state.ExitStatus, "WARNINGS") {
		return nil
	}
	return site.Problem{
		What: "the task " + fields[5] + " on " + fields[1] + " failed: " + site.Said(state.ExitStatus),
		Cure: "read its log in Proxmox, see that the storage has room, and try again",
	}
}

// poll outlasts a few failed calls, since a host that copies a disk answers slowly.
func poll(ctx context.Context, done func() (bool, error)) error {
	const maxFailures = 5
	for wait, failures := 20*time.Millisecond, 0; ; wait = min(2*wait, 2*time.Second) {
		switch ok, err := done(); {
		case err == nil && ok:
			return nil
		case err == nil:
			failures = 0
		case failures == maxFailures:
			return err
		default:
			failures++
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
	}
}
