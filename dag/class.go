package dag

import (
	"slices"
	"strings"
	"unique"
)

// A Class is the kind of a node: a name, and the names of its ancestors,
// nearest first. Classes are comparable. The zero Class has an empty name.
type Class struct {
	lineage unique.Handle[lineage]
}

// A lineage is a linked list of names, which ends in the zero Class.
type lineage struct {
	name   string
	parent Class
}

// NewClass returns the class with the given name and ancestors, nearest first.
func NewClass(name string, ancestors ...string) Class {
	if name == "" && len(ancestors) == 0 {
		return Class{}
	}
	var parent Class
	for _, ancestor := range slices.Backward(ancestors) {
		parent = Class{unique.Make(lineage{ancestor, parent})}
	}
	return Class{unique.Make(lineage{name, parent})}
}

func (c Class) value() lineage {
	if c == (Class{}) {
		return lineage{}
	}
	return c.lineage.Value()
}

// Name returns the class's own name.
func (c Class) Name() string { return c.value().name }

// ShortName returns the part of the name after its last dot.
func (c Class) ShortName() string {
	name := c.Name()
	return name[strings.LastIndexByte(name, '.')+1:]
}

// Lineage returns the class's name followed by those of its ancestors.
func (c Class) Lineage() []string {
	const usualDepth = 8
	return c.appendLineage(make([]string, 0, usualDepth))
}

func (c Class) appendLineage(names []string) []string {
	for l := c.value(); ; l = l.parent.value() {
		names = append(names, l.name)
		if l.parent == (Class{}) {
			return names
		}
	}
}

// Is reports whether name is that of the class or of one of its ancestors.
func (c Class) Is(name string) bool {
	l := c.value()
	for l.name != name && l.parent != (Class{}) {
		l = l.parent.value()
	}
	return l.name == name
}

// Equal reports whether c == other. It lets go-cmp compare classes.
func (c Class) Equal(other Class) bool { return c == other }

// String returns the class's name.
func (c Class) String() string { return c.Name() }
