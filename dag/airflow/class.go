package airflow

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
)

// Class returns the class of the operator with a qualified name, with its
// ancestors. Any import path from Airflow 1.10 to 3 gives the same class. An
// operator that dagmorph does not know, such as your own, keeps its name and
// has BaseOperator as its only ancestor.
func Class(name string) dag.Class {
	if operator, ok := catalog.Lookup(name); ok {
		return operator.Class()
	}
	return dag.NewClass(catalog.Canonical(name), catalog.BaseOperator)
}
