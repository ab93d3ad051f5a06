package operator

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/davit-operator/davit/core"
)

// BindFlags sets config to its defaults and adds the flags that change it. These are the flags
// of `davit run` that bear on decisions, and the keys under `operator:` in a scenario.
func BindFlags(flags *pflag.FlagSet, config *core.Config) {
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == "namespace" { // as kubectl spells it
			return "namespaces"
		}
		return pflag.NormalizedName(name)
	})
	flags.StringSliceVarP(&config.Namespaces, "namespaces", "n", nil, "watch only these namespaces (default: all)")
	flags.StringVar(&config.Namespace, "operator-namespace", "",
		"namespace for davit's digest key (default: that of the pod or of the kubeconfig's context)")
	flags.BoolVar(&config.DryRun, "dry-run", false, "log every decision, and write nothing")

	restart := &config.Restart
	flags.BoolVar(&restart.Enabled, "restart", true, "restart workloads that opt in when their configs change")
	flags.DurationVar(&restart.GracePeriod, "restart-grace-period", 5*time.Second,
		"how long a workload's configs must be quiet before it restarts")
	flags.DurationVar(&restart.MaxDelay, "restart-max-delay", time.Minute,
		"how long configs that keep changing can put a restart off; never less than the grace period")
	flags.BoolVar(&restart.OnDelete, "reload-on-delete", false, "restart even when a required config or key has been deleted")
	flags.BoolVar(&restart.CompareVersions, "restart-compare-versions", true,
		"let resource versions prove that someone else's rollout covers a change")
}

// Validate reports the first setting that davit cannot run with, and how to mend it.
func Validate(config core.Config) error {
	if config.Restart.GracePeriod < 0 {
		return errors.New("restart-grace-period is negative; give 0s or more")
	}
	if config.Restart.MaxDelay < 0 {
		return errors.New("restart-max-delay is negative; give 0s or more")
	}
	for _, namespace := range config.Namespaces {
		if err := validateNamespace("namespaces", namespace); err != nil {
			return err
		}
	}
	if config.Namespace == "" {
		return nil
	}
	return validateNamespace("operator-namespace", config.Namespace)
}

func validateNamespace(flag, name string) error {
	if len(validation.IsDNS1123Label(name)) == 0 {
		return nil
	}
	fix := `use lower-case letters, digits and "-"`
	if strings.ContainsAny(name, " \t") {
		fix = "separate names with commas and no spaces"
	}
	return fmt.Errorf("%s: %q is not the name of a namespace; %s", flag, name, fix)
}
