name: Mila
autonomy: act
passport: [{when: cry, means: displeasure}]
responses:
  lamp: {action: light.turn_on, entity: light.bed_light, data: {brightness: 30}, lasts: 4m}
timing: {dwell: 0s, try_for: 1s, escalate_after: 2m}
carers: [{name: Sam, notify: mobile_app_sam}, {name: Alex, notify: mobile_app_alex}]
