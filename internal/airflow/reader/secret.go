package reader

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/secret"
)

// withoutSecrets takes the secrets among the inputs out of findings. The file
// may have put one anywhere, as in the message of an exception.
func (r *reader) withoutSecrets(found dag.Diagnostics) dag.Diagnostics {
	var given secret.Given
	for in := range r.taken {
		if value, ok := r.supplied(in); ok {
			given = append(given, secret.GivenBy(in.name, value)...)
		}
	}
	slices.Sort(given)
	for i, d := range found {
		found[i].Message, found[i].Node = given.Mask(d.Message), given.Mask(d.Node)
	}
	return found
}
