package local_test

import (
	"testing"

	"github.com/dagmorph/dagmorph/internal/platform/target/targettest"
	"github.com/dagmorph/dagmorph/templates/local"
)

func TestTemplate(t *testing.T) { targettest.Run(t, local.Template, local.Sample) }
