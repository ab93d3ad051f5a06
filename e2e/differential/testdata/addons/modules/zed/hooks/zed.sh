#!/usr/bin/env bash
bindings='onStartup: 1, afterHelm: 1, afterDeleteHelm: 1'
source "$RECORD"
