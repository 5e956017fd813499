package refresh

import (
	"context"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

type helmIndex struct {
	Entries map[string][]struct {
		Version string `yaml:"version"`
	} `yaml:"entries"`
}

func (r refresher) chartVersions(ctx context.Context, repository, chart string) ([]string, error) {
	data, err := r.get(ctx, strings.TrimSuffix(repository, "/")+"/index.yaml")
	if err != nil {
		return nil, err
	}
	var index helmIndex
	if err := yaml.Unmarshal(data, &index); err != nil {
		return nil, fmt.Errorf("index.yaml is not a Helm index: %w", err)
	}
	entries, listed := index.Entries[chart]
	if !listed {
		return nil, fmt.Errorf("index.yaml has no chart %s", chart)
	}
	var tags []string
	for _, entry := range entries {
		tags = append(tags, entry.Version)
	}
	return tags, nil
}
