package main

import (
	"fmt"
	"strings"

	"github.com/slipway-k8s/slipway/internal/magnum/label"
)

func labelsPage() string {
	var page strings.Builder
	page.WriteString(generated + `# Magnum's labels

These are the labels of magnum-cluster-api 0.38, as [Slipway's Magnum API](magnum.md) takes them. A name that is a slip of one of them is
refused, with the right spelling. Any other is kept, and ` + "`status_reason`" + ` says that it has no effect. A set has at most 200 labels, of 16 KiB in all.
`)
	for _, section := range []struct {
		label.Treatment
		heading string
	}{
		{label.Honoured, "Honoured\n\nA node group reads those marked G from its own labels, and the control plane from the cluster's."},
		{label.Harmless, "Harmless\n\nThese are kept, and change nothing."},
		{label.Refused, "Refused\n\nThese pass only with their default, or a value that is named here."},
	} {
		fmt.Fprintf(&page, "\n## %s\n\n| Label | Default | Meaning |\n|---|---|---|\n", section.heading)
		for _, row := range label.All {
			if row.Treatment != section.Treatment {
				continue
			}
			name, meaning := "`"+row.Name+"`", strings.ToUpper(row.Meaning[:1])+strings.TrimSuffix(row.Meaning[1:], ".")+"."
			if row.OfGroups {
				name += " (G)"
			}
			if row.Choices != nil && row.Treatment == label.Honoured {
				meaning += " One of `" + strings.Join(row.Choices, "`, `") + "`."
			}
			fmt.Fprintf(&page, "| %s | %s | %s |\n", name, row.Default, meaning)
		}
	}
	return page.String()
}
