#!/bin/sh
[ "$1" != --config ] || echo '{configVersion: v1, onStartup: 1}'
