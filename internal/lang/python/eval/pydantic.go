package eval

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file tells what can be known of a model of pydantic. Its instance is an
// Unknown, but for the fields that validation is sure to leave as they are.

// plainFields returns those fields of the model that calling c with a makes. It
// returns nil unless c extends BaseModel and does nothing but declare fields.
func plainFields(c *Class, a Args) map[string]Value {
	definition, ok := c.Node.(*syntax.ClassDef)
	isModel := ok && len(c.Bases) == 1 && qualified(c.Bases[0]) == "pydantic.BaseModel"
	if !isModel || len(definition.Keywords)+len(definition.Decorators)+len(a.Pos) > 0 || c.changed > c.born {
		return nil
	}
	fields := map[string]Value{}
	for _, s := range definition.Body {
		switch s := s.(type) {
		case *syntax.ExprStmt:
			if _, isDocstring := s.X.(*syntax.String); !isDocstring {
				return nil
			}
		case *syntax.AnnAssign:
			name := rootName(s.Target)
			if name == "model_config" {
				return nil
			}
			v := c.lookup(name)
			if given := a.Get(-1, name); given != nil && IsKnown(v) { // and so no Field(…), which may have an alias
				v = given
			}
			if !strings.HasPrefix(name, "_") && passesValidation(v, c.Module.File.Text(s.Annotation)) {
				fields[name] = v
			}
		default:
			return nil
		}
	}
	return fields
}

// passesValidation reports whether v is a scalar of just the type that an annotation names.
func passesValidation(v Value, annotation string) bool {
	annotation = strings.TrimPrefix(strings.ReplaceAll(annotation, " ", ""), "typing.")
	if inner, isOptional := strings.CutPrefix(annotation, "Optional["); isOptional {
		annotation = strings.TrimSuffix(inner, "]") + "|None"
	}
	types := strings.Split(annotation, "|")
	if v == None {
		return slices.Contains(types, "None")
	}
	switch v.(type) {
	case Bool, Int, Float, Str:
		return types[0] == v.Type()
	}
	return false
}

// forgetFields forgets the fields of a model that code which we do not run gets hold of.
func forgetFields(v Value) {
	if u, ok := v.(*Unknown); ok {
		u.fields = nil
	}
}
