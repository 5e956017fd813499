package vsphere

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/slipway-k8s/slipway/internal/site"
)

const (
	pageSize = 1000
	// maxPages is four times the largest vCenter.
	maxPages = 200
)

// connection implements site.Connection. It asks each question once.
type connection struct {
	door
	answers site.Answers
	// promised is what the clusters that were checked so far would take, by the ID of what they take it from.
	promised site.Promises
}

// Connect implements site.Provider.
func (Provider) Connect(login site.Login) site.Connection { return connect(login) }

func connect(login site.Login) *connection {
	return &connection{door: door{login: login, slots: make(chan struct{}, callsAtOnce)}}
}

// Reach implements site.Connection.
func (c *connection) Reach(ctx context.Context) error {
	_, err := c.readInventory(ctx)
	return err
}

// ask remembers the answer to a question, which always has the same type.
func ask[T any](ctx context.Context, c *connection, question string, calls func(*session) (T, error)) (T, error) {
	return site.Ask(&c.answers, question, func() (answer T, _ error) {
		err := c.use(ctx, func(s *session) (err error) {
			answer, err = calls(s)
			return err
		})
		return answer, err
	})
}

// properties are those of one object, by their paths. One that is unset or hidden is missing.
type properties map[string]any

// get returns the zero value for a property that is missing.
func get[T any](from properties, path string) T {
	value, _ := from[path].(T)
	return value
}

type reference = types.ManagedObjectReference

// retrieve reads properties page by page.
func (s *session) retrieve(ctx context.Context, objects []types.ObjectSpec, paths map[string][]string) (map[reference]properties, error) {
	filter, collector := types.PropertyFilterSpec{ObjectSet: objects}, s.ServiceContent.PropertyCollector
	for kind, set := range paths {
		filter.PropSet = append(filter.PropSet, types.PropertySpec{Type: kind, PathSet: set})
	}
	first, err := methods.RetrievePropertiesEx(ctx, s, &types.RetrievePropertiesEx{
		This: collector, SpecSet: []types.PropertyFilterSpec{filter}, Options: types.RetrieveOptions{MaxObjects: pageSize},
	})
	if err != nil {
		return nil, err
	}
	found, page := map[reference]properties{}, cmp.Or(first.Returnval, &types.RetrieveResult{})
	for range maxPages {
		for _, object := range page.Objects {
			if found[object.Obj] == nil {
				found[object.Obj] = properties{}
			}
			for _, property := range object.PropSet {
				found[object.Obj][property.Name] = property.Val
			}
		}
		if page.Token == "" {
			return found, nil
		}
		next, err := methods.ContinueRetrievePropertiesEx(ctx, s, &types.ContinueRetrievePropertiesEx{This: collector, Token: page.Token})
		if err != nil {
			return nil, err
		}
		page = &next.Returnval
	}
	return nil, site.Problem{What: "the vCenter's inventory has no end in sight", Cure: "use a user who sees only one datacenter"}
}

// retrieveAll reads properties of every object of some types. The view that it makes ends with the session.
func (s *session) retrieveAll(ctx context.Context, paths map[string][]string) (map[reference]properties, error) {
	view, err := methods.CreateContainerView(ctx, s, &types.CreateContainerView{
		This: *s.ServiceContent.ViewManager, Container: s.ServiceContent.RootFolder, Type: slices.Sorted(maps.Keys(paths)), Recursive: true,
	})
	if err != nil {
		return nil, err
	}
	return s.retrieve(ctx, []types.ObjectSpec{{
		Obj: view.Returnval, Skip: new(true), SelectSet: []types.BaseSelectionSpec{&types.TraversalSpec{Type: "ContainerView", Path: "view"}},
	}}, paths)
}

func (s *session) retrieveOne(ctx context.Context, object reference, paths ...string) (properties, error) {
	found, err := s.retrieve(ctx, []types.ObjectSpec{{Obj: object}}, map[string][]string{object.Type: paths})
	return found[object], err
}
