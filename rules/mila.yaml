# A child at home. The file's name is her id: she is sensor.mila_state and insension/mila/.
# Every key is explained in docs/rules.md. Saved changes take effect within two seconds.
name: Mila
autonomy: suggest # Start with observe, move to suggest, and to act once you trust it.

passport: # No sign has a built-in meaning. A smile can mean pain.
  - {when: smile, without: arch_back, means: pleasure}
  - {when: [smile, eyes_closed], means: displeasure, certainty: always}
  - {when: cry, means: displeasure}
  - {when: arch_back, for: 3m, means: displeasure} # Shorter is her dystonia.
  - {when: arch_back, times: 5, within: 10m, means: displeasure}
  - {when: groan, only_when: {feeding: "on"}, means: displeasure, urgent: true, do: Follow her feeding plan}
  - {when: head_shake, means: protest}
  - {when: reach, means: demand, wants: favourite_song}

room:
  temperature: {topic: zigbee2mqtt/mila_room, field: temperature, unit: C}
  light: {topic: zigbee2mqtt/mila_room, field: illuminance}
  feeding: {entity: input_boolean.mila_feed}
  whereabouts: {entity: person.mila}

situations:
  day_centre: {when: {whereabouts: {not: home}}, watch: false}
  asleep: {when: {time: "20:30-06:30"}, needs: [microphone], timing: {dwell: 60s}}

responses:
  warm_up:
    likely_when: {temperature: {below: 19}}
    only_when: {temperature: {below: 22}}
    action: climate.set_temperature
    entity: climate.mila
    data: {temperature: 22}
    judge_after: 20m
    lasts: 30m
  dim_the_light:
    likely_when: {light: {above: 500}}
    action: light.turn_on
    entity: light.mila
    data: {brightness_pct: 20}
    only_dims: true
  favourite_song:
    action: media_player.play_media
    entity: media_player.mila
    data: {media_content_id: media-source://media_source/local/mila.mp3, media_content_type: music}
  offer_ball: {only_when: {objects: ball}, ask_carer: Offer her the red ball}

carers: # In the order in which they are called.
  - {name: Sam, notify: mobile_app_sams_phone}
  - {name: Alex, notify: mobile_app_alexs_phone}
  - {name: Hall speaker, action: script.wake_parents, kinds: [urgent]}
