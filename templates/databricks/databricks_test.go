package databricks_test

import (
	"testing"

	"github.com/dagmorph/dagmorph/internal/platform/target/targettest"
	"github.com/dagmorph/dagmorph/templates/databricks"
)

func TestTemplate(t *testing.T) { targettest.Run(t, databricks.Template, databricks.Sample) }
