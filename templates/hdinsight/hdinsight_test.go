package hdinsight_test

import (
	"testing"

	"github.com/dagmorph/dagmorph/internal/platform/target/targettest"
	"github.com/dagmorph/dagmorph/templates/hdinsight"
)

func TestTemplate(t *testing.T) { targettest.Run(t, hdinsight.Template, hdinsight.Sample) }
