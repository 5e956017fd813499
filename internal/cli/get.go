package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/spec"
)

type getOptions struct {
	kind          string
	names         []string
	allNamespaces bool
	output        *format
}

func (a *app) get() *cobra.Command {
	var o getOptions
	cmd := &cobra.Command{
		Use:   "get [clusters|sites|images|templates|stack] [NAME...]",
		Short: "List clusters, sites, node images, templates or the Stack",
		Example: `  slipway get
  slipway get images
  slipway get demo -o yaml`,
		ValidArgsFunction: a.completeObjects,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.kind, o.names = kindAndNames(args)
			return a.runGet(cmd.Context(), o)
		},
	}
	o.output = outputFlag(cmd, "print the objects: one if one is named, and otherwise a List")
	cmd.Flags().BoolVarP(&o.allNamespaces, "all-namespaces", "A", false, "list the clusters of every namespace")
	return cmd
}

func (a *app) runGet(ctx context.Context, o getOptions) error {
	if o.allNamespaces && len(o.names) > 0 {
		return refuse("a name belongs to one namespace; use -n in place of -A")
	}
	m, err := a.connect()
	if err != nil {
		return err
	}
	namespace := m.Ref(o.kind, "").Namespace
	if o.allNamespaces {
		namespace = ""
	}
	var named []spec.Object
	for _, name := range o.names {
		object, err := m.Fetch(ctx, m.Ref(o.kind, name))
		if err != nil {
			return err
		}
		named = append(named, object)
	}
	switch {
	case *o.output == "":
		return a.printObjects(ctx, m, namespace, o)
	case len(named) == 1:
		return a.encode(*o.output, named[0])
	case len(named) > 1:
		return a.encode(*o.output, listOf(named))
	}
	objects := &unstructured.UnstructuredList{}
	objects.SetGroupVersionKind(v1.GroupVersion.WithKind(o.kind + "List"))
	if err := m.List(ctx, objects, client.InNamespace(namespace)); err != nil {
		return err
	}
	for i := range objects.Items {
		objects.Items[i].SetManagedFields(nil)
	}
	return a.encode(*o.output, listOf(objects.Items))
}

// printObjects prints the API server's own table, so the columns are those of kubectl.
func (a *app) printObjects(ctx context.Context, m *manager, namespace string, o getOptions) error {
	server, err := m.table(ctx, o.kind, namespace)
	if err != nil {
		return err
	}
	withNamespace := o.allNamespaces && spec.IsNamespaced(o.kind)
	rows := [][]string{nil}
	if withNamespace {
		rows[0] = []string{"NAMESPACE"}
	}
	for _, column := range server.ColumnDefinitions {
		rows[0] = append(rows[0], strings.ToUpper(column.Name))
	}
	for _, row := range server.Rows {
		var object metav1.PartialObjectMetadata
		if err := json.Unmarshal(row.Object.Raw, &object); err != nil {
			return err
		}
		if len(o.names) > 0 && !slices.Contains(o.names, object.Name) {
			continue
		}
		var cells []string
		if withNamespace {
			cells = []string{object.Namespace}
		}
		for _, cell := range row.Cells {
			if cell == nil {
				cell = "-"
			}
			cells = append(cells, fmt.Sprint(cell))
		}
		rows = append(rows, cells)
	}
	switch {
	case len(rows) > 1:
		a.printTable(rows)
	case namespace != "":
		a.sayf("There are no %ss in namespace %s.", o.kind, namespace)
	default:
		a.sayf("There are no %ss.", o.kind)
	}
	return nil
}

func (m *manager) table(ctx context.Context, kind, namespace string) (*metav1.Table, error) {
	config := dynamic.ConfigFor(m.Config)
	config.APIPath, config.GroupVersion = "/apis", &v1.GroupVersion
	raw, err := rest.RESTClientFor(config)
	if err != nil {
		return nil, err
	}
	response := raw.Get().NamespaceIfScoped(namespace, namespace != "").Resource(strings.ToLower(kind)+"s").
		SetHeader("Accept", "application/json;as=Table;g=meta.k8s.io;v=v1").Do(ctx)
	if err := response.Error(); err != nil {
		return nil, err
	}
	body, _ := response.Raw()
	table := &metav1.Table{}
	return table, json.Unmarshal(body, table)
}
