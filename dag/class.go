package dag

import (
	"strings"
	"unique"
)

// A Class is the kind of a node: a name, and the names of its ancestors,
// nearest first. Classes are comparable. The zero Class has an empty name.
type Class struct {
	lineage unique.Handle[string] // the names, joined by lineageSeparator
}

const lineageSeparator = "\x00"

// NewClass returns the class with the given name and ancestors, nearest first.
func NewClass(name string, ancestors ...string) Class {
	if len(ancestors) > 0 {
		name += lineageSeparator + strings.Join(ancestors, lineageSeparator)
	}
	if name == "" {
		return Class{}
	}
	return Class{unique.Make(name)}
}

func (c Class) joined() string {
	if c == (Class{}) {
		return ""
	}
	return c.lineage.Value()
}

// Name returns the class's own name.
func (c Class) Name() string {
	name, _, _ := strings.Cut(c.joined(), lineageSeparator)
	return name
}

// ShortName returns the part of the name after its last dot.
func (c Class) ShortName() string {
	name := c.Name()
	return name[strings.LastIndexByte(name, '.')+1:]
}

// Lineage returns the class's name followed by those of its ancestors.
func (c Class) Lineage() []string {
	return strings.Split(c.joined(), lineageSeparator)
}

// Is reports whether name is that of the class or of one of its ancestors.
func (c Class) Is(name string) bool {
	for own := range strings.SplitSeq(c.joined(), lineageSeparator) {
		if own == name {
			return true
		}
	}
	return false
}

// Equal reports whether c == other. It lets go-cmp compare classes.
func (c Class) Equal(other Class) bool { return c == other }

// String returns the class's name.
func (c Class) String() string { return c.Name() }
