package secret

import "testing"

func TestMask(t *testing.T) {
	for text, want := range map[string]string{
		`job.py --password hunter2 --day 1`:              `job.py --password *** --day 1`,
		`job.py --db-password='a b' x`:                   `job.py --db-password='***' x`,
		`"job.py --token \"a b\" x"`:                     `"job.py --token \"***\" x"`,
		`--conf spark.hadoop.fs.s3a.secret.key=a/b+c x`:  `--conf spark.hadoop.fs.s3a.secret.key=*** x`,
		`fs.azure.account.key.lake.dfs.example=abc==`:    `fs.azure.account.key.lake.dfs.example=***`,
		`["--api-key", "a\"b", "PGPASSWORD=a b", "c"]`:   `["--api-key", "***", "PGPASSWORD=***", "c"]`,
		`{"user": "me", "password": "cut sh`:             `{"user": "me", "password": "***`,
		`connect(password = 'abc')`:                      `connect(password = '***')`,
		`postgresql://me:a@b@db:5432/x?password=abc and`: `postgresql://me:***@db:5432/x?password=*** and`,

		`task "get_token": the password is missing`: "",
		`give it with --var api_token=VALUE.`:       "",
		`--password {{ conn.db.password }}`:         "",
		`--ask-password --day 1`:                    "",
		`wasbs://lake@account:443/x`:                "",
		`password=`:                                 "",
	} {
		if want == "" {
			want = text
		}
		if got := Mask(text); got != want || Mask(got) != got {
			t.Errorf("Mask(%s) = %s, want %s", text, got, want)
		}
		for end := range len(text) {
			Mask(text[:end]) // a message may be cut anywhere
		}
	}
}
