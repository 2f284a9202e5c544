package emrserverless_test

import (
	"testing"

	"github.com/dagmorph/dagmorph/internal/platform/target/targettest"
	"github.com/dagmorph/dagmorph/templates/emrserverless"
)

func TestTemplate(t *testing.T) { targettest.Run(t, emrserverless.Template, emrserverless.Sample) }
