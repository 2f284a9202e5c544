package sqltext

import (
	"strings"
)

// Name returns the name of a column, or one part of that of a table.
//
// A plain word stays bare, so that the database folds its case as it does in the
// user's own SQL. A name that the user has put in double quotes stays as it is. Any
// other is quoted.
func Name(name string) string {
	if isWord(name) && !strings.Contains(reserved, " "+strings.ToLower(name)+" ") || isQuoted(name) {
		return name
	}
	return Quote(name, `"`)
}

// Table returns the name of a table, whose parts are joined by dots outside quotes.
func Table(name string) string {
	var parts []string
	start, quoted := 0, false
	for i := range len(name) {
		quoted = quoted != (name[i] == '"')
		if name[i] == '.' && !quoted {
			parts = append(parts, Name(name[start:i]))
			start = i + 1
		}
	}
	return strings.Join(append(parts, Name(name[start:])), ".")
}

// HasDialectQuotes reports whether a table's name, or its first or last part, is
// quoted as MySQL or SQL Server would have it.
func HasDialectQuotes(name string) bool {
	for _, quotes := range [][2]string{{"`", "`"}, {"[", "]"}} {
		open, closed := quotes[0], quotes[1]
		if strings.HasPrefix(name, open) && strings.Contains(name[1:]+".", closed+".") ||
			strings.HasSuffix(name, closed) && strings.Contains(name, "."+open) {
			return true
		}
	}
	return false
}

// IsType reports whether text can do nothing in a CAST but name a type, as
// "DECIMAL(10, 2)", "text[]" and "timestamp with time zone" do.
func IsType(text string) bool {
	name, rest, sized := strings.Cut(strings.TrimSuffix(text, "[]"), "(")
	size, rest, closed := strings.Cut(rest, ")")
	return sized == closed && isWord(strings.ReplaceAll(name+rest, " ", "")) &&
		isWord("_"+strings.NewReplacer(" ", "", ",", "").Replace(size))
}

func isWord(text string) bool {
	return text != "" && (text[0] < '0' || text[0] > '9') && !strings.ContainsFunc(text, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
}

func isQuoted(text string) bool {
	return len(text) > 2 && text[0] == '"' && text[len(text)-1] == '"' &&
		!strings.Contains(strings.ReplaceAll(text[1:len(text)-1], `""`, ""), `"`)
}

// reserved holds the words that SQLite or PostgreSQL does not take as a bare name.
const reserved = " add all alter analyse analyze and any array as asc asymmetric authorization autoincrement between" +
	" binary both case cast check collate collation column commit concurrently constraint create cross" +
	" current_catalog current_date current_role current_schema current_time current_timestamp current_user" +
	" default deferrable delete desc distinct do drop else end escape except exists false fetch for foreign" +
	" freeze from full grant group having if ilike in index initially inner insert intersect into is isnull join" +
	" lateral leading left like limit localtime localtimestamp natural not nothing notnull null offset on only" +
	" or order outer overlaps placing primary raise references returning right select session_user set similar" +
	" some symmetric system_user table tablesample then to trailing transaction true union unique update user" +
	" using values variadic verbose when where window with "
