package syntax

// A Span is the bytes [Start, End) of a [File]'s source. Every node embeds one.
//
// As in CPython, the span of a parenthesized expression leaves its parentheses
// out, unless it is a tuple or a generator.
type Span struct{ Start, End int }

// Extent returns s.
func (s Span) Extent() Span { return s }

func (s *Span) place(at Span) { *s = at }

// A Node is a part of the tree. It is always a pointer.
type Node interface{ Extent() Span }

// A Stmt is a statement.
type Stmt interface {
	Node
	place(Span)
	inspectStmt(inspector)
}

// Statements.
type (
	// An ExprStmt is an expression evaluated for its effect.
	ExprStmt struct {
		Span
		X Expr
	}

	// An Assign is "a = b = value".
	Assign struct {
		Span
		Targets []Expr
		Value   Expr
	}

	// An AugAssign is "target += value". Op is the binary operator, such as "+".
	AugAssign struct {
		Span
		Target Expr
		Op     string
		Value  Expr
	}

	// An AnnAssign is "target: annotation = value". Value may be nil.
	AnnAssign struct {
		Span
		Target, Annotation, Value Expr
	}

	// A TypeAlias is "type Name[T] = value".
	TypeAlias struct {
		Span
		Name       *Name
		TypeParams []*Param
		Value      Expr
	}

	// An Import is "import a.b as c, d".
	Import struct {
		Span
		Names []*Alias
	}

	// An ImportFrom is "from ..module import a as b". Level counts the dots.
	// "import *" has one alias, named "*".
	ImportFrom struct {
		Span
		Level  int
		Module string
		Names  []*Alias
	}

	// A FuncDef is a def statement. Its span starts at the first decorator.
	FuncDef struct {
		Span
		Decorators []Expr
		Async      bool
		Name       *Name
		TypeParams []*Param
		Params     []*Param
		Returns    Expr // or nil
		Body       []Stmt
	}

	// A ClassDef is a class statement. Its span starts at the first decorator.
	ClassDef struct {
		Span
		Decorators []Expr
		Name       *Name
		TypeParams []*Param
		Bases      []Expr
		Keywords   []*Keyword
		Body       []Stmt
	}

	// An If is an if statement. An elif is an Else that holds one If with Elif set.
	If struct {
		Span
		Elif       bool
		Cond       Expr
		Body, Else []Stmt
	}

	// A For is a for loop.
	For struct {
		Span
		Async        bool
		Target, Iter Expr
		Body, Else   []Stmt
	}

	// A While is a while loop.
	While struct {
		Span
		Cond       Expr
		Body, Else []Stmt
	}

	// A With is a with statement.
	With struct {
		Span
		Async bool
		Items []*WithItem
		Body  []Stmt
	}

	// A Try is a try statement. Star is set if its handlers are "except*".
	Try struct {
		Span
		Star          bool
		Body          []Stmt
		Handlers      []*Handler
		Else, Finally []Stmt
	}

	// A Match is a match statement.
	Match struct {
		Span
		Subject Expr
		Cases   []*Case
	}

	// A Return is a return statement. Value may be nil.
	Return struct {
		Span
		Value Expr
	}

	// A Raise is "raise exc from cause". Both may be nil.
	Raise struct {
		Span
		Exc, Cause Expr
	}

	// An Assert is "assert cond, msg". Msg may be nil.
	Assert struct {
		Span
		Cond, Msg Expr
	}

	// A Delete is a del statement.
	Delete struct {
		Span
		Targets []Expr
	}

	// A Global is a global or a nonlocal statement.
	Global struct {
		Span
		Nonlocal bool
		Names    []*Name
	}

	// A Pass is a pass statement.
	Pass struct{ Span }

	// A Break is a break statement.
	Break struct{ Span }

	// A Continue is a continue statement.
	Continue struct{ Span }
)

// Parts of statements.
type (
	// An Alias is one name of an import. As may be empty.
	Alias struct {
		Span
		Name, As string
	}

	// A Param is a parameter of a function, or a type parameter, whose bound is
	// its Annotation. Annotation and Default may be nil.
	Param struct {
		Span
		Kind                ParamKind
		Name                string
		Annotation, Default Expr
	}

	// A WithItem is "context as target". Target may be nil.
	WithItem struct {
		Span
		Context, Target Expr
	}

	// A Handler is an except clause. Type and Name may be nil.
	Handler struct {
		Span
		Type Expr
		Name *Name
		Body []Stmt
	}

	// A Case is a clause of a match statement. Guard may be nil.
	//
	// A pattern is the expression that it looks like: a *Name captures (or is
	// "_"), *List and *Tuple are sequences, *Starred is their rest, *Dict is a
	// mapping, *Call is a class pattern, a *Binary "|" gives alternatives and
	// *Named is "pattern as name". Anything else is a value to compare with.
	Case struct {
		Span
		Pattern, Guard Expr
		Body           []Stmt
	}
)

// A ParamKind says how a parameter takes its argument.
type ParamKind uint8

// The kinds of parameter, in the order in which a signature lists them.
const (
	PositionalOnly ParamKind = iota // before "/"
	Positional                      // by position or by keyword
	VarPositional                   // *args
	KeywordOnly                     // after "*"
	VarKeyword                      // **kwargs
)

// Aliases returns the names that a statement imports, or nil if it is no import.
func Aliases(s Stmt) []*Alias {
	switch s := s.(type) {
	case *Import:
		return s.Names
	case *ImportFrom:
		return s.Names
	}
	return nil
}
