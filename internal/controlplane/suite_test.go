package controlplane_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestControlPlane(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "control plane")
}

var allBinaries = []string{"etcd", "kube-apiserver", "kubectl"}

const failingScript = "#!/bin/sh\n[ \"$1\" = --help ] && exit 0\necho out of order >&2\nexit 1\n"

// install fills dir with programs that complain and exit.
func install(dir string, names ...string) string {
	GinkgoHelper()
	Expect(os.MkdirAll(dir, 0o750)).To(Succeed())
	for _, name := range names {
		Expect(os.WriteFile(filepath.Join(dir, name), []byte(failingScript), 0o700)).To(Succeed())
	}
	return dir
}
