{{- define "moat-operator.labels" -}}
app.kubernetes.io/name: moat-operator
app.kubernetes.io/component: controller
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}
