package databricks_test

import (
	"testing"

	"github.com/dagmorph/dagmorph/internal/target/targettest"
	"github.com/dagmorph/dagmorph/templates/databricks"
)

func TestTemplate(t *testing.T) { targettest.Run(t, databricks.Template, databricks.Sample) }
