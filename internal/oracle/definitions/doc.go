// Package definitions checks the JSON Schema of pipeline definitions with
// Python's jsonschema.
package definitions
