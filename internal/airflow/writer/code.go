package writer

import (
	"strings"
	"unicode/utf8"
)

const (
	lineWidth = 88
	indentBy  = "    "
)

// A code is a piece of Python whose line breaks are not chosen yet. It stands
// on one line if it fits, and otherwise has each of its items on a line.
type code struct {
	shape shape
	text  string // an atom, an opening bracket or an operator
	close string
	items []*code
	loose bool // as an operand it needs parentheses

	isTall bool     // the brackets have their items on lines, even if they would fit
	above  []string // the comments above an item in brackets
	beside string   // the one after it

	value  string    // of a string literal, so that it can be cut into several
	shared *constant // the name to write in its place, if that has been given one
}

type shape uint8

const (
	atomShape     shape = iota
	sequenceShape       // items, one after the other
	bracketShape        // items between text and close, with commas
	infixShape          // items with the operator between them
)

func atom(text string) *code { return &code{text: text} }

func sequence(items ...*code) *code { return &code{shape: sequenceShape, items: items} }

func brackets(open string, items []*code, close string) *code {
	return &code{shape: bracketShape, text: open, items: items, close: close}
}

func call(function string, args ...*code) *code { return brackets(function+"(", args, ")") }

func keyword(name string, value *code) *code { return sequence(atom(name+"="), value) }

func assignment(name string, value *code) *code { return sequence(atom(name+" = "), value) }

func infix(operator string, items []*code) *code {
	if len(items) == 1 {
		return items[0]
	}
	return &code{shape: infixShape, text: operator, items: items, loose: true}
}

func operand(c *code) *code {
	if c.loose {
		return sequence(atom("("), c, atom(")"))
	}
	return c
}

// name returns the constant that stands for c, or "".
func (c *code) name() string {
	if c.shared == nil {
		return ""
	}
	return c.shared.name
}

// room returns how much of width is left after c on one line. It is negative
// if c does not fit, and takes time in proportion to width at most.
func (c *code) room(width int) int {
	if name := c.name(); name != "" {
		return width - len(name)
	}
	if c.isTall || c.above != nil || c.beside != "" {
		return -1
	}
	separator := 0
	switch c.shape {
	case atomShape:
		if len(c.text) > utf8.UTFMax*max(width, 0) || strings.Contains(c.text, "\n") {
			return -1
		}
		return width - utf8.RuneCountInString(c.text)
	case bracketShape:
		width = width - len(c.text) - len(c.close)
		separator = len(", ")
	case infixShape:
		separator = len(c.text) + len("  ")
	}
	for i, item := range c.items {
		if i > 0 {
			width -= separator
		}
		width = item.room(width)
		if width < 0 {
			break
		}
	}
	return width
}

// String returns c without line breaks of its own.
func (c *code) String() string {
	if c.shape == atomShape && c.name() == "" {
		return c.text
	}
	var p printer
	p.flat(c)
	return p.String()
}

// A printer lays out code.
type printer struct {
	strings.Builder
	column int
	margin string // what each line starts with
}

func (p *printer) write(text string) {
	p.WriteString(text)
	if strings.Contains(text, "\n") { // which is much the quicker search
		p.column, text = 0, text[strings.LastIndexByte(text, '\n')+1:]
	}
	p.column += utf8.RuneCountInString(text)
}

func (p *printer) indent(depth int) {
	p.write(p.margin)
	for range depth {
		p.write(indentBy)
	}
}

func (p *printer) newline(depth int) {
	p.write("\n")
	p.indent(depth)
}

func (p *printer) flat(c *code) {
	if name := c.name(); name != "" {
		p.write(name)
		return
	}
	separator := ", "
	switch c.shape {
	case atomShape, bracketShape:
		p.write(c.text)
	case sequenceShape:
		separator = ""
	case infixShape:
		separator = " " + c.text + " "
	}
	for i, item := range c.items {
		if i > 0 {
			p.write(separator)
		}
		p.flat(item)
	}
	p.write(c.close)
}

// print writes c, which continues a line indented by depth and must leave room
// for trailer more characters.
func (p *printer) print(c *code, depth, trailer int) {
	if c.name() != "" || c.room(lineWidth-p.column-trailer) >= 0 {
		p.flat(c)
		return
	}
	switch c.shape {
	case atomShape:
		p.printAtom(c, depth)
	case sequenceShape:
		for i, item := range c.items {
			// An item that is followed by long brackets leaves it to those to break.
			after := trailer
			if i+1 < len(c.items) {
				after = len(c.items[i+1].text)
			}
			p.print(item, depth, after)
		}
	case bracketShape:
		p.write(c.text)
		for _, item := range c.items {
			for _, comment := range item.above {
				p.newline(depth + 1)
				p.write(comment)
			}
			p.newline(depth + 1)
			p.print(item, depth+1, len(","))
			p.write(",")
			if item.beside != "" {
				p.write("  " + item.beside)
			}
		}
		if len(c.items) > 0 {
			p.newline(depth)
		}
		p.write(c.close)
	case infixShape:
		p.write("(")
		for i, item := range c.items {
			p.newline(depth + 1)
			if i > 0 {
				p.write(c.text + " ")
			}
			p.print(item, depth+1, 0)
		}
		p.newline(depth)
		p.write(")")
	}
}

// printAtom writes an atom that does not fit. A string is cut into adjacent ones.
func (p *printer) printAtom(c *code, depth int) {
	pieces := cut(c.value, max(40, lineWidth-len(indentBy)*(depth+1)-len(`""`)))
	if len(pieces) < 2 {
		p.write(c.text)
		return
	}
	p.write("(")
	for _, piece := range pieces {
		p.newline(depth + 1)
		p.write(quote(piece))
	}
	p.newline(depth)
	p.write(")")
}

// cut divides text after spaces into pieces of about the given width. It never
// cuts within a Jinja tag.
func cut(text string, width int) []string {
	var pieces []string
	start, fits, inTag := 0, 0, false // fits is the last place to cut that has been passed
	for i := 1; i <= len(text); i++ {
		switch text[max(i-2, 0):i] {
		case "{{", "{%", "{#":
			inTag = true
		case "}}", "%}", "#}":
			inTag = false
		}
		if i == len(text) || text[i-1] == ' ' && !inTag {
			if i-start > width && fits > start {
				pieces = append(pieces, text[start:fits])
				start = fits
			}
			fits = i
		}
	}
	return append(pieces, text[start:])
}

// A statement is a line of code, or the head of a block.
type statement struct {
	comment   string // lines that start with "#"
	code      *code
	with      []*code // the items of a with statement, which has no code
	define    string  // the head of the function that code decorates
	opens     *code   // any other head of a block, without its colon
	continues bool    // it is a further clause of the statement before
	body      []*statement
	apart     bool // a blank line goes before it
}

// isTall reports whether s takes several lines if it starts at a column.
func (s *statement) isTall(column int) bool {
	return s.comment != "" || s.code == nil || s.define != "" || s.code.room(lineWidth-column) < 0
}

// printBlock writes statements, with blank lines around those of several lines.
func (p *printer) printBlock(body []*statement, depth int) {
	wasTall := false
	for i, s := range body {
		tall := s.isTall(len(p.margin) + depth*len(indentBy))
		if i > 0 && !s.continues && (tall || wasTall || s.apart) {
			p.write("\n")
		}
		wasTall = tall
		for line := range strings.Lines(s.comment) {
			p.indent(depth)
			p.write("#" + strings.TrimPrefix(strings.TrimSpace(line), "#") + "\n")
		}
		p.indent(depth)
		p.printStatement(s, depth)
	}
}

func (p *printer) printStatement(s *statement, depth int) {
	body := s.body
	switch {
	case s.with != nil:
		items := s.with
		for len(body) == 1 && body[0].with != nil {
			items = append(items, body[0].with...)
			body = body[0].body
		}
		p.write("with ")
		if bare := brackets("", items, ""); len(items) == 1 {
			p.print(items[0], depth, len(":"))
		} else if bare.room(lineWidth-p.column-len(":")) >= 0 {
			p.flat(bare)
		} else {
			p.print(brackets("(", items, ")"), depth, len(":"))
		}
	case s.opens != nil:
		p.print(s.opens, depth, len(":"))
	case s.define != "":
		p.print(s.code, depth, 0)
		p.newline(depth)
		p.write(s.define)
	default:
		p.print(s.code, depth, 0)
		p.write("\n")
		return
	}
	p.write(":\n")
	if len(body) == 0 {
		body = []*statement{{code: atom("pass")}}
	}
	p.printBlock(body, depth+1)
}
