apiVersion: v2
name: moat-operator
description: Rolls Moat's pods when their configuration changes.
type: application
version: 0.1.0
appVersion: 0.1.0
