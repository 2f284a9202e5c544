package writer

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/migrate"
)

// importBlocks returns the imports that open the file, and those that go before
// each kept definition, or after the last. A statement such as
// sys.path.append(...) may be what lets a module be found, so other modules
// than Python's and Airflow's are imported as late as their users allow, unless
// the source does without.
func (w *writer) importBlocks(kept []*definition) (early string, late map[int]string) {
	afterEffects := 0
	firstUse := map[string]int{}
	for i, d := range slices.Backward(kept) {
		if d.Effect && afterEffects == 0 {
			afterEffects = i + 1
		}
		for v := range dag.Walk(d.Value) {
			if call, ok := v.(dag.Call); ok {
				v = call.Func
			}
			if symbol, ok := v.(dag.Symbol); ok && symbol.Module != "" {
				firstUse[root(symbol.Name)], firstUse[root(symbol.Module)] = i, i
			}
		}
		if !d.startsWith("def ") || d.Effect {
			for _, name := range d.Uses {
				firstUse[name] = i
			}
		} else { // of a function, only the head runs now
			_, code := splitComments(d.Code)
			head, _, _ := strings.Cut(code, ":\n")
			for _, name := range d.Uses {
				if strings.Contains(head, name) {
					firstUse[name] = i
				}
			}
		}
	}
	firstEffect := slices.IndexFunc(kept, func(d *definition) bool { return d.Effect })

	places := map[int][]importLine{}
	for line := range w.imports.lines {
		at := afterEffects
		if use, ok := firstUse[line.binds()]; ok {
			at = min(at, use)
		}
		own := w.imports.own[line.binds()]
		if own != nil && own[0].Early || at <= firstEffect || firstEffect < 0 || w.groupOf(line) <= standardGroup || migrate.IsAirflow(line.module) || root(line.module) == "pendulum" {
			at = -1
		}
		places[at] = append(places[at], line)
	}
	late = map[int]string{}
	for at, lines := range places {
		late[at] = w.importBlock(lines)
	}
	return late[-1], late
}

// The groups of imports, in their order.
const (
	futureGroup = iota
	standardGroup
	libraryGroup
	siblingGroup
	relativeGroup
)

func (w *writer) groupOf(line importLine) int {
	top := root(line.module)
	switch {
	case top == "__future__":
		return futureGroup
	case top == "":
		return relativeGroup
	case isStandard(top):
		return standardGroup
	case w.origin != nil && top != "airflow" && slices.ContainsFunc(w.origin.Supporting, func(path string) bool {
		return strings.Contains("/"+path, "/"+top+"/") || strings.HasSuffix("/"+path, "/"+top+".py")
	}):
		return siblingGroup
	}
	return libraryGroup
}

// importStatements gathers and sorts imports as isort and ruff do. It reorders lines.
func (w *writer) importStatements(lines []importLine) [][]importLine {
	slices.SortFunc(lines, w.compareImports)
	statements := make([][]importLine, 0, len(lines))
	plain := -1 // the last statement that imports names without aliases
	for i, line := range lines {
		// One statement imports the names of a module, but each alias has its own.
		isPlain := line.name != "" && line.as == ""
		switch {
		case isPlain && plain >= 0 && statements[plain][0].module == line.module:
			statements[plain] = append(statements[plain], line)
		case i > 0 && line == lines[i-1]:
			statements[len(statements)-1] = append(statements[len(statements)-1], line)
		default:
			if isPlain {
				plain = len(statements)
			}
			statements = append(statements, lines[i:i+1:i+1])
		}
	}
	return statements
}

func (w *writer) compareImports(a, b importLine) int {
	if root(a.module) != root(b.module) {
		if order := w.groupOf(a) - w.groupOf(b); order != 0 {
			return order
		}
	}
	if order := min(len(a.name), 1) - min(len(b.name), 1); order != 0 {
		return order
	}
	if a.module != b.module {
		return compareNatural(a.module, b.module)
	}
	return compareMembers(a, b)
}

// importBlock writes imports with gaps between their groups.
func (w *writer) importBlock(lines []importLine) string {
	var p printer
	statements := w.importStatements(lines)
	for i, names := range statements {
		if group := w.groupOf(names[0]); i > 0 && group != w.groupOf(statements[i-1][0]) {
			p.write("\n")
			if group == siblingGroup { // whether a linter takes these for libraries depends on where it runs
				p.write("# isort: split\n")
			}
		}
		p.printImport(names)
	}
	return p.String()
}

func (p *printer) printImport(names []importLine) {
	items := make([]*code, len(names))
	for i, line := range names {
		name := cmp.Or(line.name, line.module)
		if line.as != "" {
			name += " as " + line.as
		}
		items[i] = atom(name)
	}
	if names[0].name != "" {
		p.write("from ")
		p.write(names[0].module)
		p.write(" ")
	}
	p.write("import ")
	if bare := brackets("", items, ""); names[0].name == "" || bare.room(lineWidth-p.column()) >= 0 {
		p.flat(bare)
	} else {
		p.print(brackets("(", items, ")"), 0, 0)
	}
	p.write("\n")
}

// compareMembers puts CONSTANTS before Classes, and those before functions.
func compareMembers(a, b importLine) int {
	rank := func(name string) int {
		switch {
		case len(name) > 1 && name == strings.ToUpper(name) && name != strings.ToLower(name):
			return 0
		case name != "" && unicode.IsUpper([]rune(name)[0]):
			return 1
		}
		return 2
	}
	return cmp.Or(rank(a.name)-rank(b.name), compareNatural(a.name, b.name), strings.Compare(a.as, b.as))
}

// compareNatural ignores case, and orders runs of digits by their value.
func compareNatural(a, b string) int {
	digits := func(s string) (n int) {
		for n < len(s) && '0' <= s[n] && s[n] <= '9' {
			n++
		}
		return n
	}
	same := 0 // the length of a common start that leaves no character or number cut
	for same < min(len(a), len(b)) && a[same] == b[same] && a[same] < utf8.RuneSelf && (a[same] < '0' || a[same] > '9') {
		same++
	}
	x, y := strings.ToLower(a[same:]), strings.ToLower(b[same:])
	for x != "" && y != "" {
		m, n := digits(x), digits(y)
		if m == 0 && x[0] == y[0] {
			x, y = x[1:], y[1:]
			continue
		}
		if m == 0 || n == 0 {
			m, n = 1, 1
		}
		if order := cmp.Or(m-n, strings.Compare(x[:m], y[:n])); order != 0 {
			return order
		}
		x, y = x[m:], y[n:]
	}
	return cmp.Or(len(x)-len(y), strings.Compare(a, b))
}

func isStandard(module string) bool {
	_, found := slices.BinarySearch(standardModules, module)
	return found
}

// standardModules is sorted.
var standardModules = strings.Fields("" +
	"abc aifc antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb binascii bisect builtins bz2 " +
	"cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys compileall concurrent configparser " +
	"contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses datetime dbm decimal difflib dis distutils " +
	"doctest email encodings ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools gc " +
	"genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http idlelib imaplib imghdr imp " +
	"importlib inspect io ipaddress itertools json keyword lib2to3 linecache locale logging lzma mailbox mailcap marshal math " +
	"mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator " +
	"optparse os ossaudiodev pathlib pdb pickle pickletools pipes pkgutil platform plistlib poplib posix posixpath pprint " +
	"profile pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat queue quopri random re readline reprlib resource " +
	"rlcompleter runpy sched secrets select selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket " +
	"socketserver spwd sqlite3 sre_compile sre_constants sre_parse ssl stat statistics string stringprep struct subprocess " +
	"sunau symtable sys sysconfig syslog tabnanny tarfile telnetlib tempfile termios textwrap this threading time timeit " +
	"tkinter token tokenize trace traceback tracemalloc tty turtle turtledemo types typing unicodedata unittest urllib uu " +
	"uuid venv warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib " +
	"zoneinfo ")
