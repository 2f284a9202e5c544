package str_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/lang/python/repr"
	"github.com/dagmorph/dagmorph/internal/lang/python/str"
	"github.com/dagmorph/dagmorph/internal/oracle"
)

// A trial is a Python expression, and our value of it. That is nil if we give none.
type trial struct {
	code string
	ours any
}

type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) text() string {
	var b strings.Builder
	for range g.IntN(8) {
		b.WriteString(g.pick("a", "a", "B", "é", "İ", "-", "7", " ", " ", "\u2003", "\x1c", "\r\n", "\n"))
	}
	return b.String()
}

func (g generator) methods() (trials []trial) {
	s, part, n := g.text(), g.pick("a", "aa", " ", "é"), g.IntN(12)-1
	add := func(ours any, method string, args ...string) {
		trials = append(trials, trial{repr.String(s) + "." + method + "(" + strings.Join(args, ",") + ")", ours})
	}
	number := strconv.Itoa(n)
	for _, prefix := range []string{"", "r"} {
		side := str.SideOf(prefix + "split")
		before, found, after := side.Partition(s, part)
		add([]string{before, found, after}, prefix+"partition", repr.String(part))
		add(side.Find(s, part), prefix+"find", repr.String(part))
		add(append([]string{}, side.Split(s, part, n)...), prefix+"split", repr.String(part), number)
		add(append([]string{}, side.Split(s, "", n)...), prefix+"split", "None", number)
	}
	for _, method := range []string{"upper", "lower", "title", "capitalize"} {
		add(given(str.ChangeCase(method, s)), method)
	}
	for _, method := range []string{"ljust", "rjust", "center"} {
		add(str.Justify(method, s, n, 'é'), method, number, "'é'")
	}
	add(str.Strip("rstrip", s, str.IsSpace), "rstrip")
	add(append([]string{}, str.Lines(s)...), "splitlines")
	add(str.Zfill(s, n), "zfill", number)
	return trials
}

func given(text string, ok bool) any {
	if !ok {
		return nil
	}
	return text
}

func (g generator) formats() (trials []trial) {
	size := g.pick("", "3", "9") + g.pick("", "", ".0", ".2")
	field := g.pick("", "", "<", "é^", " >", "=") + g.pick("", "", "+", " ") + g.pick("", "", "", "0") +
		strings.Replace(size, "9", g.pick("9", "9,"), 1) + g.pick("", "", "s", "d", "X", "f", "e", "g", "%")
	if spec, ok := str.ParseSpec(field); ok {
		of := func(value string) string { return "format(" + value + "," + repr.String(field) + ")" }
		trials = append(trials,
			trial{of("'héllo'"), given(spec.Text("héllo"))},
			trial{of("-1234"), given(spec.Int(-1234))},
			trial{of("1234.5"), given(spec.Float(1234.5))})
	}
	format := "%" + g.pick("", "-", "0", "+0", "- ") + size + g.pick("s", "i", "x", "o", "f", "g")
	c, _, _ := str.CutConversion(format)
	if c.Spec.Verb == 's' {
		return append(trials, trial{repr.String(format) + " % 'héllo'", given(c.Spec.Text("héllo"))})
	}
	return append(trials, trial{repr.String(format) + " % 1234", given(c.Spec.Int(1234))})
}

const evaluate = `
import json, sys
def value(code):
    try:
        return eval(code)
    except ValueError:
        return None
json.dump([value(code) for code in json.load(sys.stdin)], sys.stdout)`

func TestAgreesWithCPython(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 2))}
	var trials []trial
	for range 1000 {
		trials = append(trials, g.methods()...)
		trials = append(trials, g.formats()...)
	}
	var codes []string
	for _, trial := range trials {
		codes = append(codes, trial.code)
	}
	input, err := json.Marshal(codes)
	require.NoError(t, err)
	cmd := oracle.Airflow3.Command(t, "-c", evaluate)
	cmd.Stdin = bytes.NewReader(input)
	var theirs []json.RawMessage
	require.NoError(t, json.Unmarshal(oracle.Output(t, cmd), &theirs))
	require.Len(t, theirs, len(trials))

	declined := 0
	for i, trial := range trials {
		if trial.ours == nil && string(theirs[i]) != "null" {
			declined++
			continue
		}
		ours, err := json.Marshal(trial.ours)
		require.NoError(t, err)
		require.JSONEq(t, string(theirs[i]), string(ours), trial.code)
	}
	assert.Less(t, declined, len(trials)/50, "forms that Python knows and we decline")
}
