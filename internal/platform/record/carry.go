package record

import "github.com/dagmorph/dagmorph/dag"

// A carried is the payload of a node that has its struct in both forms.
type carried struct {
	encoded dag.Entry
	fields  any
}

// Carry returns a node whose first attribute encodes fields, with those as its payload.
// It is for a node that no result holds, since a payload there is the caller's.
func Carry(n dag.Node, fields any) dag.Node {
	n.Payload = &carried{n.Attrs[0], fields}
	return n
}

// Carried returns the struct that n carries, or else what decode makes of n, as it does once
// a rewrite has changed the attribute. Other readers share the result, so none may change it.
func Carried[T any](n dag.Node, decode func(dag.Node) T) T {
	if c, ok := n.Payload.(*carried); ok {
		if fields, ok := c.fields.(T); ok && dag.Equal(n.Attrs.Get(c.encoded.Key), c.encoded.Value) {
			return fields
		}
	}
	return decode(n)
}
