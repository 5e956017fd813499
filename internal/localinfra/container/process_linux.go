package container

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// State is how far a container is in its life.
type State int

const (
	// Absent means that none was fully created since the host booted.
	Absent State = iota
	// Created means that its program waits for Start.
	Created
	// Running means that its program runs.
	Running
	// Exited means that it ended while the host stayed up.
	Exited
)

// Process identifies a container's first process in a way that neither a
// reused PID nor a reboot can confuse.
type Process struct {
	PID        int    `json:"pid"`
	StartTicks string `json:"startTicks"`
	BootID     string `json:"bootID"`
}

// NetworkNamespace is the path of the process's network namespace.
func (p Process) NetworkNamespace() string { return fmt.Sprintf("/proc/%d/ns/net", p.PID) }

func identify(pid int) (Process, error) {
	boot, err := bootID()
	if err != nil {
		return Process{}, err
	}
	stat, err := readStat(pid)
	return Process{PID: pid, StartTicks: stat.startTicks, BootID: boot}, err
}

func (p Process) state() (State, error) {
	boot, err := bootID()
	if err != nil || boot != p.BootID {
		return Absent, err
	}
	stat, err := readStat(p.PID)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, unix.ESRCH):
		return Exited, nil
	case err != nil:
		return Absent, err
	case stat.startTicks != p.StartTicks, stat.dead:
		return Exited, nil
	case strings.HasPrefix(stat.command, "runc:"):
		// runc's own idea of this is wrong if it was killed during "start".
		return Created, nil
	default:
		return Running, nil
	}
}

func bootID() (string, error) {
	id, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id)), err
}

type procStat struct {
	command    string
	dead       bool
	startTicks string
}

func readStat(pid int) (procStat, error) {
	line, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return procStat{}, err
	}
	return parseStat(string(line))
}

// parseStat reads proc_pid_stat(5). The command may hold spaces and brackets.
func parseStat(line string) (procStat, error) {
	const stateField, startField = 0, 19 // counted from after the command
	first, last := strings.IndexByte(line, '('), strings.LastIndexByte(line, ')')
	fields := strings.Fields(line[last+1:])
	if first < 0 || last < first || len(fields) <= startField {
		return procStat{}, fmt.Errorf("unexpected process status %q", line)
	}
	return procStat{
		command:    line[first+1 : last],
		dead:       fields[stateField] == "Z" || fields[stateField] == "X",
		startTicks: fields[startField],
	}, nil
}
