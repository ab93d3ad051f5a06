package helm

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"weak"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/davit-operator/davit/core/port"
)

// prepared is a chart with the subcharts that some values switch on, and with those values checked against its schemas.
type prepared struct {
	*chart.Chart
	dir      string
	json     []byte
	supplied map[string]any
}

func prepare(request port.Helm) (*prepared, error) {
	if err := chartutil.ValidateReleaseName(request.Release); err != nil {
		return nil, fmt.Errorf("%q cannot name a release: %w; rename the module", request.Release, err)
	}
	p := &prepared{dir: request.Chart, json: request.Values}
	if json.Unmarshal(request.Values, &p.supplied) != nil {
		return nil, errors.New("the values are not a JSON object")
	}
	var err error
	if p.Chart, err = load(request.Chart, request.Release); err != nil {
		return nil, inChart(filepath.Base(request.Chart), err, "")
	}
	if err := chartutil.ProcessDependencies(p.Chart, p.supplied); err != nil {
		return nil, inChart(chartutil.ChartfileName, err, "check its dependencies, and the values for them")
	}
	values, err := layered(p.Chart, p.supplied)
	if err != nil {
		return nil, err
	}
	return p, checkSchemas(p.Chart, values)
}

// load reads a module's chart. It leaves out the files' times, so that equal charts give equal records.
func load(dir, name string) (loaded *chart.Chart, err error) {
	if _, missing := os.Stat(filepath.Join(dir, chartutil.ChartfileName)); missing == nil {
		loaded, err = loader.LoadDir(dir)
	} else {
		loaded, err = loadBare(dir, name)
	}
	if err != nil {
		return nil, err
	}
	loaded.Files = slices.DeleteFunc(loaded.Files, func(f *common.File) bool { return ofVolume(f.Name) })
	loaded.ModTime, loaded.SchemaModTime = time.Time{}, time.Time{}
	for _, file := range slices.Concat(loaded.Templates, loaded.Files) {
		file.ModTime = time.Time{}
	}
	return loaded, nil
}

// ofVolume knows the folders in which a mounted ConfigMap keeps a second copy of its files.
func ofVolume(path string) bool {
	return strings.HasPrefix(path, "..") || strings.Contains(path, "/..")
}

// loadBare makes a chart of a folder that has no Chart.yaml.
func loadBare(dir, name string) (*chart.Chart, error) {
	files := []*archive.BufferedFile{{Name: chartutil.ChartfileName, Data: fmt.Appendf(nil, "name: %q\nversion: 0.2.0\n", name)}}
	budget := archive.NewBudgetedReader(archive.MaxDecompressedChartSize)
	var visit fs.WalkDirFunc
	visit = func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := os.Stat(filepath.Join(dir, path))
		left := slices.Contains([]string{"crds", "docs", "hooks", "images", "lib"}, entry.Name()) || ofVolume(entry.Name())
		switch {
		case err != nil:
			return err
		case entry.IsDir() && left:
			return fs.SkipDir
		case info.IsDir() && !entry.IsDir() && !left: // A link. The system ends a loop of them with an error.
			return fs.WalkDir(os.DirFS(dir), path, visit)
		case info.IsDir():
			return nil
		case !info.Mode().IsRegular():
			return fmt.Errorf("%s is no regular file", path)
		}
		data, err := budget.ReadFileWithBudget(filepath.Join(dir, path), info.Size())
		files = append(files, &archive.BufferedFile{Name: path, Data: bytes.TrimPrefix(data, []byte("\ufeff"))})
		return err
	}
	if err := fs.WalkDir(os.DirFS(dir), ".", visit); err != nil {
		return nil, err
	}
	return loader.LoadFiles(files)
}

// chartCache hands a chart from a Render to the Deploy that follows it. Most are followed by none, so it keeps no chart alive.
type chartCache struct{ byRelease sync.Map }

func (c *chartCache) offer(release string, p *prepared) { c.byRelease.Store(release, weak.Make(p)) }

func (c *chartCache) take(request port.Helm) (*prepared, error) {
	if entry, ok := c.byRelease.LoadAndDelete(request.Release); ok {
		if p := entry.(weak.Pointer[prepared]).Value(); p != nil && p.dir == request.Chart && bytes.Equal(p.json, request.Values) {
			return p, nil
		}
	}
	return prepare(request)
}
