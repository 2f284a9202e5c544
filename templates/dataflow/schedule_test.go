package dataflow_test

import (
	"context"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/templates/dataflow"
)

func TestSchedules(t *testing.T) {
	const hour, minute = time.Hour, time.Minute
	for want, periods := range map[string][]pipeline.Periodical{
		`timedelta\(days=2\)$`:                  {{Period: 48 * hour}, {Period: 48 * hour}},
		`timedelta\(minutes=90\).*\[shortest-p`: {{Period: 2 * hour}, {Period: 90 * minute}},
		`^"5,25,45 \* \* \* \*"$`:               {{Period: 20 * minute, Offset: 5 * minute}},
		`^"15 6 \* \* \*"$`:                     {{Period: 24 * hour, Offset: 6*hour + 15*minute}},
		`^"@weekly"$`:                           {{Cron: "@weekly"}},
		`a period that divides`:                 {{Period: 5 * hour, Offset: hour}},
		`its schedule differs`:                  {{Period: hour}, {Period: hour, Offset: minute}},
	} {
		flow := pipeline.Dataflow{ID: "f"}
		for i, period := range periods {
			flow.Components = append(flow.Components, &pipeline.ReadConnector{
				ID: "r" + strconv.Itoa(i), Container: pipeline.Container{Connection: "db", Table: "t"}, UpdatePeriodical: &period,
			})
		}
		if dags, warnings, err := dataflow.Compile(t.Context(), definitions(flow), dataflow.Options{}); err != nil {
			assert.Regexp(t, want, err.Error())
		} else {
			assert.Regexp(t, want, dags[0].Graph.Header().Attrs.Get("schedule").String()+warnings.Error())
		}
	}
}

func TestContextEndsCompiling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err := dataflow.Compile(ctx, definitions(pipeline.Dataflow{ID: "f"}), dataflow.Options{})
	assert.ErrorIs(t, err, context.Canceled)
}
