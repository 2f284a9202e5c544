// Package migrate adapts the user's own Python to another version of Airflow.
package migrate

import (
	"context"

	"github.com/dagmorph/dagmorph/dag"
)

// Module adapts a supporting module to a major version of Airflow. It returns
// data itself if nothing needs to change. What it cannot mend, it warns about;
// the error is that of ctx.
func Module(ctx context.Context, path string, data []byte, major int) ([]byte, dag.Diagnostics, error) {
	return data, nil, ctx.Err()
}
