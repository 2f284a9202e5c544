package pipeline

import _ "embed"

//go:generate go run ../../internal/pipeline/schema

//go:embed schema.json
var schema string

// JSONSchema returns the JSON Schema of definition files, for editors. It knows
// the form of each field; [Link] finds what is wrong between them.
func JSONSchema() string { return schema }
