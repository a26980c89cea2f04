apiVersion: 1
providers:
  - name: growtwin
    folder: growtwin
    type: file
    options:
      path: /etc/grafana/dashboards
