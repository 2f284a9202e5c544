package servers

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/shell"
	"github.com/dagmorph/dagmorph/internal/oracle"
	"github.com/dagmorph/dagmorph/templates/hdinsight"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// hadoopCommand starts Hadoop's own FsShell and DistCp, as the command of that name does.
const hadoopCommand = `#!/bin/sh
case $1 in
  fs) class=org.apache.hadoop.fs.FsShell ;;
  distcp) class=org.apache.hadoop.tools.DistCp ;;
esac
shift
exec java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC $class "$@"
`

// coreSite makes a folder the bucket gs://lake, and keeps DistCp's job within its process.
const coreSite = `<configuration>
<property><name>fs.gs.impl</name><value>org.apache.hadoop.fs.viewfs.ViewFileSystemOverloadScheme</value></property>
<property><name>fs.viewfs.mounttable.lake.linkFallback</name><value>file://%[1]s/lake</value></property>
<property><name>hadoop.tmp.dir</name><value>%[1]s/tmp</value></property>
<property><name>mapreduce.jobtracker.staging.root.dir</name><value>%[1]s/staging</value></property>
</configuration>`

// TestCopies has Hadoop run the commands that a cluster's master gets for EMR's copies.
// Each must leave the objects that the AWS program leaves, and fail where that does.
func TestCopies(t *testing.T) {
	distCp := filepath.Join(Installed(t, "hadoop"), "*")
	jars, err := filepath.Glob(filepath.Join(oracle.Airflow3.Bin(t), "../lib/*/site-packages/pyspark/jars"))
	require.NoError(t, err)
	require.Len(t, jars, 1)
	platform := hdinsight.Template(hdinsight.Config{Config: spark.Config{Storage: map[string]string{"s3://lake": "gs://lake", "s3://gone": "gs://gone"}}})

	before := map[string]string{"in/a.csv": "a", "in/sub/b c.txt": "b", "out/a.csv": "old", "out/kept": "k", "told/t": "t"}
	both := map[string]string{"out/a.csv": "a", "out/sub/b c.txt": "b"}
	for _, c := range []struct {
		step    string
		written map[string]string
		deleted []string
		fails   bool
	}{
		{step: "aws s3 cp s3://lake/in/a.csv s3://lake/new/day/x.csv", written: map[string]string{"new/day/x.csv": "a"}},
		{step: "aws s3 cp s3://lake/in/a.csv s3://lake/{{var.value.key}}", written: map[string]string{"told/at run.csv": "a"}},
		{step: "aws s3 cp s3://lake/in/a.csv s3://lake", written: map[string]string{"a.csv": "a"}},
		{step: "aws s3 mv s3://lake/in/a.csv s3://lake/new/", written: map[string]string{"new/a.csv": "a"}, deleted: []string{"in/a.csv"}},
		{step: "aws s3 cp s3://lake/in/none.csv s3://lake/out/", fails: true},
		{step: "aws s3 sync s3://lake/in s3://lake/out", written: both},
		{step: "aws s3 mv --recursive s3://lake/in/ s3://lake/out/", written: both, deleted: []string{"in/a.csv", "in/sub/b c.txt"}},
		{step: "aws s3 mv --recursive s3://lake/in/ s3://lake/{{var.value.key}}", written: map[string]string{"told/at run.csv/a.csv": "a", "told/at run.csv/sub/b c.txt": "b"}, deleted: []string{"in/a.csv", "in/sub/b c.txt"}},
		{step: "aws s3 mv --recursive s3://lake/told/ s3://lake/{{var.value.key}}", fails: true}, // unlike on EMR, but it loses nothing
		{step: "aws s3 sync s3://lake/none/ s3://lake/out/"},
		{step: "aws s3 mv --recursive s3://lake/none/ s3://lake/out/"},
		{step: "aws s3 sync s3://gone/in/ s3://lake/out/", fails: true},
		{step: "aws s3 sync s3://lake/in/ s3://gone/out/", fails: true},
		{step: "aws s3 rm --recursive s3://lake/none/"},
		{step: "s3-dist-cp --src s3://lake/in/a.csv --dest s3://lake/new", written: map[string]string{"new/a.csv": "a"}},
		{step: `s3-dist-cp --src s3://lake/in --dest s3://lake/new --srcPattern .*\.txt`, written: map[string]string{"new/sub/b c.txt": "b"}},
		{step: "s3-dist-cp --src s3://lake/none --dest s3://lake/new", fails: true},
	} {
		t.Run(c.step, func(t *testing.T) {
			t.Parallel()
			home, err := os.MkdirTemp("", "hadoop") // the test's name would put a pattern into the path
			require.NoError(t, err)
			t.Cleanup(func() { assert.NoError(t, os.RemoveAll(home)) })
			files := map[string]string{"hadoop": hadoopCommand, "core-site.xml": fmt.Sprintf(coreSite, home)}
			for name, content := range before {
				files["lake/"+name] = content
			}
			for name, content := range files {
				require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o755))
				require.NoError(t, os.WriteFile(filepath.Join(home, name), []byte(content), 0o755))
			}

			script := withValue(convertStep(t, platform, nil, strings.Fields(c.step)...).Get("command"), "told/at run.csv")
			run := exec.CommandContext(t.Context(), "sh", "-c", script)
			run.Dir = home
			run.Env = append(os.Environ(), "PATH="+home+":"+os.Getenv("PATH"), "TMPDIR="+home, "CLASSPATH="+home+":"+distCp+":"+jars[0]+"/*")
			output, err := run.CombinedOutput()
			assert.Equal(t, c.fails, err != nil, "%s\n%s", script, output)

			want := maps.Clone(before)
			maps.Copy(want, c.written)
			for _, name := range c.deleted {
				delete(want, name)
			}
			assert.Equal(t, want, objectsIn(t, filepath.Join(home, "lake")), script)
		})
	}
}

// withValue returns a command with the value in place of each template.
func withValue(command dag.Value, value string) (script string) {
	for _, part := range shell.Parts(command) {
		known, isKnown := part.(dag.String)
		if !isKnown {
			known = dag.String(value)
		}
		script += string(known)
	}
	return script
}

func objectsIn(t *testing.T, bucket string) map[string]string {
	objects := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(bucket), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(name, ".crc") { // Hadoop keeps checksums beside local files
			return err
		}
		content, err := os.ReadFile(filepath.Join(bucket, name))
		objects[name] = string(content)
		return err
	}))
	return objects
}
