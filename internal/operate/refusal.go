package operate

import "fmt"

// RefusalError is bad input or a failed check. Nothing was changed.
type RefusalError struct{ message string }

func (e RefusalError) Error() string { return e.message }

// Refuse returns a RefusalError.
func Refuse(format string, args ...any) error {
	return RefusalError{fmt.Sprintf(format, args...)}
}

// ErrOvertaken refuses an edit of a cluster that someone else has edited since it was read.
var ErrOvertaken = Refuse("the cluster was edited in the meantime, and nothing was stored; run the command again")
