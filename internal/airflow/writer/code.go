package writer

const (
	lineWidth = 88
	indentBy  = "    "
)

// A code is a piece of Python whose line breaks are not chosen yet. It stands
// on one line if it fits, and otherwise has each of its items on a line.
type code struct {
	shape  shape
	loose  bool // as an operand it needs parentheses
	isTall bool // the brackets have their items on lines, even if they would fit

	text     string // an atom, the value of a string, the label of a sequence, an opening bracket or an operator
	columns  int    // how many an atom, a string or a label takes
	close    string // a closing bracket
	items    []*code
	comments *comments // of an item in brackets, or nil
	shared   *constant // the name to write in its place, if that has been given one
}

type comments struct {
	above  []string
	beside string
}

type shape uint8

const (
	atomShape     shape = iota
	stringShape         // a literal of one line, which can be cut into several
	sequenceShape       // text and the items, one after the other
	bracketShape        // items between text and close, with commas
	infixShape          // items with the operator between them
)

// columnsOf returns how many columns text takes, or more than a line has if no line holds it.
func columnsOf(text string) (columns int) {
	for _, r := range text {
		if r == '\n' || columns == lineWidth {
			return lineWidth + 1
		}
		columns++
	}
	return columns
}

// quotedColumns returns how many columns the literal of a value takes, or more than a line has.
func quotedColumns(value string) int {
	head := value[:min(len(value), lineWidth)]
	if plainPrefix(head, '"') == len(head) {
		return len(head) + len(`""`)
	}
	return columnsOf(quote(value))
}

func atom(text string) *code { return &code{text: text, columns: columnsOf(text)} }

// number returns an atom that may have a sign, and that no attribute can follow.
func number(text string) *code {
	c := atom(text)
	c.loose = true
	return c
}

func sequence(items ...*code) *code { return &code{shape: sequenceShape, items: items} }

func brackets(open string, items []*code, close string) *code {
	return &code{shape: bracketShape, text: open, items: items, close: close}
}

func call(function string, args ...*code) *code { return brackets(function+"(", args, ")") }

// labelled returns a value with some text before it.
func labelled(label string, value *code) *code {
	return &code{shape: sequenceShape, text: label, columns: columnsOf(label), items: []*code{value}}
}

func keyword(name string, value *code) *code { return labelled(name+"=", value) }

func entry(key string, value *code) *code { return labelled(quote(key)+": ", value) }

func assignment(name string, value *code) *code { return labelled(name+" = ", value) }

// assigned returns the value of an assignment.
func (c *code) assigned() *code { return c.items[0] }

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

// room returns how much of width, which is at most lineWidth, is left after c on one line.
// It is negative if c does not fit, and takes time in proportion to width at most.
func (c *code) room(width int) int {
	if name := c.name(); name != "" {
		return width - len(name)
	}
	if c.isTall || c.comments != nil {
		return -1
	}
	separator := 0
	switch c.shape {
	case atomShape, stringShape, sequenceShape:
		width -= c.columns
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

// opening returns the text with which c starts, less any items.
func (c *code) opening() string {
	if c.shape == stringShape {
		return quote(c.text)
	}
	return c.text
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
