# Rules that use every key. They make no sense as anyone's care.
name: Mila
autonomy: act
model: unique
lives_in: blue_room
walks: true
needs: [bed, cot]
readers: [gran, inspector]
learn_from: 2026-03-01
words: {tired: displeasure}
passport:
  - when: [cry, frown, grimace]
    without: smile
    means: displeasure
    certainty: always
    for: 3m
    times: 3
    within: 10m
    only_when: {temperature: {above: 10, below: 30}, people: [sam, alex], days: mon-fri, time: "08:00-16:00", for: 5s}
    urgent: true
    do: Sit her up
  - {when: reach, means: demand, wants: song}
seen_by_people:
  - {sign: Goes pale, means: displeasure, urgent: true, do: Ring the nurse}
about_me: {content: Hums, distressed: "Stiffens\nand goes quiet", triggers: Cold hands, medical: No latex}
hints:
  - {when: {situation: night}, during: song, means: tired, probability: 60%}
room:
  temperature: {topic: room, field: temperature, unit: F, stale_after: 1h}
  lamp: {entity: light.lamp}
body:
  oxygen: {entity: sensor.oxygen}
signs:
  low_oxygen: {oxygen: {below: 90}, for: 20s}
cameras:
  bed:
    source: rtsp://127.0.0.1:9/bed
    username: mum
    password: tulips
    verify_ssl: false
    zone: [0.1, 0.2, 0.8, 1]
    only_when: {situation: {not: night}}
    there_when: {lamp: "on"}
    sound: true
    remote: true
microphones:
  cot: {source: "rtsp://127.0.0.1:9/cot", remote: true}
frigate: {camera: bedroom, zone: bed, prefix: nvr, sounds: {crying: cry}}
situations:
  night:
    when: {time: "20:00-07:00"}
    watch: false
    needs: cot
    timing: {dwell: 1m, calm_for: 40s, try_for: 2m, escalate_after: 3m, attend_within: 5m, not_seen_after: 1h, leave_alone: 2h}
responses:
  song:
    helps_with: [comment, tired]
    likely_when: {objects: ball}
    only_when: {people: anyone}
    autonomy: suggest
    action: media_player.play_media
    entity: media_player.radio
    say: Look & listen
    voice: tts.piper
    judge_after: 5m
    lasts: 1m
    cool_down: 90s
    runs_per_day: 3
  dim: {action: light.turn_on, entity: light.lamp, data: {brightness_pct: 20, rgb_color: [255, 120, 0]}, only_dims: true}
  tune: {action: media_player.play_media, entity: media_player.radio, data: {media_content_id: a.mp3, media_content_type: audio}}
  swing: {action: script.swing, undo_script: script.rest}
  heater: {kind: heat, topic: heater/set, payload: {state: "ON"}, undo_payload: "OFF", confirmed_by: {lamp: "on"}}
  ball: {ask_carer: Offer the ball}
carers:
  - name: Sam
    notify: mobile_app_sam
    user: sam
    only_when: {days: [mon, tue], time: "21:00-07:00", lamp: "off"}
    rota: calendar.rota
    agency: true
    until: 2030-01-01
    in_room_when: {lamp: "on"}
    kinds: [fault, urgent]
  - {name: Hall, action: script.wake}
timing: {dwell: 10s, escalate_after: 90}
limits: {volume: 0.4, temperature: [18 C, 75 F], quiet_hours: "22:00-06:00"}
consent: {given_by: Her mother, given_on: 2026-01-01, review_by: 2030-01-01, note: She relaxes when watched over}
