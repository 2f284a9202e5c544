package syntax

import (
	"context"
	"errors"
)

// Limits bound the input of [Parse]. A zero field means its default.
type Limits struct {
	Size  int // bytes of source; 64 MiB by default
	Depth int // nesting of brackets, blocks and expressions; 200 by default
}

// Parse parses a module from the bytes of a file, which may have a byte order
// mark and any line endings. The error is an [*Error] or that of ctx.
func Parse(ctx context.Context, data []byte, limits Limits) (*File, error) {
	return nil, errors.New("syntax: the parser is not linked yet")
}
