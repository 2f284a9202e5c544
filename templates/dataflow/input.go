package dataflow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/lang/sqltext"
)

// distinctInputs returns the ids of a transform's inputs in order, each once.
func distinctInputs(t *pipeline.Transform) []string {
	var ids []string
	seen := map[string]bool{}
	for _, id := range t.InputIDs {
		if !seen[id] {
			seen[id] = true
			ids = append(ids, id)
		}
	}
	return ids
}

// view returns the name under which a task shows an input to its code, or "" if
// the code can read the input's table as it is.
func (c *compiler) view(p *part, t *pipeline.Transform, id string) string {
	configuration := t.InputConfiguration[id]
	isConfigured := len(configuration.Metadata)+len(configuration.PartitionFilters)+len(configuration.UnionAll) > 0
	if !isConfigured && !c.input(p, id).result.partitioned {
		return ""
	}
	return p.workingTable("_in" + strconv.Itoa(slices.Index(t.InputIDs, id)))
}

// inputSpec describes an input to runtime/inputs.py.
func (c *compiler) inputSpec(ctx context.Context, p *part, t *pipeline.Transform, id string) (dag.Dict, error) {
	configuration := t.InputConfiguration[id]
	sources, uses := dag.List{}, map[string]int{}
	for _, member := range slices.Concat([]string{id}, configuration.UnionAll) {
		label := member
		uses[member]++
		if uses[member] > 1 {
			label += "#" + strconv.Itoa(uses[member])
		}
		sources = append(sources, c.sourceSpec(c.input(p, member), label, configuration.Metadata))
	}
	spec := dag.Dict{{Key: "alias", Value: dag.String(cmp.Or(configuration.Alias, id))}}.
		With("view", optional(c.view(p, t, id))).With("sources", sources)
	var filters dag.List
	for i, filter := range configuration.PartitionFilters {
		described, err := c.filterSpec(ctx, p, t, filterField(id, i), filter)
		if err != nil {
			return nil, err
		}
		filters = append(filters, described)
	}
	if filters != nil {
		spec = spec.With("filters", filters)
	}
	return spec, nil
}

func filterField(id string, i int) string {
	return fmt.Sprintf("input_configuration.%s.partition_filters.%d.value", id, i)
}

// sourceSpec describes the table of a part to a task that reads it.
func (c *compiler) sourceSpec(source *part, label string, metadata []string) dag.Dict {
	_, byFeed := source.definition.(*pipeline.DataFeedConnector)
	spec := dag.Dict{{Key: "label", Value: dag.String(label)}, {Key: "table", Value: dag.String(source.result.table)}}.
		With("partitioned", flag(source.result.partitioned)).With("by_spark", flag(source.result.bySpark)).With("by_feed", flag(byFeed))
	if len(metadata) == 0 {
		return spec
	}
	var columns dag.Dict
	for _, column := range metadata {
		columns = append(columns, dag.Entry{Key: column, Value: dag.String(c.metadata(source, column))})
	}
	return spec.With("metadata", columns)
}

// filterSpec gives each value as an SQL literal, or as the pieces of text with a date.
func (c *compiler) filterSpec(ctx context.Context, p *part, t *pipeline.Transform, field string, filter pipeline.PartitionFilter) (dag.Dict, error) {
	spec := dag.Dict{
		{Key: "column", Value: dag.String(sqltext.Name(filter.Column))},
		{Key: "operator", Value: dag.String(strings.ToUpper(cmp.Or(filter.Operator, "=")))},
	}
	if filter.OtherColumn != "" {
		return spec.With("other_column", dag.String(sqltext.Name(filter.OtherColumn))), nil
	}
	values, isList := filter.Value.(dag.List)
	if !isList {
		values = dag.List{filter.Value}
	}
	var operands dag.List
	for _, value := range values {
		if source, isText := value.(dag.String); isText {
			text, err := c.runText(ctx, p, field, string(source), t.Parameters)
			if err != nil {
				return nil, err
			}
			value = text.spec()
		}
		if _, hasDate := value.(dag.List); hasDate {
			operands = append(operands, value)
			continue
		}
		literal, ok := sqltext.Literal(value)
		if !ok {
			return nil, p.refusef(field, "SQL cannot spell the value %s", value).WithRemedy("Use a finite number, or text without NUL.")
		}
		operands = append(operands, dag.String(literal))
	}
	return spec.With("values", operands), nil
}

// runIDColumn is the metadata column that holds the id of the Airflow run.
const runIDColumn = "run_id"

// metadata returns the value of a column for the rows of a source, or "" if only the task knows it.
func (c *compiler) metadata(source *part, column string) string {
	return map[string]string{
		"data_service_id": source.flow.service, "dataflow_id": source.flow.ID, "component_id": source.id,
		"fingerprint": c.system.Fingerprint(source.address),
	}[column]
}
