package writer

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// A printer lays out code.
type printer struct {
	text   []byte
	margin string // what each line starts with

	measured int // how much of text the column has been worked out for
	reached  int // the column there
}

func newPrinter(margin string) *printer {
	return &printer{text: make([]byte, 0, 512), margin: margin} // enough for most statements
}

func (p *printer) String() string { return string(p.text) }

func (p *printer) write(text string) { p.text = append(p.text, text...) }

// column returns the column at which the text ends.
func (p *printer) column() int {
	added := p.text[p.measured:]
	if i := bytes.LastIndexByte(added, '\n'); i >= 0 {
		p.reached = 0
		added = added[i+1:]
	}
	p.reached += utf8.RuneCount(added)
	p.measured = len(p.text)
	return p.reached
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

func (p *printer) writeQuoted(value string) { p.text = appendQuoted(p.text, value, '"', '\'') }

func (p *printer) flat(c *code) {
	if name := c.name(); name != "" {
		p.write(name)
		return
	}
	separator := ", "
	switch c.shape {
	case atomShape, bracketShape:
		p.write(c.text)
	case stringShape:
		p.writeQuoted(c.text)
	case sequenceShape:
		p.write(c.text)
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
	isUnbreakable := c.name() != "" || c.shape == atomShape
	if isUnbreakable || c.room(lineWidth-p.column()-trailer) >= 0 {
		p.flat(c)
		return
	}
	switch c.shape {
	case stringShape:
		p.printString(c.text, depth)
	case sequenceShape:
		p.write(c.text)
		for i, item := range c.items {
			// An item that is followed by long brackets leaves it to those to break.
			after := trailer
			if i+1 < len(c.items) {
				after = len(c.items[i+1].opening())
			}
			p.print(item, depth, after)
		}
	case bracketShape:
		p.write(c.text)
		for _, item := range c.items {
			p.printItem(item, depth+1)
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

// printItem writes an item of brackets on a line of its own, with its comments.
func (p *printer) printItem(item *code, depth int) {
	var around comments
	if item.comments != nil {
		around = *item.comments
	}
	for _, comment := range around.above {
		p.newline(depth)
		p.write(comment)
	}
	p.newline(depth)
	p.print(item, depth, len(","))
	p.write(",")
	if around.beside != "" {
		p.write("  " + around.beside)
	}
}

// printString writes a string that does not fit as several adjacent literals.
func (p *printer) printString(value string, depth int) {
	pieces := cut(value, max(40, lineWidth-len(indentBy)*(depth+1)-len(`""`)))
	if len(pieces) < 2 {
		p.writeQuoted(value)
		return
	}
	p.write("(")
	for _, piece := range pieces {
		p.newline(depth + 1)
		p.writeQuoted(piece)
	}
	p.newline(depth)
	p.write(")")
}

// cut divides text after spaces into pieces of about the given width. It never
// cuts within a Jinja tag.
func cut(text string, width int) []string {
	pieces := make([]string, 0, len(text)/width+2)
	start, fits, inTag := 0, 0, false // fits is the last place to cut that has been passed
	mayCut := func(at int) {
		if at-start > width && fits > start {
			pieces = append(pieces, text[start:fits])
			start = fits
		}
		fits = at
	}
	for i := range len(text) - 1 {
		switch c, next := text[i], text[i+1]; {
		case c == ' ' && !inTag:
			mayCut(i + 1)
		case c == '{' && (next == '{' || next == '%' || next == '#'):
			inTag = true
		case next == '}' && (c == '}' || c == '%' || c == '#'):
			inTag = false
		}
	}
	mayCut(len(text))
	return append(pieces, text[start:])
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
		} else if bare.room(lineWidth-p.column()-len(":")) >= 0 {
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
