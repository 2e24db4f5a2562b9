name: Rena
autonomy: act
passport: [{when: scream, means: displeasure, urgent: true}]
timing: {escalate_after: 2m}
carers: [{name: Sam, notify: mobile_app_sam}, {name: Alex, notify: mobile_app_alex}]
