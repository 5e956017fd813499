package workload

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	pageSize = 500
	maxPages = 400
)

// each visits every object of a kind, a page at a time. The list gives the kind.
func each[T client.Object](ctx context.Context, from client.Reader, empty client.ObjectList, visit func(T) error, options ...client.ListOption) error {
	next := ""
	for range maxPages {
		page := empty.DeepCopyObject().(client.ObjectList)
		if err := from.List(ctx, page, append(options, client.Limit(pageSize), client.Continue(next))...); err != nil {
			return err
		}
		if err := meta.EachListItem(page, func(item runtime.Object) error { return visit(item.(T)) }); err != nil {
			return err
		}
		if next = page.GetContinue(); next == "" {
			return nil
		}
	}
	return errors.New("the cluster has too many objects to look through")
}
