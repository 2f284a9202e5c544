package servers

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/oracle"
)

const (
	subscription  = "00000000-0000-0000-0000-000000000001"
	tenant        = "00000000-0000-0000-0000-000000000002"
	resourceGroup = "/subscriptions/" + subscription + "/resourceGroups/data"
	account       = resourceGroup + "/providers/Microsoft.Storage/storageAccounts/account"
)

type object = map[string]any

// An azure stands in for Azure's login and its resource manager. The first cluster that
// it is asked for is left half made: az loses sight of it, and then it fails.
type azure struct {
	url string

	mutex    sync.Mutex
	states   []string // that the cluster is seen in next; the last one stays
	changes  []string // the method of each request that makes or deletes a cluster
	created  any      // the body of the last that makes one
	actions  any      // the body of the last that runs script actions
	faltered bool
}

func (a *azure) handler(t *testing.T) http.Handler {
	mux := http.NewServeMux()
	handle := func(pattern string, answer func(http.Header, *http.Request) (int, any)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			a.mutex.Lock()
			defer a.mutex.Unlock()
			w.Header().Set("Content-Type", "application/json")
			status, body := answer(w.Header(), r)
			w.WriteHeader(status)
			if body != nil {
				assert.NoError(t, json.NewEncoder(w).Encode(body))
			}
		})
	}
	constant := func(pattern string, body func() any) {
		handle(pattern, func(http.Header, *http.Request) (int, any) { return http.StatusOK, body() })
	}
	constant("GET /"+tenant+"/v2.0/.well-known/openid-configuration", func() any {
		login := a.url + "/" + tenant
		return object{"issuer": login + "/v2.0", "authorization_endpoint": login + "/authorize", "token_endpoint": login + "/token"}
	})
	constant("POST /"+tenant+"/token", func() any { return object{"access_token": "dummy", "token_type": "Bearer", "expires_in": 3600} })
	constant("GET /subscriptions", func() any {
		return object{"value": []object{{"id": "/subscriptions/" + subscription, "subscriptionId": subscription, "displayName": "test", "state": "Enabled"}}}
	})
	constant("GET /subscriptions/{id}/resourcegroups/data", func() any { return object{"location": "westeurope"} })
	constant("GET /subscriptions/{id}/resources", func() any { return object{"value": []object{{"id": account}}} })
	constant("GET "+account, func() any {
		return object{"properties": object{"isHnsEnabled": false, "primaryEndpoints": object{"blob": "https://account.blob.core.windows.net/"}}}
	})
	constant("POST "+account+"/listKeys", func() any { return object{"keys": []object{{"value": "ZHVtbXk="}}} })

	const cluster = resourceGroup + "/providers/Microsoft.HDInsight/clusters/{name}"
	handle("PUT "+cluster, a.create)
	handle("GET "+cluster, a.show)
	handle("DELETE "+cluster, a.delete)
	constant("GET "+cluster+"/scriptActions", func() any { return object{"value": []object{}} })
	handle("POST "+cluster+"/executeScriptActions", func(_ http.Header, r *http.Request) (int, any) {
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&a.actions))
		return http.StatusOK, nil
	})
	handle("GET /operations/{end}", a.operation)
	handle("/", func(_ http.Header, r *http.Request) (int, any) {
		t.Errorf("Azure's stand-in does not know %s %s", r.Method, r.URL)
		return failure(http.StatusBadRequest, "UnknownRequest")
	})
	return mux
}

func failure(status int, code string) (int, any) {
	return status, object{"error": object{"code": code, "message": code}}
}

func inState(state string) object { return object{"properties": object{"provisioningState": state}} }

func (a *azure) create(header http.Header, r *http.Request) (int, any) {
	if a.states != nil {
		return failure(http.StatusConflict, "Conflict")
	}
	isFirst := a.created == nil
	if err := json.NewDecoder(r.Body).Decode(&a.created); err != nil {
		return failure(http.StatusBadRequest, "InvalidContent")
	}
	a.changes = append(a.changes, r.Method)
	a.states = []string{"Succeeded"}
	header.Set("Azure-AsyncOperation", a.url+"/operations/succeeds")
	if isFirst {
		a.states = []string{"InProgress", "Failed"}
		header.Set("Azure-AsyncOperation", a.url+"/operations/lost")
	}
	return http.StatusOK, inState("InProgress")
}

func (a *azure) operation(_ http.Header, r *http.Request) (int, any) {
	if r.PathValue("end") == "lost" {
		return failure(http.StatusForbidden, "AuthorizationFailed")
	}
	if !a.faltered {
		a.faltered = true
		return failure(http.StatusBadGateway, "BadGateway")
	}
	return http.StatusOK, object{"status": "Succeeded"}
}

func (a *azure) show(http.Header, *http.Request) (int, any) {
	if a.states == nil {
		return failure(http.StatusNotFound, "ResourceNotFound")
	}
	state := a.states[0]
	if len(a.states) > 1 {
		a.states = a.states[1:]
	}
	return http.StatusOK, inState(state)
}

func (a *azure) delete(_ http.Header, r *http.Request) (int, any) {
	if len(a.states) > 1 {
		return failure(http.StatusConflict, "Conflict")
	}
	a.changes = append(a.changes, r.Method)
	a.states = nil
	return http.StatusNoContent, nil
}

// startAzure starts the stand-in and logs the real az in to it. It returns az's path, and
// the variables that keep it there.
func startAzure(t *testing.T) (a *azure, az string, env []string) {
	az = filepath.Join(oracle.Env("az").Bin(t), "az")
	a = &azure{}
	server := httptest.NewUnstartedServer(a.handler(t))
	a.url = "https://" + server.Listener.Addr().String()
	server.StartTLS()
	t.Cleanup(server.Close)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("a request was meant for %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)

	pins, err := os.ReadFile("../requirements/az.txt")
	require.NoError(t, err)
	version := regexp.MustCompile(`azure-cli-core==(\S+)`).FindSubmatch(pins)[1]
	home := writeFiles(t, map[string]string{
		"config":        "[cloud]\nname = loopback\n[core]\ncollect_telemetry = false\ninstance_discovery = false\nsurvey_message = false\n",
		"clouds.config": fmt.Sprintf("[loopback]\nendpoint_resource_manager = %[1]s\nendpoint_active_directory = %[1]s\nendpoint_active_directory_resource_id = %[1]s/\n", a.url),
		// Without this record, az would look for a newer release of itself.
		"versionCheck.json": fmt.Sprintf(`{"versions": {"core": {"local": %q}}}`, version),
		"ca.pem":            string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})),
	})
	env = []string{
		"AZURE_CONFIG_DIR=" + home, "AZURE_CORE_COLLECT_TELEMETRY=false", "REQUESTS_CA_BUNDLE=" + filepath.Join(home, "ca.pem"),
		"http_proxy=" + proxy.URL, "https_proxy=" + proxy.URL, "no_proxy=127.0.0.1",
	}
	login := exec.CommandContext(t.Context(), az, "login", "--service-principal", "--username", "dummy", "--password", "dummy", "--tenant", tenant)
	login.Env = append([]string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}, env...)
	oracle.Output(t, login)
	return a, az, env
}

// writeFiles returns a new folder with the given files, which may be run.
func writeFiles(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o755))
	}
	return folder
}
