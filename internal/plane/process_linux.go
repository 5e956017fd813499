package plane

import "syscall"

// rosterSignal tells the supervisor that the roster has changed.
const rosterSignal = syscall.SIGUSR1

func signalRoster(pid int) error { return syscall.Kill(pid, rosterSignal) }

func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
