name: Mila
autonomy: act

passport:
  - {when: smile, without: eyes_closed, means: pleasure}
  - {when: [smile, eyes_closed], means: displeasure, certainty: always}
  - {when: frown, means: displeasure}
  - {when: arch_back, for: 3m, means: displeasure}
  - {when: scream, means: displeasure, urgent: true, do: Follow her pain plan}
  - {when: reach, means: demand, wants: favourite_song}
  - {when: head_shake, means: protest}

seen_by_people:
  - {sign: Pale around the mouth, means: displeasure, urgent: true, do: Sit me up and ring the nurse}
  - {sign: Loose and open hands, means: neutral}

about_me:
  content: My breathing is slow, and I hum on one note.
  distressed: I go quiet and stiff first. A smile with closed eyes is pain, not joy.
  triggers: [Sun in my eyes, Cold hands, Being moved without a word]
  medical: [Cerebral palsy and epilepsy, Fed by tube only, Allergic to latex]

room:
  temperature: {topic: demo/room, field: temperature, unit: C}
  light: {topic: demo/room, field: lux}
  whereabouts: {topic: demo/room, field: whereabouts}

situations:
  day_centre: {when: {whereabouts: away}, watch: false}

responses:
  favourite_song:
    likely_when: {light: {above: 600}}
    kind: sound
    topic: demo/speaker/set
    payload: play
    undo_payload: stop
  lower_the_blind:
    kind: light
    topic: demo/blind/set
    payload: down
    undo_payload: up
  warm_up:
    likely_when: {temperature: {below: 19}}
    only_when: {temperature: {below: 20}}
    kind: heat
    topic: demo/heater/set
    payload: "on"
    undo_payload: "off"

carers:
  - {name: Sam, notify: mobile_app_sams_phone}
  - {name: Alex, notify: mobile_app_alexs_phone}
