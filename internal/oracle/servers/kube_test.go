package servers

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/kubernetes"
)

const sparkApplications = "/apis/sparkoperator.k8s.io/v1beta2/namespaces/default/sparkapplications"

// TestSparkApplications has a real API server, with the Spark operator's CRD, take
// each application. It must know every field, and store every value as it is.
func TestSparkApplications(t *testing.T) {
	api := startKubernetes(t)
	const create = sparkApplications + "?fieldValidation=Strict&dryRun=All"
	application := func(t *testing.T, spec map[string]any, defaults dag.Dict, step string) []byte {
		platform := kubernetes.Template(kubernetes.Config{Image: "spark:3.5.6", Spec: spec})
		body, err := json.Marshal(asJSON(convertStep(t, platform, defaults, strings.Fields(step)...).Get("template_spec")))
		require.NoError(t, err)
		return body
	}
	ofEMR := target.Dict("spark.master", "yarn", "spark.eventLog.enabled", true, "spark.sql.shuffle.partitions", 400, "spark.yarn.appMasterEnv.STAGE", "$(HOME)")
	for name, step := range map[string]string{
		"script":  "spark-submit s3://lake/a.py 10 true $$",
		"r":       "spark-submit s3://lake/a.R",
		"example": "spark-example SparkPi 10",
		"jar":     "spark-submit --class a.Main --proxy-user etl --deploy-mode client --name Sales s3://lake/a.jar",
		"deps": "spark-submit --jars s3://lake/a.jar,s3://lake/b.jar --py-files s3://lake/lib.zip --files s3://lake/a.conf --archives s3://lake/env.tgz#env " +
			"--packages a:b:1,c:d:2 --exclude-packages e:f --repositories https://maven.example.com s3://lake/a.py",
		"sizes": "spark-submit --num-executors 5 --executor-cores 2 --executor-memory 6G --driver-cores 2 --driver-memory 4g " +
			"--conf spark.yarn.executor.memoryOverhead=2g --conf spark.driver.memoryOverhead=1024 s3://lake/a.py",
		"dynamic": "spark-submit --executor-cores 2 --conf spark.dynamicAllocation.maxExecutors=10 s3://lake/a.py",
	} {
		t.Run(name, func(t *testing.T) {
			body := application(t, nil, ofEMR, step)
			status, answer := api.call(http.MethodPost, create, "application/json", body)
			require.Equal(t, http.StatusCreated, status, answer)
			var sent, stored struct{ Spec map[string]any }
			require.NoError(t, json.Unmarshal(body, &sent))
			require.NoError(t, json.Unmarshal([]byte(answer), &stored))
			assert.Equal(t, sent, stored)
			assert.NotContains(t, stored.Spec["sparkConf"], "spark.master", "the operator's webhook refuses it")
		})
	}
	for complaint, spec := range map[string]map[string]any{
		"unknown field":           {"executors": 2},
		"must be of type integer": {"executor": map[string]any{"cores": "2"}},
	} {
		t.Run(complaint, func(t *testing.T) {
			status, answer := api.call(http.MethodPost, create, "application/json", application(t, spec, nil, "spark-submit s3://lake/a.py"))
			assert.NotEqual(t, http.StatusCreated, status)
			assert.Contains(t, answer, complaint)
		})
	}
}

// An apiServer is Kubernetes without nodes or controllers.
type apiServer struct{ url, token, certificate string }

func startKubernetes(t *testing.T) apiServer {
	installed, home := Installed(t, "kubernetes"), t.TempDir()
	loopback := func() string { return "http://127.0.0.1:" + strconv.Itoa(FreePort(t)) }
	store, peer := loopback(), loopback()
	etcd := exec.Command(filepath.Join(installed, "bin/etcd"), "--data-dir", filepath.Join(home, "etcd"),
		"--listen-client-urls", store, "--advertise-client-urls", store,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)
	Start(t, etcd, func() bool {
		answer, err := http.Get(store + "/health")
		return err == nil && answer.Body.Close() == nil && answer.StatusCode == http.StatusOK
	})

	port := strconv.Itoa(FreePort(t))
	api := apiServer{url: "https://127.0.0.1:" + port, token: rand.Text(), certificate: filepath.Join(home, "apiserver.crt")}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	keyFile, tokenFile := filepath.Join(home, "accounts.key"), filepath.Join(home, "tokens.csv")
	require.NoError(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}), 0o600))
	require.NoError(t, os.WriteFile(tokenFile, []byte(api.token+",tester,1,system:masters\n"), 0o600))
	server := exec.Command(filepath.Join(installed, "bin/kube-apiserver"), "--etcd-servers", store, "--cert-dir", home,
		"--bind-address", "127.0.0.1", "--advertise-address", "127.0.0.1", "--secure-port", port, "--endpoint-reconciler-type", "none",
		"--service-cluster-ip-range", "10.0.0.0/24", "--token-auth-file", tokenFile, "--authorization-mode", "RBAC",
		"--service-account-issuer", api.url, "--service-account-key-file", keyFile, "--service-account-signing-key-file", keyFile)
	Start(t, server, func() bool { return api.has("/readyz") && api.has("/api/v1/namespaces/default") })

	definition, err := os.ReadFile(filepath.Join(installed, "sparkapplications.yaml"))
	require.NoError(t, err)
	status, answer := api.call(http.MethodPost, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", "application/yaml", definition)
	require.Equal(t, http.StatusCreated, status, answer)
	require.Eventually(t, func() bool { return api.has(sparkApplications) }, 3*time.Minute, 100*time.Millisecond)
	return api
}

func (a apiServer) has(path string) bool {
	status, _ := a.call(http.MethodGet, path, "", nil)
	return status == http.StatusOK
}

// call returns the status and the body of the answer, or 0 and why there is none.
func (a apiServer) call(method, path, contentType string, body []byte) (int, string) {
	certificate, err := os.ReadFile(a.certificate)
	if err != nil {
		return 0, err.Error()
	}
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(certificate)
	request, err := http.NewRequest(method, a.url+path, bytes.NewReader(body))
	if err != nil {
		return 0, err.Error()
	}
	request.Header.Set("Authorization", "Bearer "+a.token)
	request.Header.Set("Content-Type", contentType)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}, DisableKeepAlives: true}
	answer, err := transport.RoundTrip(request)
	if err != nil {
		return 0, err.Error()
	}
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	if err != nil {
		return 0, err.Error()
	}
	return answer.StatusCode, string(text)
}

// asJSON returns a value without templates as package json takes it.
func asJSON(v dag.Value) any {
	switch v := v.(type) {
	case dag.String, dag.Int, dag.Bool:
		return v
	case dag.List:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = asJSON(item)
		}
		return items
	case dag.Dict:
		fields := map[string]any{}
		for _, e := range v {
			fields[e.Key] = asJSON(e.Value)
		}
		return fields
	}
	panic(fmt.Sprintf("%v is known only later", v))
}
