package kubernetes_test

import (
	"testing"

	"github.com/dagmorph/dagmorph/internal/platform/target/targettest"
	"github.com/dagmorph/dagmorph/templates/kubernetes"
)

func TestTemplate(t *testing.T) { targettest.Run(t, kubernetes.Template, kubernetes.Sample) }
