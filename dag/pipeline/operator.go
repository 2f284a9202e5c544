package pipeline

import "github.com/dagmorph/dagmorph/dag"

// Code is source code, byte for byte. In YAML it is text, {file: PATH} or
// {base64: TEXT}; which of these was used makes no difference once it is read.
type Code string

// An Operator is what a transform runs: exactly one of its fields.
type Operator struct {
	// SQL is a query, which names an input as {{ ref('id') }}.
	SQL         Code         `yaml:"sql" is:"choice" code:"sql" under:"sql_query"`
	PySpark     Code         `yaml:"pyspark" is:"choice" code:"py"`
	Python      Code         `yaml:"python" is:"choice" code:"py"`
	Scala       Code         `yaml:"scala" is:"choice" code:"scala"`
	Transformer *Transformer `yaml:"transformer" is:"choice"`
}

// A Transformer runs a transformer template on typed connections. Within a
// dataflow, an input depends on every output that has the same type and ref.
type Transformer struct {
	// UID names the template.
	UID string `yaml:"uid" is:"required"`
	// Inputs holds a connection for each input port.
	Inputs map[string]Connection `yaml:"inputs"`
	// Outputs holds a connection for each output port.
	Outputs       map[string]Connection `yaml:"outputs"`
	Configuration dag.Dict              `yaml:"configuration" is:"public"`
}

// A Connection is one end of a dataset.
type Connection struct {
	// ConnType is the kind of storage, such as INTERNAL_KAFKA. DATASET stands for
	// the type that the template declares, and is resolved before it is stored.
	ConnType string `yaml:"conn_type" is:"required"`
	// Ref names the dataset.
	Ref string `yaml:"ref" is:"required,public"`
}
