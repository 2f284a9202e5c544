package cli

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/templates/application"
)

// addDefinitionFlags adds the flags that readDefinitions reads.
func addDefinitionFlags(cmd *cobra.Command) {
	addRootFlag(cmd)
	addTemplatesFlag(cmd)
}

func addRootFlag(cmd *cobra.Command) {
	cmd.Flags().String("root", "", "the project's `DIR`, outside which no definition or template can read")
	cmd.MarkFlagDirname("root")
}

// readDefinitions returns the definitions at paths, ready to link or to plan.
func readDefinitions(cmd *cobra.Command, paths []string) (pipeline.Definitions, error) {
	defs, err := pipeline.Read(cmd.Context(), paths, readOptionsOf(cmd))
	if faults, ok := errors.AsType[dag.Diagnostics](err); ok {
		return defs, withRemainingFaults(cmd, defs, faults)
	}
	if err != nil {
		return defs, err
	}
	resolver, err := resolverOf(cmd)
	if err != nil {
		return defs, err
	}
	expanded, warnings, err := expanderOf(cmd).Expand(cmd.Context(), defs)
	if err == nil {
		defs = expanded
	}
	printWarnings(cmd, warnings)
	defs, unresolved := resolver.Definitions(cmd.Context(), defs)
	if err = errors.Join(err, unresolved); err != nil && cmd.Context().Err() == nil {
		return defs, withRemainingFaults(cmd, defs, dag.DiagnosticsOf(err))
	}
	return defs, err
}

func readOptionsOf(cmd *cobra.Command) pipeline.ReadOptions {
	return pipeline.ReadOptions{Root: cmd.Flag("root").Value.String(), MaxSize: int64(limitsOf(cmd)["definition-size"])}
}

func expanderOf(cmd *cobra.Command) application.Expander {
	l := limitsOf(cmd)
	return application.Expander{
		Root:   cmd.Flag("root").Value.String(),
		Limits: application.Limits{Output: l["template-output"], Steps: l["template-steps"], Depth: l["template-depth"]},
	}
}

// linkDefinitions reads and validates definitions, and prints their warnings.
func linkDefinitions(cmd *cobra.Command, paths []string) (*pipeline.System, error) {
	defs, err := readDefinitions(cmd, paths)
	if err != nil {
		return nil, err
	}
	system, err := pipeline.Link(cmd.Context(), defs)
	if err != nil {
		return nil, err
	}
	printWarnings(cmd, system.Warnings())
	return system, nil
}

// withRemainingFaults adds what validation finds in definitions that were read
// only in part, so that one run shows everything.
func withRemainingFaults(cmd *cobra.Command, defs pipeline.Definitions, faults dag.Diagnostics) dag.Diagnostics {
	_, err := pipeline.Link(cmd.Context(), defs)
	for _, d := range dag.DiagnosticsOf(err) {
		if d.Severity == dag.Error && d.Code != "read-in-part" && d.Code != "not-expanded" && d.Code != "unresolved-dataset" {
			faults = append(faults, d)
		}
	}
	slices.SortStableFunc(faults, func(a, b dag.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column))
	})
	return faults
}
