package again

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestTheResultIsThatOfTheLastTry(t *testing.T) {
	conflict := apierrors.NewConflict(schema.GroupResource{}, "a", errors.New("it has changed"))
	for _, repeat := range []func(func() error) error{OnConflict, OnRace} {
		for _, end := range []error{nil, errors.New("refused"), context.Canceled, fmt.Errorf("writing: %w", context.DeadlineExceeded)} {
			for _, answers := range [][]error{{end}, {conflict, end}} {
				require.ErrorIs(t, repeat(func() (err error) {
					err, answers = answers[0], answers[1:]
					return err
				}), end)
				assert.Empty(t, answers)
			}
		}
		require.ErrorIs(t, repeat(func() error { return conflict }), conflict)
	}
}
