name: INSENSION Hub
version: "0.2.0"
slug: insension_hub
description: Reads the non-verbal signs of people with profound disabilities, adjusts the room and calls carers
arch: [amd64, aarch64]
homeassistant: "2026.2.0"
homeassistant_api: true
services: ["mqtt:want"]
ingress: true
ingress_port: 8099
panel_admin: false
panel_icon: mdi:hand-heart
panel_title: INSENSION
watchdog: "http://[HOST]:[PORT:8099]/alive"
timeout: 20
map:
  - type: app_config
    read_only: false
# USB cameras. Nothing else of the host is shared.
video: true
backup: hot
backup_pre: insension-hub backup
backup_post: insension-hub backup --done
# hub.db stays in, since a stopped add-on makes no copy of it.
backup_exclude: ["history.db*", "hub.db-shm", "backup.db-partial", "damaged-*", "export-*"]
options:
  language: auto
  managers: []
  mqtt: {}
schema:
  language: list(auto|en|de)
  managers: [str]
  mqtt:
    host: str?
    port: port?
    username: str?
    password: password?
    tls: bool?
