package servers

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/oracle"
)

// startLivy starts real Livy on local Spark, for which wasbs://lake@account... is the
// folder lake. It returns Livy's address.
func startLivy(t *testing.T, lake string) *url.URL {
	jars, bin := filepath.Join(Installed(t, "livy"), "jars", "*"), oracle.Airflow3.Bin(t)
	sparkHomes, err := filepath.Glob(filepath.Join(bin, "../lib/python*/site-packages/pyspark"))
	require.NoError(t, err)
	require.Len(t, sparkHomes, 1)
	address := &url.URL{Scheme: "http", Host: fmt.Sprint("127.0.0.1:", FreePort(t))}
	conf := writeFiles(t, map[string]string{
		"livy.conf": "livy.server.host = 127.0.0.1\nlivy.server.port = " + address.Port() + `
livy.server.csrf-protection.enabled = true
livy.spark.master = local[1]
livy.ui.enabled = false
`,
		"spark-defaults.conf": `spark.ui.enabled false
spark.hadoop.fs.wasbs.impl org.apache.hadoop.fs.viewfs.ViewFileSystemOverloadScheme
spark.hadoop.fs.viewfs.mounttable.lake@account.blob.core.windows.net.linkFallback file://` + lake + "\n",
	})
	livy := exec.Command("java", "-XX:TieredStopAtLevel=1", "-cp", jars, "org.apache.livy.server.LivyServer")
	livy.Dir = t.TempDir()
	livy.Env = []string{
		"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH"), "JAVA_HOME=" + os.Getenv("JAVA_HOME"), "HOME=" + livy.Dir,
		"LIVY_LOG_DIR=" + livy.Dir, "LANG=C.UTF-8",
		"LIVY_CONF_DIR=" + conf, "SPARK_CONF_DIR=" + conf, "SPARK_HOME=" + sparkHomes[0], "SPARK_LOCAL_IP=127.0.0.1",
	}
	Start(t, livy, func() bool {
		response, err := http.Get(address.JoinPath("batches").String())
		if err != nil {
			return false
		}
		response.Body.Close()
		return response.StatusCode == http.StatusOK
	})
	return address
}

// startGateway stands in for HDInsight's gateway, which asks for the login and has Livy
// below /livy. It answers the first look at each path with 502. It returns its address.
func startGateway(t *testing.T, livy *url.URL, login, password string) string {
	proxy := http.StripPrefix("/livy", httputil.NewSingleHostReverseProxy(livy))
	var seen sync.Map
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		givenLogin, givenPassword, _ := r.BasicAuth()
		_, again := seen.LoadOrStore(r.URL.Path, true)
		switch {
		case givenLogin != login || givenPassword != password:
			w.WriteHeader(http.StatusUnauthorized)
		case r.Method == http.MethodGet && !again:
			w.WriteHeader(http.StatusBadGateway)
		default:
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(gateway.Close)
	return gateway.URL
}
