apiVersion: v2
name: base
version: 1.2.3
