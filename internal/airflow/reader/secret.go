package reader

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/message/secret"
)

// withoutSecrets takes the secrets among the inputs out of findings. The file
// may have put one anywhere, as in the message of an exception.
func (r *reader) withoutSecrets(found dag.Diagnostics) dag.Diagnostics {
	given := r.secretsTaken()
	for i, d := range found {
		found[i].Message, found[i].Node = given.Mask(d.Message), given.Mask(d.Node)
	}
	return found
}

// secretsTaken returns the secrets in the inputs that the evaluation has.
func (r *reader) secretsTaken() (given secret.Given) {
	for in := range r.taken {
		given = append(given, r.secretsIn(in)...)
	}
	slices.Sort(given)
	return given
}

func (r *reader) secretsIn(in input) secret.Given {
	value, ok := r.supplied(in)
	if !ok {
		return nil
	}
	return secret.GivenBy(in.name, value)
}
