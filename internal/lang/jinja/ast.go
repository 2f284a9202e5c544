package jinja

import "github.com/dagmorph/dagmorph/dag"

// An expr is an expression: one of the types in the first group below.
type expr interface{ position() dag.Pos }

// A stmt is a statement: one of the types in the second group below.
type stmt interface{ position() dag.Pos }

type at dag.Pos

func (a at) position() dag.Pos { return dag.Pos(a) }

type (
	constExpr struct {
		at
		value value
	}
	nameExpr struct {
		at
		name string
	}
	listExpr struct {
		at
		items []expr
		tuple bool
	}
	dictExpr struct {
		at
		keys, values []expr
	}
	attrExpr struct {
		at
		object expr
		name   string
	}
	itemExpr struct {
		at
		object, key expr
	}
	sliceExpr struct {
		at
		object expr
		bounds [3]expr // start, stop and step; nil where left out
	}
	unaryExpr struct {
		at
		op      string
		operand expr
	}
	// A chainExpr is a run of operators of one precedence. Keeping it flat lets a
	// long sum or concatenation cost no depth.
	chainExpr struct {
		at
		first   expr
		links   []link
		compare bool
	}
	condExpr struct {
		at
		test, then, otherwise expr
	}
	callExpr struct {
		at
		callee expr
		args   argExprs
	}
	// An applyExpr applies a filter or a test. Its operand is nil where that is
	// the text of a block.
	applyExpr struct {
		at
		operand expr
		apply   *builtin
		args    argExprs
	}
)

type link struct {
	at
	op      string
	operand expr
}

type argExprs struct {
	positional     []expr
	names          []string
	named          []expr
	star, starStar expr
}

type (
	printStmt struct {
		at
		value  expr
		tokens []token // of the value, if the environment may defer it
	}
	doStmt struct {
		at
		value expr
	}
	ifStmt struct {
		at
		tests  []expr
		bodies [][]stmt // one more than tests if there is an else
	}
	forStmt struct {
		at
		target, items, filter expr
		body, otherwise       *block
	}
	jumpStmt struct {
		at
		jump jump
	}
	setStmt struct {
		at
		target, value expr
	}
	// A captureStmt is a set block, or without a target a filter block.
	captureStmt struct {
		at
		target, filter expr
		body           *block
	}
	withStmt struct {
		at
		targets, values []expr
		body            *block
	}
	macroStmt struct {
		at
		name     string
		params   []string
		defaults []expr // for the last params
		body     *block
		// A macro accepts these only if its body mentions them.
		varargs, kwargs, caller bool
	}
	callStmt struct {
		at
		call   *callExpr
		caller *macroStmt
	}
	includeStmt struct {
		at
		template                   expr
		ignoreMissing, withContext bool
	}
	importStmt struct {
		at
		template    expr
		module      string      // the name after "as"
		names       [][2]string // or each imported name with its alias
		withContext bool
	}
)

// A block is a run of statements with variables of its own.
type block struct {
	stmts   []stmt
	assigns map[string]bool // the names that it sets outside any if
}
