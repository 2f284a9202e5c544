package secret_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/message/secret"
)

// Each secret of a case stands «thus».
var (
	certain = []string{
		`job.py --password «hunter2» --day 1`,
		"job.py --password \\\n  «hunter2» --day 1",
		`job.py --db-password='«a b»' x`,
		`job.py --password «a&b;c'd» x`,
		`"job.py --token \"«a b»\" x"`,
		`bash -c 'job --password '"'"'«a b»'"'"' x'`,
		`--conf spark.hadoop.fs.s3a.secret.key=«a/b+c» x`,
		`--conf 'spark.db.password=«a b»' x`,
		`-Djavax.net.ssl.keyStorePassword=«x» -Xmx1g`,
		`fs.azure.account.key.lake.dfs.example=«abc==»`,
		`export PGPASSWORD="«x»"; psql -h db`,
		`export PGPASSWORD=«x»; psql -h db`,
		`PGPASSWORD=«x» psql -h db`,
		`sh -c "PGPASSWORD=«x» psql -h db"`,
		`["--api-key", "«a\"b»", "PGPASSWORD=«a b»", "c"]`,
		`{"user": "me", "password": "«cut sh»`,
		`{"password": «1234», "port": 1}`,
		`postgresql://me:«a@b»@db:5432/x?password=«abc»&user=me@corp and`,
		`postgres://me@corp:«1234»@db/x`,
		`redis://:«x»@cache,redis://:«y»@other`,
		`s3://KEY:«a/b+c»@bucket/x`,
		`postgres://{{ params.user }}:«x»@{{ params.host }}/db`,
		`jdbc:oracle:thin:scott/«tiger»@host:1521:orcl`,
		`JDBC:Oracle:OCI:scott/"«t@ger»"@//host/service`,
		`jdbc:mysql://h/db?user=u&password=«x»&ssl=true`,
		`user=u&Password=«x»`,
		`jdbc:sqlserver://db:1433;user=me@corp;password={«a;b c»};encrypt=true`,
		`jdbc:db2://h:50000/db:password=«x»;`,
		`jdbc:teradata://h/USER=u,PASSWORD=«x»,TMODE=ANSI`,
		`Server=db; Password=«x»;User Id=me`,
		`Pwd=«x»;Server=db`,
		`AccountName=a;AccountKey=«a/b==»;EndpointSuffix=x`,
		`host=db password=«x» sslmode=require`,
		`https://host/c?sv=1&sig=«a%2Fb»&se=2`,
		`wasbs://c@account.example/p?SIG=«x»`,
		`https://host/c?X-Amz-Signature=«x»`,
		`a.PlainLoginModule required username="u" password="«a b»";`,
		`a.ScramLoginModule required username='u' password = '«x»';`,
		`a.PlainLoginModule required username=\"u\" password=\"«x»\";`,
		`--password «pre»{{ var.value.rest }} --day 1`,
		"-----BEGIN RSA PRIVATE KEY-----«\nabc\n»-----END RSA PRIVATE KEY-----",
	}
	likely = []string{
		`connect(password = '«abc»')`,
		`os.environ["DB_PASSWORD"] = "«abc»"`,
		`SELECT 1 WHERE token='«comma»'`,
		`CREATE USER u PASSWORD '«x»'; CREATE USER v IDENTIFIED BY '«y»'`,
		`curl -H "Authorization: Bearer «abc.def»" -H 'X-Api-Key: «abc»' host`,
		"user: me\npassword: «x»\nport: 1",
		`--page-token «abc»`,
		`https://«0123456789abcdef0123456789abcdef»@git.example/r`,
		`{{ macros.login(password='«x»') }} now`,
	}
	harmless = []string{
		`task "get_token": the password is missing`,
		`get_token: it has no parent`,
		`--password {{ conn.db.password }} --day 1`,
		`--db-password={{ var.value.db_password }} --output s3://b/out`,
		`--password "{{ conn["db"].password }}" x`,
		`--password=$DB_PASSWORD --token ${TOKEN} --api-key "$(cat key)"`,
		`jdbc:mysql://h/db?user=u&password={{ conn.db.password }}&ssl=true`,
		`postgres://me:{{ conn.x.password }}@db/x`,
		`{{ macros.login(password=var.value.x) }}`,
		`connect(user=u, password=pw)`,
		`password=Variable.get("x")`,
		`f"--password={pw} x"`,
		`"--password=" + pw + " x"`,
		`if password=="" or token == "x":`,
		`--ask-password file --password --day 1`,
		`--password-file /etc/p --secret-name db`,
		`wasbs://lake@account:443/x`,
		`abfss://files@account.example/a:b@c`,
		`https://host:8080/users/me@corp`,
		`docker://spark:4@sha256:abc`,
		`https://[::1]/me@corp`,
		`mongodb://a:1,b:2/db?user=me@corp`,
		`jdbc:oracle:thin:@//host:1521/service`,
		`SELECT 1; UPDATE u SET password=NULL`,
		`spark.kubernetes.driver.secretKeyRef.DB_PASSWORD=db:password`,
		`password=`,
		`mysql://{user}:{password}@{host}`,
		`{"Authorization": "Token {{ var.value.token }}"}`,
		`password="" user="me"`,
	}
	unmark = strings.NewReplacer("«", "", "»", "")
)

func mark(text string, spans []secret.Span) string {
	for i := len(spans) - 1; i >= 0; i-- {
		s := spans[i]
		text = text[:s.Start] + "«" + text[s.Start:s.End] + "»" + text[s.End:]
	}
	return text
}

func TestInText(t *testing.T) {
	for level, cases := range map[secret.Level][]string{secret.Certain: certain, secret.Likely: likely, secret.None: harmless} {
		for _, want := range cases {
			text := unmark.Replace(want)
			spans := secret.InText(text)
			assert.Equal(t, want, mark(text, spans))
			assert.Equal(t, level == secret.Certain, secret.AnyCertain(spans), want)
			assert.Equal(t, secret.Mask(text), secret.Mask(secret.Mask(text)))
		}
	}
}

// A platform may wrap a command in a shell, and that in another.
func TestInTextThroughLayersOfQuotes(t *testing.T) {
	layers := []func(string) string{
		func(s string) string { return "'" + strings.ReplaceAll(s, "'", `'"'"'`) + "'" },
		func(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" },
		func(s string) string { return "'" + strings.NewReplacer(`'`, `\'`, `\`, `\\`).Replace(s) + "'" },
		strconv.Quote,
	}
	var check func(command string, depth int)
	check = func(command string, depth int) {
		masked := secret.Mask(command)
		assert.NotContains(t, masked, "Z", command)
		assert.Contains(t, masked, "--day 1", command)
		for _, quote := range layers[:min(depth, 1)*len(layers)] {
			check("sh -c "+quote(command), depth-1)
		}
	}
	for _, quote := range layers {
		for _, password := range []string{"Z", "Z Z", "Z'Z", `Z"Z Z`, `Z\Z`, "Z;a=Z"} {
			check("job --password "+quote(password)+" --day 1", 2)
			check("job --conf "+quote("spark.db.password="+password)+" --day 1", 2)
		}
		check("job --jaas "+quote("a.LoginModule required password='Z Z';")+" --day 1", 2)
	}
}

func TestInArgument(t *testing.T) {
	for _, c := range [][2]string{
		{"--password", "«a b»"},
		{"--password", "{{ conn.db.password }}"},
		{"--password", "--day"},
		{"password", "next"},
		{"--password=x", "next"},
		{"--conf", "spark.db.password=«a b»"},
		{"--conf", `spark.kafka.sasl.jaas.config=a.LoginModule required password="«x»";`},
		{"--dsn", "Password=«x»;Server=db"},
		{"-c", "PGPASSWORD=«x» psql"},
		{"env", "PWD=/home"},
	} {
		argument := unmark.Replace(c[1])
		assert.Equal(t, c[1], mark(argument, secret.InArgument(c[0], argument)), c[0])
	}
}

func TestOfName(t *testing.T) {
	for level, names := range map[secret.Level]string{
		secret.Certain: "PGPASSWORD DB_PWD dbPassword2 Authorization token refresh_token --api-key fs.s3a.secret.key " +
			"spark.hadoop.fs.azure.account.key.a.example fs.azure.sas.c.a.blob.example basic.auth.user.info",
		secret.Likely:   "page_token aws_access_key_id credentials DB_PASS db_password_prod",
		secret.Possible: "secret_name tokenizer token_transfers password_file imagePullSecret --no-password",
		secret.None:     "bypass key sort_key author fs.azure.account.keyprovider.a.example",
	} {
		for name := range strings.FieldsSeq(names) {
			assert.Equal(t, level, secret.OfName(name), name)
		}
	}
}

func TestGiven(t *testing.T) {
	for _, c := range [][4]string{
		{"db_password", "hunter2", "invalid literal for int(): 'hunter2'", "invalid literal for int(): '***'"},
		{"db_password", "X", "KeyError: 'X' in XCom", "KeyError: '***' in XCom"},
		{"api_token", "ab,hunter2", "'AB' or HUNTER2, a key", "'***' or ***, a key"},
		{"db_url", "mysql://me:hunter2@db", "no hunter2 for me", "no *** for me"},
		{"region", "hunter2", "no hunter2", "no hunter2"},
	} {
		assert.Equal(t, c[3], secret.GivenBy(c[0], c[1]).Mask(c[2]))
	}
	short := secret.GivenBy("db_url", "mysql://me:X@db/x")
	assert.True(t, short.Shown(`url="mysql://me:X@db/x"`, ""))
	assert.False(t, short.Shown("X", ""))
}

func FuzzInText(f *testing.F) {
	for _, cases := range [][]string{certain, likely, harmless} {
		for _, text := range cases {
			f.Add(unmark.Replace(text))
		}
	}
	f.Fuzz(func(t *testing.T, whole string) {
		for cut := range min(len(whole), 200) + 1 { // a message may be cut anywhere
			text, end := whole[:len(whole)-cut], 0
			for _, s := range secret.InText(text) {
				require.True(t, end <= s.Start && s.Start < s.End && s.End <= len(text), "%q: %v", text, s)
				end = s.End
			}
		}
	})
}

// BenchmarkRepeats shows whether any form costs more than its length.
func BenchmarkRepeats(b *testing.B) {
	for _, unit := range []string{"s3://b/k,", "a://u:p", "{{", "${", "password=", "password=,", `'password= `, "token: ", "oracle:a:b/", "--token --", ";pwd={", `\`, "password=" + strings.Repeat(`'`, 1e5) + "a", "password=a" + strings.Repeat(`'`, 1e5) + "a", `'password=a `} {
		text := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(unit[:min(len(unit), 12)], func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				secret.InText(text)
			}
		})
	}
}
