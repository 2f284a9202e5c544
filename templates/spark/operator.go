package spark

// An Operator is an Airflow operator of the user's own, which takes the place
// of the one with which a platform creates or deletes a cluster. It must wait
// until its work is done.
type Operator struct {
	// Class is the qualified name, such as "acme.operators.CreateCluster".
	Class string `yaml:"operator"`
	// NameArgument is the templated argument that takes the cluster's name.
	// It is "cluster_name" if empty.
	NameArgument string `yaml:"name_argument"`
	// Arguments are its other arguments. Their text may hold Jinja.
	Arguments map[string]any `yaml:"arguments"`
}

// Defaults holds further arguments for the operators that a platform writes, by
// the name of the class without its module, such as "LivyOperator". They are
// laid over the platform's own: a map is merged with the map that it meets,
// and anything else takes the old value's place. Their text may hold Jinja.
type Defaults map[string]map[string]any
