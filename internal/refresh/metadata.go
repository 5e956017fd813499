package refresh

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-k8s/slipway/internal/versions"
)

// maxMetadataTries allows for tags whose release is not published yet.
const maxMetadataTries = 3

// metadata is clusterctl's file, which gives the contract of each minor so far.
type metadata struct {
	ReleaseSeries []struct {
		Major    int    `yaml:"major"`
		Minor    int    `yaml:"minor"`
		Contract string `yaml:"contract"`
	} `yaml:"releaseSeries"`
}

// contracts returns those that it can find for releases, which come newest first. The error is about the rest.
func (r refresher) contracts(ctx context.Context, address string, releases []string) (map[string]string, error) {
	var data []byte
	var err error
	for _, release := range releases[:min(len(releases), maxMetadataTries)] {
		if data, err = r.get(ctx, strings.ReplaceAll(address, versions.VersionPlaceholder, url.PathEscape(release))); !isMissing(err) {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	var file metadata
	if err := yaml.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	stated := map[string]string{}
	for _, series := range file.ReleaseSeries {
		stated[fmt.Sprintf("%d.%d", series.Major, series.Minor)] = series.Contract
	}
	contracts := map[string]string{}
	var missing []string
	for _, release := range releases {
		if minor := versions.Minor(release); versions.IsContract(stated[minor]) {
			contracts[minor] = stated[minor]
		} else {
			missing = append(missing, minor)
		}
	}
	if len(missing) > 0 {
		err = fmt.Errorf("it gives no contract for %s", strings.Join(slices.Compact(missing), ", "))
	}
	return contracts, err
}
