name: Zoe
autonomy: act
passport: [{when: cry, means: displeasure}]
carers: [{name: Sam, notify: mobile_app_sam}, {name: Alex, notify: mobile_app_alex}]
