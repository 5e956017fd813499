// Package again repeats a write that another has overtaken.
package again

import (
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
)

// OnConflict is for a write that reads its object first.
func OnConflict(write func() error) error {
	return While(retry.DefaultBackoff, apierrors.IsConflict, write)
}

// OnRace is for one that may also create it.
func OnRace(write func() error) error {
	return While(retry.DefaultBackoff, LostRace, write)
}

// LostRace reports whether another has changed or made the object first.
func LostRace(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }

// While returns the last try's error. The library's own result is nil for a write that was cancelled or timed out.
func While(pauses wait.Backoff, isOvertaken func(error) bool, write func() error) (last error) {
	_ = retry.OnError(pauses, isOvertaken, func() error {
		last = write()
		return last
	})
	return last
}
