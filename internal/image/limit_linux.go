package image

import "syscall"

func limitMemory() error {
	var now syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_DATA, &now); err != nil {
		return err
	}
	return syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: min(maxMemory, now.Cur), Max: min(maxMemory, now.Max)})
}
