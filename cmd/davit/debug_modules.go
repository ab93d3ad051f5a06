package main

import (
	"fmt"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/davit-operator/davit/internal/compat"
)

// moduleCommands are addon-operator's debug commands, and davit's own about modules.
func moduleCommands(variables ...string) []*cobra.Command {
	d := &debugClient{}
	global := commandGroup("global", "Show the global hooks and values of a running operator",
		d.listing("list", "List the global hooks", "yaml", at("/global/list")),
		d.listing("values", "Show the global values", "yaml", at("/global/values")),
		d.listing("config", "Show the global section of the ConfigMap", "yaml", at("/global/config")),
		d.listing("patches", "Show what hooks have patched in the global values", "json", at("/global/patches")),
		d.listing("snapshots", "Show what the global hooks' kubernetes bindings hold", "yaml", at("/global/snapshots")))
	module := commandGroup("module", "Show the modules of a running operator",
		d.listing("status [MODULE]", "Show each module's state, what it waits for and why, and what has drifted", "text", ofModule("status")),
		d.listing("list", "List the enabled modules", "yaml", at("/module/list")),
		d.moduleValues("values", "Show a module's values"),
		d.moduleValues("config", "Show a module's section of the ConfigMap"),
		d.moduleRender(), d.moduleDiff(),
		d.listing("patches MODULE", "Show what hooks have patched in a module's values", "json", ofModule("patches")),
		d.listing("snapshots MODULE", "Show what the kubernetes bindings of a module's hooks hold", "yaml", ofModule("snapshots")),
		d.listing("resource-monitor [MODULE]", "List the objects of releases that are watched", "yaml", func(args []string) route {
			return route{"/module/resource-monitor", url.Values{"module": args}}
		}))
	return d.withSocketFlag(compat.AddonDebugSocket, variables, global, module)
}

func modulePath(args []string, leaf string) string {
	if len(args) == 0 {
		return "/module/" + leaf
	}
	return "/module/" + url.PathEscape(args[0]) + "/" + leaf
}

func ofModule(leaf string) func([]string) route {
	return func(args []string) route { return route{path: modulePath(args, leaf)} }
}

func (d *debugClient) moduleValues(name, short string) *cobra.Command {
	var global bool
	cmd := d.listing(name+" MODULE", short, "yaml", func(args []string) route {
		return route{modulePath(args, name), url.Values{"global": {fmt.Sprint(global)}}}
	})
	cmd.Flags().BoolVarP(&global, "global", "g", false, "show the global section beside it")
	return cmd
}
