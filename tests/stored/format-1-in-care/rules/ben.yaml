name: Ben
autonomy: act
passport: [{when: cry, means: displeasure}, {when: scream, means: displeasure, urgent: true}]
responses:
  song: {kind: other, topic: speaker/set, payload: play, undo_payload: stop, lasts: 4m}
timing: {dwell: 0s, escalate_after: 2m}
carers: [{name: Sam, notify: mobile_app_sam}, {name: Alex, notify: mobile_app_alex}]
