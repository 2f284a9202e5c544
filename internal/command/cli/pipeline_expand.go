package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/pipeline/codec"
)

func newExpand() *cobra.Command {
	var format *choice
	cmd := &cobra.Command{
		Use:     "expand APPLICATION.yaml",
		Short:   "Show the components that an application becomes",
		Example: "  dagmorph pipeline expand flows/recent.yaml --root .",
		Args:    cobra.ExactArgs(1),
		RunE: action(func(cmd *cobra.Command, args []string) error {
			app, err := pipeline.ReadApplication(cmd.Context(), args[0], readOptionsOf(cmd))
			if err != nil {
				return err
			}
			alone := pipeline.Dataflow{Components: []pipeline.Component{app}}
			defs, warnings, err := expanderOf(cmd).Expand(cmd.Context(),
				pipeline.Definitions{DataServices: []pipeline.DataService{{Dataflows: []pipeline.Dataflow{alone}}}})
			if err != nil {
				return err
			}
			printWarnings(cmd, warnings)
			e := newExpansion(defs.DataServices[0].Dataflows[0])
			if format.word == "json" {
				encoder := json.NewEncoder(cmd.OutOrStdout())
				encoder.SetEscapeHTML(false)
				encoder.SetIndent("", "  ")
				return encoder.Encode(e)
			}
			return e.print(cmd.OutOrStdout())
		}),
	}
	addRootFlag(cmd)
	format = addChoiceFlag(cmd, "format", "what to print", "text", "json")
	return cmd
}

// An expansion is what expand prints.
type expansion struct {
	Version    int                 `json:"version"`
	Components []expandedComponent `json:"components"`
	Connectors []expandedConnector `json:"data_feed_connectors,omitempty"`
}

type expandedComponent struct {
	ID         string            `json:"id"`
	Language   string            `json:"language"`
	InputIDs   []string          `json:"input_ids"`
	Aliases    map[string]string `json:"aliases,omitempty"`
	Parameters json.RawMessage   `json:"parameters,omitempty"`
	Code       pipeline.Code     `json:"code"`
}

type expandedConnector struct {
	ID       string `json:"id"`
	Service  string `json:"input_data_service_id,omitempty"`
	Dataflow string `json:"input_dataflow_id"`
	Feed     string `json:"input_data_feed_id"`
}

func newExpansion(flow pipeline.Dataflow) expansion {
	e := expansion{Version: 1}
	for _, component := range flow.Components {
		t := component.(*pipeline.Transform) // as every built-in kind makes
		c := expandedComponent{
			ID: t.ID, Language: "sql", InputIDs: append([]string{}, t.InputIDs...), Aliases: map[string]string{},
			Code: cmp.Or(t.Operator.SQL, t.Operator.Python, t.Operator.PySpark),
		}
		if t.Operator.Python != "" {
			c.Language = "python"
		} else if t.Operator.PySpark != "" {
			c.Language = "pyspark"
		}
		for id, configuration := range t.InputConfiguration {
			c.Aliases[id] = configuration.Alias
		}
		if len(t.Parameters) > 0 {
			c.Parameters = codec.AppendJSON(nil, t.Parameters)
		}
		e.Components = append(e.Components, c)
	}
	for _, c := range flow.DataFeedConnectors {
		e.Connectors = append(e.Connectors, expandedConnector{c.ID, c.InputDataServiceID, c.InputDataflowID, c.InputDataFeedID})
	}
	return e
}

func (e expansion) print(w io.Writer) error {
	var out bytes.Buffer
	for i, c := range e.Components {
		if i > 0 {
			out.WriteByte('\n')
		}
		fmt.Fprintf(&out, "%s (%s), from %s\n", c.ID, c.Language, cmp.Or(strings.Join(c.InputIDs, ", "), "no input"))
		if c.Parameters != nil {
			fmt.Fprintf(&out, "  with %s\n", c.Parameters)
		}
		for line := range strings.Lines(string(c.Code)) {
			fmt.Fprintln(&out, strings.TrimRight("    "+line, " \n"))
		}
	}
	_, err := out.WriteTo(w)
	return err
}
