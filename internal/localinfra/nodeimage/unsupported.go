//go:build !linux

package nodeimage

import "errors"

func copyNode(_, _ string) error { return errors.ErrUnsupported }
