// Package helm renders the node-local haproxy's files from a chart, with Helm's engine.
package helm

import (
	"encoding/json"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/engine"
)

// Chart is loaded once.
type Chart struct{ loaded *chart.Chart }

// Load reads the chart in a folder.
func Load(folder string) (Chart, error) {
	loaded, err := loader.Load(folder)
	return Chart{loaded}, err
}

// Render takes the values as JSON, and gives each template's text.
func (c Chart) Render(valuesJSON []byte) (map[string]string, error) {
	var values map[string]any
	if err := json.Unmarshal(valuesJSON, &values); err != nil {
		return nil, err
	}
	scope, err := util.ToRenderValues(c.loaded, values, common.ReleaseOptions{Name: "balancer"}, common.DefaultCapabilities)
	if err != nil {
		return nil, err
	}
	return engine.Render(c.loaded, scope)
}
