package catalog

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/davit-operator/davit/internal/module/values"
)

var numbered = regexp.MustCompile(`^([0-9]+)-(.+)$`)

// Named gives a module with the name, key and order that its folder's name stands for. It does so even beside an error.
func Named(folder string, unnumberedOrder int) (*Module, error) {
	m := &Module{Name: folder, Order: unnumberedOrder}
	if parts := numbered.FindStringSubmatch(folder); parts != nil {
		m.Name = parts[2]
		if order, err := strconv.ParseInt(parts[1], 10, 32); err == nil {
			m.Order = int(order)
		}
	}
	m.Key = values.KeyOf(m.Name)
	switch back := values.NameOf(m.Key); {
	case back == "":
		return m, errors.New("the folder's name has no word: rename it, as in 010-web")
	case back != m.Name:
		return m, fmt.Errorf("the name %s gives the key %s, which stands for another name: call the module %s", m.Name, m.Key, back)
	case m.Key == values.GlobalKey:
		return m, errors.New("the name global is that of the shared values: rename the module")
	}
	return m, nil
}
