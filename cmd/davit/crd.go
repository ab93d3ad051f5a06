package main

import (
	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/davit-operator/davit/internal/quarks"
)

func crdCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "crd",
		Short:   "Print the CustomResourceDefinition of QuarksStatefulSets",
		Example: "  davit crd | kubectl apply -f -",
		Args:    arity(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			crd, err := runtime.DefaultUnstructuredConverter.ToUnstructured(quarks.CRD())
			if err != nil {
				return err
			}
			delete(crd, "status") // It is the server's.
			encoder := yaml.NewEncoder(cmd.OutOrStdout())
			encoder.SetIndent(2)
			return encoder.Encode(crd)
		},
	}
}
