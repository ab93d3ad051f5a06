package core_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = It("finds exactly one doc comment in every package of the module", func() {
	module := os.DirFS("..")
	documented := map[string][]string{} // the files with a package comment, by folder
	Expect(fs.WalkDir(module, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "testdata" || strings.ContainsAny(entry.Name()[:1], "._")):
			return fs.SkipDir
		case entry.IsDir() || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join("..", name), nil, parser.PackageClauseOnly|parser.ParseComments)
		if err != nil {
			return err
		}
		files := documented[path.Dir(name)]
		if file.Doc.Text() != "" {
			files = append(files, name)
		}
		documented[path.Dir(name)] = files
		return nil
	})).To(Succeed())

	Expect(documented).To(HaveKey("core/port"))
	for folder, files := range documented {
		Expect(files).To(HaveLen(1), "%s needs a package comment in exactly one file", folder)
	}
})
