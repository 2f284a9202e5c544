package dag_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dagmorph/dagmorph/dag"
)

func ExampleRedact() {
	fmt.Println(dag.Redact(dag.Dict{
		{Key: "url", Value: dag.String("mysql://me:hunter2@db/shop")},
		{Key: "args", Value: dag.List{dag.String("--api-key"), dag.String("abc"), dag.String("--day")}},
	}))
	// Output: {url: "mysql://me:***@db/shop", args: ["--api-key", "***", "--day"]}
}

func TestRedact(t *testing.T) {
	type s = dag.String
	later := dag.Expr{Lang: "jinja", Text: []string{"var.value.db_password"}}
	under := func(key string, v dag.Value) dag.Dict { return dag.Dict{{Key: key, Value: v}} }
	// Each case is built twice: with a secret, and with the stars that must stand for it.
	for _, build := range []func(x s) dag.Value{
		func(x s) dag.Value { return under("env", under("PGPASSWORD", x)) },
		func(x s) dag.Value { return under("credentials", under("db", dag.List{x})) },
		func(x s) dag.Value { return under("password", dag.Join(x, later)) },
		func(x s) dag.Value { return under("name", s("API_TOKEN")).With("value", x) },
		func(x s) dag.Value {
			return dag.List{s("--conf"), "fs.s3a.secret.key=" + x, s("--password"), later, s("next")}
		},
		func(x s) dag.Value { return dag.List{dag.Join(s("--db-password="), later), s("--token"), x, s("next")} },
		func(x s) dag.Value { return dag.Join(s("mysql://"), later, ":"+x+"@db?password=", later, s("&a=1")) },
		func(x s) dag.Value { return dag.Join(s("job --password '"), x, later, x, s("' next")) },
		func(x s) dag.Value { return dag.Call{Func: dag.Symbol{Name: "connect"}, Kwargs: under("password", x)} },
		func(x s) dag.Value {
			return dag.Call{Func: dag.Symbol{Module: "os", Name: "getenv"}, Args: []dag.Value{s("DB_PASSWORD"), x}}
		},
		func(x s) dag.Value {
			return dag.Expr{Lang: "python", Text: []string{"(", ", ", ")"}, Holes: []dag.Value{s("--password"), x}}
		},
		func(x s) dag.Value {
			return dag.Expr{Lang: "python", Text: []string{"f(", `, password="` + string(x) + `", token=t)`}, Holes: []dag.Value{later}}
		},
	} {
		v := build(`hunter2`)
		assert.Equal(t, build("***"), dag.Redact(v))
		assert.Equal(t, build(`hunter2`), v, "values are immutable")
	}
	assert.Equal(t, under("password", s("***")), dag.Redact(under("password", dag.Int(1234))))
}

func TestDiagnosticsHideTheSecretsOfTheirArguments(t *testing.T) {
	for want, d := range map[string]dag.Diagnostic{
		`"job --password ***", which fails`:  dag.Errorf(dag.Pos{}, "x", "%q, which fails", "job --password hunter2"),
		`{password: "***"}, [--token *** a]`: dag.Errorf(dag.Pos{}, "x", "%v, %v", dag.Dict{}.With("password", dag.String("a")), []string{"--token", "a", "a"}),
		`failed: mysql://u:***@h`:            dag.Errorf(dag.Pos{}, "x", "failed: %v", errors.New("mysql://u:hunter2@h")),
		`sets db_password=***, twice`:        dag.Errorf(dag.Pos{}, "x", "sets %s=%s, twice", "db_password", "a b"),
		`the flag --password has no value`:   dag.Errorf(dag.Pos{}, "x", "the flag %s has no value", "--password"),
		`cut short: --password "***, line 3`: dag.Errorf(dag.Pos{}, "x", "cut short: %s, line %d", `--password "hunt`, 3),
	} {
		assert.Equal(t, want, d.Message)
	}
}
