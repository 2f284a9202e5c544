package pycode_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/pipeline/pycode"
)

func declaration(t *testing.T, code string) string {
	f, err := pycode.Read(t.Context(), pycode.Text{Text: code})
	if err != nil {
		return err.Error()
	}
	summary := f.Decorator + " " + f.Name.Text
	for _, in := range f.Inputs {
		summary += fmt.Sprintf(" %v:%s/%s=%s", in.Sibling, in.Flow.Text, in.Name.Text, in.Alias.Text)
	}
	return summary
}

func TestDeclarations(t *testing.T) {
	const body = "\ndef f(): pass\n"
	for code, want := range map[string]string{
		"@transform": `^transform f$`,
		"from x import pyspark as p, application_subcomponent_name as n\n@p(name=n('a' 'b'))":               `^pyspark ab$`,
		"import x.y as r\n@r.transform(inputs=(r.application_subcomponent_ref('a', 'z'), r.ref('b', 'g')))": `^transform f true:/a=z false:g/b=$`,
		"A = 'a'\nIN = [ref(name=A, flow=None, alias='x')]\n@transform(A, IN)":                              `^transform a false:/a=x$`,
		"from x import other as transform\n@transform":                                                      `^ $`,
		"A = 'a'\nif x: A = 'b'\n@transform(name=A)":                                                        `^3:17: .*only running the code`,
		"IN = []\nIN.append(ref('a'))\n@transform(inputs=IN)":                                               `only running the code`,
		"IN = []\nX = IN.append(ref('a'))\n@transform(inputs=IN)":                                           `only running the code`,
		"IN = []\ndef g(): IN.append(ref('a'))\ng()\n@transform(inputs=IN)":                                 `only running the code`,
		"A = B\nB = A\n@transform(name=A)":                                                                  `only running the code`,
		"@transform(inputs=[ref(n) for n in 'ab'])":                                                         `only running the code`,
		"@transform(**settings)":                                                                            `cannot take the argument`,
		"@transform\ndef g(): pass\n@transform":                                                             `^3:1: .*a second function`,
		"@transform(":                                                                                       `invalid Python`,
	} {
		assert.Regexp(t, want, declaration(t, code+body), code)
	}
}

func TestParameters(t *testing.T) {
	for body, want := range map[string]string{
		`return 1`: "",
		`return context.parameters["a"]["x"], context.parameters.get("b", context.parameters["c"])`:    "a b c",
		`app = context.application_component_context; p = app.config["parameters"]; return p.get("a")`: "a",
		`p, name = context.parameters, context.identifier; return name(p["a"])`:                        "a",
		`g = lambda: p["a"]; p = context.config.get("parameters"); return g()`:                         "a",
		`return helper(context)`:                       "all",
		`return context.parameters[key]`:               "all",
		`return [k for k in context.parameters]`:       "all",
		`p = context.parameters; return "a" in p`:      "all",
		`global P; P = context.parameters; return g()`: "all",
		`return "{x}".format(**context.parameters)`:    "all",
		`return locals()`:                              "all",
	} {
		f, err := pycode.Read(t.Context(), pycode.Text{Text: "@transform\ndef f(context):\n    " + body})
		require.NoError(t, err)
		keys, all := f.Parameters()
		got := strings.Join(slices.Sorted(maps.Keys(keys)), " ")
		if all {
			got = "all"
		}
		assert.Equal(t, want, got, body)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("A = 'a'\n@transform(name=application_subcomponent_name(A), inputs=[ref('b', flow='c')])\ndef f(context):\n p, q = context.parameters, 1\n return p.get('x')")
	f.Fuzz(func(t *testing.T, code string) {
		if file, err := pycode.Read(t.Context(), pycode.Text{Text: code}); err != nil {
			require.ErrorContains(t, err, "[python-template]")
		} else if file.Decorator != "" {
			file.Parameters()
			file.Find("x")
		}
	})
}
