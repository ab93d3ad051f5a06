package compat

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/davit-operator/davit/internal/version"
)

// metaInfo is the ConfigMap in which Reloader describes itself to other programs.
type metaInfo struct {
	namespace, deployment string
	flags                 *reloaderFlags
}

// Announce writes what the tool writes about itself at start, if anything. A failure is worth a warning and no more.
func (s Setup) Announce(ctx context.Context, client corev1client.ConfigMapsGetter) error {
	if s.metaInfo == nil {
		return nil
	}
	object := s.metaInfo.configMap()
	configMaps := client.ConfigMaps(object.Namespace)
	_, err := configMaps.Update(ctx, object, metav1.UpdateOptions{FieldManager: "Reloader"})
	if apierrors.IsNotFound(err) {
		_, err = configMaps.Create(ctx, object, metav1.CreateOptions{FieldManager: "Reloader"})
	}
	if err == nil || apierrors.IsAlreadyExists(err) { // Another replica was first.
		return nil
	}
	return fmt.Errorf("cannot write %s/configmap/%s: %w; it needs create and update on ConfigMaps there, or unset RELOADER_NAMESPACE",
		object.Namespace, object.Name, err)
}

func (m *metaInfo) configMap() *corev1.ConfigMap {
	build := version.Read()
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: m.namespace, Name: "reloader-meta-info",
			Labels: map[string]string{"reloader.stakater.com/meta-info": "reloader"}},
		Data: map[string]string{
			"buildInfo": encode(buildInfo{GoVersion: runtime.Version(), ReleaseVersion: build.Version,
				CommitHash: build.Commit, CommitTime: build.Time, Edition: "davit"}),
			"reloaderOptions": encode(m.flags.published()),
			"deploymentInfo":  encode(metav1.ObjectMeta{Namespace: m.namespace, Name: m.deployment}),
		},
	}
}

func encode[T buildInfo | publishedOptions | metav1.ObjectMeta](value T) string {
	text, _ := json.Marshal(value) // None of the three can fail.
	return string(text)
}

type buildInfo struct {
	GoVersion      string    `json:"goVersion"`
	ReleaseVersion string    `json:"releaseVersion"`
	CommitHash     string    `json:"commitHash"`
	CommitTime     time.Time `json:"commitTime"`
	Edition        string    `json:"edition"`
}

type publishedOptions struct {
	AutoAll          bool     `json:"autoReloadAll"`
	ConfigMapNames   string   `json:"configmapUpdateOnChangeAnnotation"`
	SecretNames      string   `json:"secretUpdateOnChangeAnnotation"`
	ClassNames       string   `json:"secretProviderClassUpdateOnChangeAnnotation"`
	Auto             string   `json:"reloaderAutoAnnotation"`
	Ignore           string   `json:"ignoreResourceAnnotation"`
	ConfigMapAuto    string   `json:"configmapReloaderAutoAnnotation"`
	SecretAuto       string   `json:"secretReloaderAutoAnnotation"`
	ClassAuto        string   `json:"secretProviderClassReloaderAutoAnnotation"`
	ConfigMapExclude string   `json:"configmapExcludeReloaderAnnotation"`
	SecretExclude    string   `json:"secretExcludeReloaderAnnotation"`
	ClassExclude     string   `json:"secretProviderClassExcludeReloaderAnnotation"`
	Search           string   `json:"autoSearchAnnotation"`
	Match            string   `json:"searchMatchAnnotation"`
	RolloutStrategy  string   `json:"rolloutStrategyAnnotation"`
	PausePeriod      string   `json:"pauseDeploymentAnnotation"`
	PausedAt         string   `json:"pauseDeploymentTimeAnnotation"`
	LogFormat        string   `json:"logFormat"`
	LogLevel         string   `json:"logLevel"`
	Rollouts         bool     `json:"isArgoRollouts"`
	Strategy         string   `json:"reloadStrategy"`
	OnCreate         bool     `json:"reloadOnCreate"`
	OnDelete         bool     `json:"reloadOnDelete"`
	SyncAfterRestart bool     `json:"syncAfterRestart"`
	HA               bool     `json:"enableHA"`
	CSI              bool     `json:"enableCSIIntegration"`
	WebhookURL       string   `json:"webhookUrl"`
	IgnoredResources []string `json:"resourcesToIgnore"`
	IgnoredWorkloads []string `json:"workloadTypesToIgnore"`
	NamespaceLabels  []string `json:"namespaceSelectors"`
	ResourceLabels   []string `json:"resourceSelectors"`
	Ignored          []string `json:"namespacesToIgnore"`
	Pprof            bool     `json:"enablePProf"`
	PprofAddress     string   `json:"pprofAddr"`
}

func (f *reloaderFlags) published() publishedOptions {
	const domain = "reloader.stakater.com/"
	k := f.Keys
	list := func(items []string) []string { return append([]string{}, items...) } // never null
	o := publishedOptions{
		Auto: k.Auto, ConfigMapAuto: k.ConfigMapAuto, SecretAuto: k.SecretAuto, ConfigMapNames: k.ConfigMapNames, SecretNames: k.SecretNames,
		Search: k.Search, Match: k.Match, Ignore: k.Ignore, PausePeriod: k.PausePeriod, PausedAt: k.PausedAt,
		ClassAuto: "secretproviderclass." + domain + "auto", ClassNames: "secretproviderclass." + domain + "reload",
		ConfigMapExclude: "configmaps.exclude." + domain + "reload", SecretExclude: "secrets.exclude." + domain + "reload",
		ClassExclude: "secretproviderclasses.exclude." + domain + "reload", RolloutStrategy: domain + "rollout-strategy",

		AutoAll: f.AutoAll, Strategy: f.strategy, Rollouts: f.Rollouts, CSI: f.CSI, OnCreate: f.OnCreate, OnDelete: f.onDelete == "true",
		SyncAfterRestart: f.syncAfterRestart, HA: f.ha, LogFormat: f.logFormat, LogLevel: f.logLevel, Pprof: f.pprof, PprofAddress: f.pprofAddress,
		IgnoredResources: list(f.ignoredResources), IgnoredWorkloads: list(f.ignoredWorkloads), Ignored: list(f.ignoredNamespaces),
		NamespaceLabels: list(f.namespaceSelector), ResourceLabels: list(f.resourceSelector),
	}
	if f.Webhook {
		o.WebhookURL = "redacted"
	}
	return o
}
