package dataproc_test

import (
	"testing"

	"github.com/dagmorph/dagmorph/internal/platform/target/targettest"
	"github.com/dagmorph/dagmorph/templates/dataproc"
)

func TestTemplate(t *testing.T) { targettest.Run(t, dataproc.Template, dataproc.Sample) }
