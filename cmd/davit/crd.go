package main

import (
	"github.com/spf13/cobra"

	"github.com/davit-operator/davit/internal/quarks"
)

func crdCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "crd",
		Short:   "Print the CustomResourceDefinition of QuarksStatefulSets",
		Example: "  davit crd | kubectl apply -f -",
		Args:    arity(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := cmd.OutOrStdout().Write(quarks.Manifest())
			return err
		},
	}
}
