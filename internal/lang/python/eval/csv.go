package eval

import (
	"cmp"
	"encoding/csv"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/message/secret"
)

// csvFunc returns csv.reader or csv.DictReader, or nil. They read an open file
// whose rows are all of one length.
func csvFunc(name string) function {
	if name != "csv.reader" && name != "csv.DictReader" {
		return nil
	}
	return func(t *Thread, a Args) Value {
		options := t.Unpack(Args{Named: a.Named}, 0, "delimiter")
		f, ok := t.known(t.only(Args{Pos: a.Pos})).(*file)
		delimiter := []rune(t.String(cmp.Or(options[0], Value(Str(","))), "the delimiter"))
		if !ok || len(delimiter) != 1 {
			t.Unsupported("this call of %s", name)
		}
		t.Spend(len(f.unread))
		r := csv.NewReader(strings.NewReader(f.unread))
		r.Comma = delimiter[0]
		records, err := r.ReadAll()
		// Go skips empty lines, as only DictReader does.
		if err != nil || len(records) == 0 || slices.ContainsFunc(records[0], secret.Named) ||
			name == "csv.reader" && strings.Contains("\n"+f.unread, "\n\n") {
			t.Unsupported("this CSV file")
		}
		f.read(t)
		var rows []Value
		for i, record := range records {
			if name == "csv.reader" {
				rows = append(rows, t.NewList(t.strings(record)))
			} else if i > 0 {
				row := t.NewDict()
				for j, field := range record {
					t.put(row, Str(records[0][j]), Str(field))
				}
				rows = append(rows, row)
			}
		}
		return t.newIterator(slices.Values(rows))
	}
}
