package scenario

import (
	"cmp"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/davit-operator/davit/adapters/operator"
	"github.com/davit-operator/davit/core"
	"github.com/davit-operator/davit/sim/internal/kinds"
)

// Config is what `davit run` would make of the flags.
func (f Flags) Config() (core.Config, error) {
	var config core.Config
	set := pflag.NewFlagSet("operator", pflag.ContinueOnError)
	operator.BindFlags(set, &config)
	for _, flag := range f {
		if err := set.Set(flag.Name, flag.Value); err != nil {
			return config, fmt.Errorf("%s: %w", flag.Name, err)
		}
	}
	config.Namespace = cmp.Or(config.Namespace, kinds.DefaultNamespace)
	return config, operator.Validate(config)
}
