//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// hooksDir is a folder of hooks that each keep a journal of their contexts.
type hooksDir string

func newHooksDir() hooksDir { return hooksDir(GinkgoT().TempDir()) }

// add takes the bindings as one line of YAML, and what the hook does once it has noted its context.
func (d hooksDir) add(name, bindings, body string) {
	GinkgoHelper()
	path := filepath.Join(string(d), name)
	script := fmt.Sprintf(`#!/bin/sh
[ "$1" = --config ] && exec echo '{configVersion: v1, %s}'
cat "$BINDING_CONTEXT_PATH" >>"$0.txt"
%s
`, bindings, body)
	Expect(os.WriteFile(path, []byte(script), 0o700)).To(Succeed())
	Expect(os.WriteFile(path+".txt", nil, 0o600)).To(Succeed())
}

// got sums up each context as its type or event, and its filter results.
func (d hooksDir) got(name string) (contexts []string) {
	GinkgoHelper()
	type item struct{ FilterResult string }
	for line := range bytes.Lines(must(os.ReadFile(filepath.Join(string(d), name+".txt")))) {
		var run []struct {
			item
			Type, WatchEvent string
			Objects          []item
		}
		if bytes.HasSuffix(line, []byte("\n")) {
			Expect(json.Unmarshal(line, &run)).To(Succeed())
		}
		for _, c := range run {
			words := []string{c.Type}
			if c.Type == "Event" {
				words = []string{c.WatchEvent, c.FilterResult}
			}
			for _, object := range c.Objects {
				words = append(words, object.FilterResult)
			}
			contexts = append(contexts, strings.Join(words, " "))
		}
	}
	return contexts
}

func (d hooksDir) await(name string, contexts ...string) {
	GinkgoHelper()
	Eventually(d.got).WithArguments(name).Should(Equal(contexts))
}

var _ = Describe("hooks", func() {
	var (
		namespace, onConfigs string
		hooks                hooksDir
	)

	config := func(name, value string) *corev1.ConfigMap {
		return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Data: map[string]string{"k": value}}
	}
	on := func(kind, filter string) string {
		return fmt.Sprintf(`kubernetes: [{kind: %s, namespace: {nameSelector: {matchNames: [%s]}}, jqFilter: %q}]`, kind, namespace, filter)
	}

	BeforeEach(func() {
		namespace, hooks = newNamespace(), newHooksDir()
		onConfigs = on("ConfigMap", `.metadata.name + "=" + .data.k`)
		create(config("a", "1"))
	})

	It("get a Synchronization and then events, and their patches are applied", func() {
		hooks.add("count", onConfigs, `echo "{operation: MergePatch, kind: cm, namespace: `+namespace+
			`, name: a, mergePatch: {data: {runs: '$(($(wc -l <"$0.txt")))'}}}" >"$KUBERNETES_PATCH_PATH"`)
		installed := install(namespace)
		installed.grant(namespace, permission{"patch", "", "configmaps"})
		var all []string
		awaitRun := func(context string) {
			GinkgoHelper()
			all = append(all, context)
			hooks.await("count", all...) // The hook's own patch is no event, since the filter hides it.
			Eventually(func() (*corev1.ConfigMap, error) {
				return clientset.CoreV1().ConfigMaps(namespace).Get(ctx, "a", metav1.GetOptions{})
			}).Should(HaveField("Data", HaveKeyWithValue("runs", fmt.Sprint(len(all)))))
		}

		installed.start("--hooks-dir", string(hooks))
		awaitRun("Synchronization a=1")
		create(config("b", "1"))
		awaitRun("Added b=1")
		Expect(admin.Update(ctx, config("b", "2"))).To(Succeed())
		awaitRun("Modified b=2")
		Expect(admin.Delete(ctx, config("b", ""))).To(Succeed())
		awaitRun("Deleted b=2")
	})

	It("run on one replica at a time, and a killed leader's successor synchronizes first", func() {
		bindings := onConfigs + `, schedule: [{crontab: "* * * * * *"}]`
		successors, shared := newHooksDir(), GinkgoT().TempDir()
		lock := fmt.Sprintf("cd %q; exec 9>lock; flock -n 9 || touch overlap\n", shared)
		// The leader's first tick leaves the lock with a child, and waits for that.
		hooks.add("h", bindings, lock+`if grep -q Schedule "$BINDING_CONTEXT_PATH"; then sleep 120 & touch stuck; wait; fi`)
		successors.add("h", bindings, lock)
		installed := installForElection(namespace)
		leader := installed.start("--hooks-dir", string(hooks), "--leader-elect", "--leader-identity", "one")
		leader.awaitMetric("davit_leader", 1)
		installed.launch("--hooks-dir", string(successors), "--leader-elect", "--leader-identity", "two").awaitLog("StandingBy")
		Eventually(filepath.Join).WithArguments(shared, "stuck").Should(BeAnExistingFile())
		Consistently(successors.got, "1500ms").WithArguments("h").Should(BeEmpty())

		leader.kill()
		Expect(admin.Update(ctx, config("a", "2"))).To(Succeed())

		Eventually(successors.got).WithArguments("h").Should(ContainElement("Schedule"))
		Expect(successors.got("h")[:2]).To(Equal([]string{"Synchronization a=2", "Schedule"}))
		Expect(hooks.got("h")[0]).To(Equal("Synchronization a=1"))
		Expect(filepath.Join(shared, "overlap")).NotTo(BeAnExistingFile())
	})

	It("pass one whose CRD is missing under --hook-isolation, which starts once that has come", func() {
		hooks.add("1-flocks", on("Flock", ".metadata.name"), "")
		hooks.add("2-configs", onConfigs, "")
		installed := install(namespace)
		installed.grant(namespace, permissions("example.com", []string{"flocks"}, "list", "watch")...)

		davit := installed.launch("--hooks-dir", string(hooks), "--hook-isolation")
		davit.awaitLog("1-flocks", "Flock")
		hooks.await("2-configs", "Synchronization a=1")
		create(config("b", "1"))
		hooks.await("2-configs", "Synchronization a=1", "Added b=1")
		Expect(hooks.got("1-flocks")).To(BeEmpty())

		kubectl("apply", "-f", "testdata/flocks.yaml")
		hooks.await("1-flocks", "Synchronization")
		create(&unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "example.com/v1", "kind": "Flock", "metadata": map[string]any{"namespace": namespace, "name": "geese"},
		}})
		hooks.await("1-flocks", "Synchronization", "Added geese")
	})

	It("get what an outage hid as events, after a new list", func() {
		create(config("gone", "1"))
		create(config("same", "1"))
		hooks.add("h", onConfigs, "")
		installed := install(namespace)
		network := installed.throughLink()
		between := installed.throughProxy()
		davit := installed.start("--hooks-dir", string(hooks))
		all := []string{"Synchronization a=1 gone=1 same=1"}
		hooks.await("h", all...)

		network.cut()
		davit.awaitUnready()
		between.expire(expiredResponse, func() string {
			Expect(admin.Update(ctx, config("a", "2"))).To(Succeed())
			Expect(admin.Update(ctx, config("a", "3"))).To(Succeed())
			Expect(admin.Delete(ctx, config("gone", ""))).To(Succeed())
			added := config("new", "1")
			create(added)
			return added.ResourceVersion
		})
		network.mend()

		all = append(all, "Modified a=3", "Added new=1", "Deleted gone=1") // A watch would have shown a=2 as well.
		hooks.await("h", all...)
		Expect(admin.Update(ctx, config("same", "2"))).To(Succeed())
		hooks.await("h", append(all, "Modified same=2")...)
	})
})
