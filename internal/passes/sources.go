package passes

import (
	"github.com/dagmorph/dagmorph/internal/leftover"
	"github.com/dagmorph/dagmorph/internal/sim"
	"github.com/dagmorph/dagmorph/internal/source/emr"
)

// EMR returns the source emr.
func EMR(config emr.Config) Source {
	return Source{
		Title:     emr.Title,
		Lift:      emr.Lift(config),
		Remedies:  emr.Remedies(),
		Model:     sim.EMR(config.Connections),
		Leftovers: leftover.OnEMR{Keep: config.Keep, Partial: config.Partial}.Check,
	}
}
