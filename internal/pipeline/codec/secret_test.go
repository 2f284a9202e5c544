package codec

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHoldsPassword(t *testing.T) {
	for text, want := range map[string]bool{
		"postgres://me:x@db/x":                  true,
		"postgres://me:1234@db/x":               true,
		"postgres://me@corp:x@db/x":             true,
		"s3://KEY:a/b+c@bucket/x":               true,
		"https://host/c?sv=1&sig=x":             true,
		"https://host/c?X-Amz-Signature=x":      true,
		"Server=db; Password=x":                 true,
		"postgres://me@db:5432/x":               false,
		"postgres://me:{{ conn.x }}@db/x":       false,
		"abfss://files@account.example/a:b@c":   false,
		"https://host:8080/users/me@corp":       false,
		"https://[::1]/me@corp":                 false,
		"jdbc:sqlserver://db:1433;user=me@corp": false,
		"token='comma'":                         false,
		"SELECT 1; UPDATE u SET password=NULL":  false,
	} {
		assert.Equal(t, want, holdsPassword(text), text)
	}
}

func TestNamesSecret(t *testing.T) {
	for name, want := range map[string]bool{
		"spark.hadoop.fs.azure.account.key.a.example": true,
		"DB_PWD": true, "Authorization": true, "refresh_token": true,
		"secret_name": false, "page_token": false, "fs.azure.account.keyprovider.a.example": false,
	} {
		assert.Equal(t, want, namesSecret(name), name)
	}
}
