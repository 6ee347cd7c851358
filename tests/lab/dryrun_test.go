package lab

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/fairlead-lb/fairlead/tests/lab/apiserver"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/plugin"
)

type object struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string
	Metadata   struct{ Name, Namespace string }
	Spec       struct{ Template map[string]any }

	text  string
	whole map[string]any
}

// A caseFile is the expected response to one of tests/cases.
type caseFile struct {
	name     string
	Response plugin.Response
}

func TestObjects(t *testing.T) {
	t.Parallel()
	// Cases may use any node port: the engine only warns of one outside the default range.
	server, err := apiserver.Start(t.Context(), "--service-node-port-range=1-65535")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	api := objectAPI{server}
	cases := readCases(t)

	t.Run("every object passes a strict dry run", func(t *testing.T) {
		checked := 0
		for _, c := range cases {
			for _, artifact := range c.Response.Artifacts {
				if artifact.Kind != "manifest" && !strings.HasSuffix(path.Dir(artifact.Path), "manifests") {
					continue
				}
				for _, o := range parseObjects(t, artifact.Content) {
					checked++
					if err := api.dryRun(o); err != nil {
						t.Errorf("%s, %s: %v", c.name, artifact.ID, err)
					}
				}
			}
		}
		if checked == 0 {
			t.Error("no case has an object")
		}
		t.Logf("%d objects in %d cases", checked, len(cases))
	})

	t.Run("hosted objects are restricted, and settle", func(t *testing.T) {
		checked := 0
		for _, c := range cases {
			for _, artifact := range c.Response.AppliedTo("management-cluster") {
				for _, o := range parseObjects(t, artifact.Content) {
					checked++
					if err := api.checkHosted(o); err != nil {
						t.Errorf("%s, %s: %v", c.name, artifact.ID, err)
					}
				}
			}
		}
		if checked == 0 {
			t.Error("no case has a hosted balancer")
		}
	})

	t.Run("the server refuses what these checks look for", func(t *testing.T) {
		pod := "{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: %s}, spec: {%s: true, containers: [{name: a, image: a}]}}"
		for complaint, err := range map[string]error{
			"hostNetwrok":          api.dryRun(parseObjects(t, fmt.Sprintf(pod, "default", "hostNetwrok"))[0]),
			"violates PodSecurity": api.checkHosted(parseObjects(t, fmt.Sprintf(pod, "tenant", "hostNetwork"))[0]),
		} {
			if err == nil || !strings.Contains(err.Error(), complaint) {
				t.Errorf("want %q, got %v", complaint, err)
			}
		}
	})
}

func readCases(t *testing.T) []caseFile {
	files, _ := filepath.Glob("../cases/expected/*.json")
	cases := make([]caseFile, len(files))
	for i, file := range files {
		text, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(text, &cases[i])
		}
		if err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		cases[i].name = strings.TrimSuffix(filepath.Base(file), ".json")
	}
	return cases
}

func parseObjects(t *testing.T, text string) []object {
	t.Helper()
	var objects []object
	for document := range strings.SplitSeq(text, "\n---\n") {
		o := object{text: document}
		if err := errors.Join(yaml.Unmarshal([]byte(document), &o), yaml.Unmarshal([]byte(document), &o.whole)); err != nil {
			t.Fatalf("%v in\n%s", err, document)
		}
		objects = append(objects, o)
	}
	return objects
}

// path is the object's place in the API. Every kind that fairlead renders has a regular plural.
func (o object) path() string {
	group := "/apis/"
	if o.APIVersion == "v1" {
		group = "/api/"
	}
	scope := ""
	if o.Metadata.Namespace != "" {
		scope = "namespaces/" + o.Metadata.Namespace
	}
	return path.Join(group, o.APIVersion, scope, strings.ToLower(o.Kind)+"s", o.Metadata.Name)
}

type objectAPI struct{ *apiserver.Server }

const strictApply = "?fieldManager=fairlead&fieldValidation=Strict"

func (api objectAPI) dryRun(o object) error {
	if err := api.makeNamespace(o.Metadata.Namespace, "privileged"); err != nil {
		return err
	}
	// The server gets the very text, since its YAML reader has its own ideas of what is a string.
	_, err := api.send(http.MethodPatch, o.path()+strictApply+"&dryRun=All", o.text)
	return err
}

// checkHosted applies an object twice in a namespace that enforces the restricted standard, and deletes it.
func (api objectAPI) checkHosted(o object) error {
	if o.Kind == "Namespace" {
		return nil
	}
	// The server caches a namespace's level, so this one is made restricted and never changed.
	o.Metadata.Namespace = "restricted"
	o.whole["metadata"].(map[string]any)["namespace"] = o.Metadata.Namespace
	if err := api.makeNamespace(o.Metadata.Namespace, "restricted"); err != nil {
		return err
	}
	// The standard is enforced on pods, not on what makes them.
	if o.Spec.Template != nil {
		pod := map[string]any{"apiVersion": "v1", "kind": "Pod", "metadata": map[string]any{"name": "pod"}, "spec": o.Spec.Template["spec"]}
		if _, err := api.send(http.MethodPatch, "/api/v1/namespaces/restricted/pods/pod"+strictApply+"&dryRun=All", asJSON(pod)); err != nil {
			return err
		}
	}
	first, err := api.send(http.MethodPatch, o.path()+strictApply, asJSON(o.whole))
	if err != nil {
		return err
	}
	second, err := api.send(http.MethodPatch, o.path()+strictApply, asJSON(o.whole))
	if err == nil && !bytes.Equal(first, second) {
		err = fmt.Errorf("applying %s again changed it from\n%s\nto\n%s", o.path(), first, second)
	}
	_, deleteErr := api.send(http.MethodDelete, o.path(), "")
	return errors.Join(err, deleteErr)
}

func (api objectAPI) makeNamespace(name, securityLevel string) error {
	if name == "" {
		return nil
	}
	namespace := "{apiVersion: v1, kind: Namespace, metadata: {name: %q, labels: {pod-security.kubernetes.io/enforce: %s}}}"
	_, err := api.send(http.MethodPatch, "/api/v1/namespaces/"+name+strictApply, fmt.Sprintf(namespace, name, securityLevel))
	return err
}

func asJSON(value map[string]any) string {
	text, _ := json.Marshal(value) // The server refuses an empty body.
	return string(text)
}

// send counts a warning as a failure: it names a deprecated field, or one that has no effect.
func (api objectAPI) send(method, path, body string) ([]byte, error) {
	request, err := http.NewRequest(method, api.URL+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/apply-patch+yaml")
	response, err := api.Client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("%s %s: %s", method, path, answer)
	}
	for _, warning := range response.Header.Values("Warning") {
		// Older clusters have only this label on their control plane, so fairlead selects by it too.
		if !strings.Contains(warning, "node-role.kubernetes.io/master") {
			return nil, fmt.Errorf("%s %s: warning %s", method, path, warning)
		}
	}
	return answer, err
}
