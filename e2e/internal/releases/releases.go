// Package releases reads and plants Helm releases with Helm's own storage code, as `helm history` does.
package releases

import (
	"fmt"
	"maps"
	"slices"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/release"
	"helm.sh/helm/v4/pkg/release/common"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage"
	"helm.sh/helm/v4/pkg/storage/driver"
	"k8s.io/client-go/kubernetes"
)

// Revision is one record of a release.
type Revision struct {
	Number int
	Status string
	// Chart is its name and version, as `helm list` prints them.
	Chart string
	// Labels are without those that Helm sets itself.
	Labels   map[string]string
	Values   map[string]any
	Manifest string
}

// String is like "2 deployed".
func (r Revision) String() string { return fmt.Sprint(r.Number, " ", r.Status) }

// Histories has the revisions of each release, oldest first.
type Histories map[string][]Revision

// In reads those that are kept in a namespace's Secrets.
func In(client kubernetes.Interface, namespace string) (Histories, error) {
	records, err := driver.NewSecrets(client.CoreV1().Secrets(namespace)).List(func(release.Releaser) bool { return true })
	if err != nil {
		return nil, err
	}
	all := Histories{}
	for _, record := range records {
		r := record.(*releasev1.Release)
		maps.DeleteFunc(r.Labels, func(key, _ string) bool { return slices.Contains(driver.GetSystemLabels(), key) })
		all[r.Name] = append(all[r.Name], Revision{
			Number: r.Version, Status: r.Info.Status.String(), Chart: r.Chart.Name() + "-" + r.Chart.Metadata.Version,
			Labels: r.Labels, Values: r.Config, Manifest: r.Manifest,
		})
	}
	for _, history := range all {
		slices.SortFunc(history, func(a, b Revision) int { return a.Number - b.Number })
	}
	return all, nil
}

// Plant stores a deployed release that has no objects.
func Plant(client kubernetes.Interface, namespace, name string, labels map[string]string) error {
	return storage.Init(driver.NewSecrets(client.CoreV1().Secrets(namespace))).Create(&releasev1.Release{
		Namespace: namespace, Name: name, Version: 1, Labels: labels,
		Info:  &releasev1.Info{Status: common.StatusDeployed},
		Chart: &chart.Chart{Metadata: &chart.Metadata{APIVersion: chart.APIVersionV2, Name: name, Version: "1.0.0"}},
	})
}

// Latest sums up the last revision of each release.
func (h Histories) Latest() map[string]string {
	latest := map[string]string{}
	for name, history := range h {
		latest[name] = history[len(history)-1].String()
	}
	return latest
}
