# The hub's settings; docs/install.md lists them all.
# Outside the add-on, save a copy as hub.yaml and run: insension-hub run --config hub.yaml
# Every key is optional. Paths count from this file's folder. `!secret NAME` reads secrets.yaml beside it.

# The broker that Home Assistant uses. With no host, the hub starts its own, on this machine only.
# Home Assistant is dropping that one's protocol, so with `home_assistant` give Mosquitto's host.
mqtt:
  # host: homeassistant.local
  port: 1883
  # username: insension
  # password: !secret mqtt_password
  # tls: true
  # ca_file: ca.pem         # for a broker with a certificate of its own
  # cert_file: hub.pem      # with key_file, if the broker wants one from the hub
  # key_file: hub.key

# Needed for phones and entities. Make the token in an administrator's profile, under Security.
# home_assistant:
#   url: http://homeassistant.local:8123
#   token: !secret home_assistant_token

# The carers' page. Its first password is in data/page-password.
web:
  host: 127.0.0.1
  port: 8099

rules_dir: rules
data_dir: data

# For quiet hours and carers' hours. The default is TZ, then Home Assistant's zone, then this machine's.
# time_zone: Europe/Berlin
